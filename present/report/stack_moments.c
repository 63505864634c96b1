#include "report/stack_moments.h"

#include "model/exit_frees.h"

enum {
    MOST_STEPS = 200,
    FEWEST_STEPS = 10,
    MOST_VISITS = 20000000 /* moments times rows, which bounds the time */
};

/* By snapshot: all detailed ones, or if those are too many, some at even steps through the run. */
static bool *spread_over_run(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    size_t affordable = MOST_VISITS / HPA_MAX(selection->rows.count, 1),
           steps = HPA_MIN(HPA_MAX(affordable, FEWEST_STEPS), MOST_STEPS), detailed = 0;
    bool *is_chosen = HPA_NEW(pool, bool, profile->snapshots.count);
    HPA_EACH (snapshot, profile->snapshots)
        detailed += snapshot->detailed;
    for (size_t i = 0; detailed <= steps && i < profile->snapshots.count; i++)
        is_chosen[i] = profile->snapshots.items[i].detailed;
    for (size_t step = 0; detailed > steps && step <= steps; step++) {
        hpa_moment moment = {.amount = 100.0 * (double)step / (double)steps,
                             .unit = HPA_PERCENT_OF_RUN};
        const hpa_snapshot *near = hpa_nearest_detailed(pool, profile, moment, true);
        /* Several snapshots can have one time, which then names only one of them. */
        moment = (hpa_moment){.amount = hpa_time_in_units(profile, (double)near->time)};
        near = hpa_nearest_detailed(pool, profile, moment, true);
        if (near != &hpa_empty_start)
            is_chosen[near - profile->snapshots.items] = true;
    }
    return is_chosen;
}

static const char *name_of(hpa_pool *pool, const hpa_profile *profile, const hpa_snapshot *snapshot,
                           const hpa_snapshot *peak)
{
    /* In a command, "peak" is that of the whole run, which a profile of a span may not have. */
    if (snapshot == peak && !hpa_is_span(profile))
        return "peak";
    /* A trace's peak lies between two ticks, so no time names it. */
    if (snapshot->marked_peak && hpa_is_trace(profile))
        return NULL;
    double time = hpa_time_in_units(profile, (double)snapshot->time);
    return hpa_nearest_detailed(pool, profile, (hpa_moment){.amount = time}, true) == snapshot
               ? hpa_format(pool, "%.15g", time)
               : NULL;
}

hpa_held_moments hpa_choose_moments(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, true);
    if (!peak)
        return (hpa_held_moments){0};
    hpa_held_moments moments = {.before_exit = hpa_last_before_exit(pool, profile),
                                .has_allocations = true};
    const bool *is_chosen = spread_over_run(pool, selection);
    if (name_of(pool, profile, &hpa_empty_start, peak))
        HPA_PUSH(pool, moments.all, (hpa_held_moment){&hpa_empty_start, "0", false});
    HPA_EACH (snapshot, profile->snapshots) {
        if (!is_chosen[snapshot - profile->snapshots.items] && snapshot != peak
            && snapshot != moments.before_exit)
            continue;
        bool is_exiting = moments.before_exit && snapshot->time >= moments.before_exit->time;
        HPA_PUSH(pool, moments.all,
                 (hpa_held_moment){snapshot, name_of(pool, profile, snapshot, peak), is_exiting});
        moments.has_allocations = moments.has_allocations && snapshot->has_allocated;
    }
    return moments;
}
