#include "analysis/joint_rise.h"

#include "measure/callers.h"

#include <math.h>

static const struct {
    double least_percent; /* of the leading site's rise; a smaller one is a leak of its own */
    double widest_gap;    /* between the two curves, when each is scaled to rise from 0 to 1 */
    uint32_t most_levels; /* between the leading site and the shared caller */
} TOGETHER = {
    .least_percent = 5,
    .widest_gap = 0.25,
    .most_levels = 16,
};

static double scaled(const hpa_site_growth *site, size_t from, size_t to, size_t index)
{
    double start = (double)site->values[from];
    return ((double)site->values[index] - start) / fmax((double)site->values[to] - start, 1);
}

static bool keeps_step(const hpa_site_growth *lead, const hpa_site_growth *other)
{
    size_t from = lead->since, to = HPA_MIN(lead->until, other->until);
    for (size_t i = from; i <= to; i++)
        if (fabs(scaled(lead, from, to, i) - scaled(other, from, to, i)) > TOGETHER.widest_gap)
            return false;
    return hpa_reaches(other->rise, lead->rise, TOGETHER.least_percent);
}

/* NULL if none of the site's stacks rose. */
static const hpa_row *steepest_row(const hpa_measure *rises, hpa_symbol_id site)
{
    const hpa_selection *selection = rises->selection;
    const hpa_row *steepest = NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < selection->rows.count; i++) {
        if (rises->values[i] <= most
            || hpa_symbol_at(selection, &selection->rows.items[i], 0) != site)
            continue;
        most = rises->values[i];
        steepest = &selection->rows.items[i];
    }
    return steepest;
}

static bool passes_through(const hpa_selection *selection, const hpa_row *row, hpa_symbol_id caller)
{
    for (uint32_t level = 0; level < row->depth; level++)
        if (hpa_symbol_at(selection, row, level) == caller)
            return true;
    return false;
}

/* The risers that keep step with `lead`, and have most of their rise under the caller. */
static hpa_joint_rise rise_under(const hpa_heap_growth *growth, const hpa_measure *rises,
                                 const hpa_site_growth *lead, const bool *is_taken,
                                 hpa_symbol_id caller)
{
    const hpa_selection *selection = growth->selection;
    hpa_pool *scratch = hpa_pool_new(growth->pool);
    uint64_t *under = HPA_NEW(scratch, uint64_t, selection->symbols.count);
    for (size_t i = 0; i < selection->rows.count; i++)
        if (rises->values[i] && passes_through(selection, &selection->rows.items[i], caller))
            under[hpa_symbol_at(selection, &selection->rows.items[i], 0)] += rises->values[i];
    hpa_joint_rise joint = {.caller = caller};
    for (size_t i = 0; i < growth->risers && under[lead->symbol] > lead->rise / 2; i++) {
        const hpa_site_growth *other = &growth->sites.items[i];
        if (other != lead && !is_taken[other->symbol] && under[other->symbol] > other->rise / 2
            && keeps_step(lead, other))
            HPA_PUSH(growth->pool, joint.others, other);
    }
    hpa_pool_free(scratch);
    return joint;
}

hpa_joint_rise hpa_joint_rise_of(const hpa_heap_growth *growth, const hpa_measure *rises,
                                 const hpa_site_growth *lead, const bool *is_taken)
{
    const hpa_selection *selection = growth->selection;
    const hpa_row *row = steepest_row(rises, lead->symbol);
    hpa_joint_rise best = {0};
    for (uint32_t level = 0; row && level < HPA_MIN(row->depth, TOGETHER.most_levels); level++) {
        hpa_symbol_id caller = hpa_symbol_at(selection, row, level);
        /* Everything is under main, so sharing it says nothing. */
        if (hpa_frame_landmarks(selection->traits, &selection->frames.items[row->frames[level]])
            & HPA_ENTRY_POINTS)
            break;
        if (!hpa_is_telling_caller(selection, row, level))
            continue;
        hpa_joint_rise joint = rise_under(growth, rises, lead, is_taken, caller);
        best = joint.others.count > best.others.count ? joint : best;
    }
    return best;
}
