/* A survey is exact for its moment and says nothing of the time between two. So the figure at the
 * exit is known, and a peak only lies between the highest survey and a ceiling from elsewhere. */
#include "analysis/rss_figure.h"

#include "analysis/rss.h"
#include "model/column.h"

#include <math.h>

/* What a survey has in the stacks whose membership is at least `least`. */
static uint64_t members_sum(const hpa_part *part, const hpa_survey *survey, hpa_rss_part which,
                            hpa_membership least)
{
    hpa_surveyed figure = hpa_figure_of_rss_part(which);
    if (figure == HPA_SURVEYED_FIGURES)
        return survey->parts[which];
    uint64_t sum = 0;
    hpa_text rest = survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);)
        sum += part->memberships[row.record] >= least ? row.figures[figure] : 0;
    return sum;
}

static hpa_measure measure_of(hpa_pool *pool, const hpa_part *part, const hpa_survey *survey,
                              hpa_rss_part which)
{
    const hpa_selection *selection = part->selection;
    hpa_measure measure = {.pool = pool,
                           .selection = selection,
                           .metric = HPA_NO_METRIC,
                           .name = "resident-bytes",
                           .scale = 1};
    hpa_surveyed figure = hpa_figure_of_rss_part(which);
    if (!survey || figure == HPA_SURVEYED_FIGURES)
        return measure;
    measure.values = HPA_NEW(pool, uint64_t, selection->rows.count);
    measure.listed = HPA_NEW(pool, bool, selection->rows.count);
    hpa_text rest = survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);) {
        uint32_t index = selection->row_of_record[row.record];
        if (index == HPA_NONE || part->memberships[row.record] < HPA_PERHAPS_IGNORED)
            continue;
        measure.values[index] += row.figures[figure];
        measure.listed[index] = true;
        measure.total += row.figures[figure];
    }
    return measure;
}

/* No part was ever larger than the kernel's high-water mark of the whole. The live blocks and the
 * mappings were also never more resident than they were large. */
static double ceiling_of(const hpa_profile *profile, hpa_rss_part which)
{
    const hpa_survey *last = &HPA_LAST(profile->surveys);
    double ceiling = last->is_at_exit && last->highest_rss ? (double)last->highest_rss : INFINITY;
    hpa_metric size = which == HPA_RSS_LIVE
                          ? HPA_PEAK_BYTES
                          : hpa_find_column(profile, hpa_text_of("peak-mapped-bytes"));
    if ((which != HPA_RSS_LIVE && which != HPA_RSS_MAPPED) || profile->coverage.span
        || profile->coverage.filter || hpa_is_estimate(profile, size))
        return ceiling;
    return fmin(ceiling, hpa_has(profile, size) ? (double)profile->totals[size] : 0);
}

/* Short-lived processes get no survey, so only a profile of one process has seen every exit. */
static bool has_seen_every_exit(const hpa_profile *profile)
{
    const hpa_survey *last = &HPA_LAST(profile->surveys);
    return last->is_at_exit && (last->highest_rss || hpa_knows(profile, HPA_FACT_PEAK_RSS));
}

static void require_figure(hpa_pool *pool, const hpa_part *part, hpa_rss_metric metric)
{
    const hpa_profile *profile = part->selection->profile;
    hpa_require_surveys(pool, profile);
    if (profile->surveys.items->is_lower_bound)
        hpa_fail(
            pool, HPA_UNSUPPORTED,
            "this %s profile does not say which pages are resident; record with `hpanalyze run`",
            profile->properties[HPA_PROPERTY_PROFILER]);
    if (!part->is_whole && hpa_figure_of_rss_part(metric.part) == HPA_SURVEYED_FIGURES)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s belongs to no stack, so no pattern or filter can apply",
                 hpa_rss_metric_name(pool, metric));
}

static void raise_to(double *bound, uint64_t value)
{
    *bound = fmax(*bound, (double)value);
}

hpa_figure hpa_rss_figure(hpa_pool *pool, const hpa_part *part, hpa_rss_metric metric)
{
    const hpa_profile *profile = part->selection->profile;
    require_figure(pool, part, metric);
    hpa_figure figure = {0};
    const hpa_survey *largest = NULL;
    HPA_EACH (survey, profile->surveys) {
        if (metric.is_at_exit && !survey->is_at_exit)
            continue;
        uint64_t seen = members_sum(part, survey, metric.part, HPA_PERHAPS_IGNORED),
                 sure = members_sum(part, survey, metric.part, HPA_INSIDE),
                 possible = members_sum(part, survey, metric.part, HPA_PERHAPS_MATCHED),
                 untold = metric.part <= HPA_RSS_FREE ? survey->untold : 0;
        largest = !largest || (double)seen > figure.value ? survey : largest;
        raise_to(&figure.value, seen);
        raise_to(&figure.sure.lower, sure);
        raise_to(&figure.sure.upper, hpa_add(pool, sure, untold));
        raise_to(&figure.possible.lower, possible);
        raise_to(&figure.possible.upper, hpa_add(pool, possible, untold));
        figure.gaps |= untold ? HPA_BIT(HPA_GAP_UNTOLD) : 0;
    }
    figure.measure = measure_of(pool, part, largest, metric.part);
    for (hpa_stack_id record = 0;
         figure.sure.lower < figure.possible.lower && record < profile->records.count; record++)
        if (part->memberships[record] != HPA_OUTSIDE && part->memberships[record] != HPA_INSIDE)
            figure.gaps |= HPA_BIT(part->gaps[record]);

    double ceiling = !metric.is_at_exit             ? ceiling_of(profile, metric.part)
                     : has_seen_every_exit(profile) ? 0
                                                    : INFINITY;
    if (ceiling > figure.sure.upper)
        figure.gaps |= HPA_BIT(isinf(ceiling) ? HPA_GAP_NO_LAST_SURVEY : HPA_GAP_UNSURVEYED);
    figure.sure.upper = fmax(figure.sure.upper, ceiling);
    figure.possible.upper = fmax(figure.possible.upper, ceiling);
    figure.basis = metric.is_at_exit
                       ? "The resident set was surveyed after the program's exit handlers had run."
                       : "The value is that of the highest survey; the part is not known between "
                         "surveys.";
    hpa_apply_coverage(&figure, profile, HPA_NO_METRIC);
    return figure;
}
