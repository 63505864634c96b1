#include "model/rss_metric.h"

#include "model/column.h"

bool hpa_find_rss_metric(const char *name, hpa_rss_metric *metric)
{
    hpa_text rest = hpa_text_of(name);
    metric->is_at_exit = hpa_take(&rest, "end-rss-");
    if (!metric->is_at_exit && !hpa_take(&rest, "peak-rss-"))
        return false;
    for (metric->part = 0; metric->part < HPA_RSS_PARTS; metric->part++)
        if (hpa_take(&rest, hpa_rss_part_name(metric->part)))
            return hpa_equals(rest, "-bytes");
    return false;
}

const char *hpa_rss_metric_name(hpa_pool *pool, hpa_rss_metric metric)
{
    return hpa_format(pool, "%s-rss-%s-bytes", metric.is_at_exit ? "end" : "peak",
                      hpa_rss_part_name(metric.part));
}

const char *hpa_rss_metric_title(hpa_pool *pool, hpa_rss_metric metric)
{
    return hpa_format(pool, metric.is_at_exit ? "Final %s RSS" : "Peak %s RSS",
                      hpa_rss_part_name(metric.part));
}

const hpa_survey *hpa_survey_for(const hpa_surveys *surveys, hpa_rss_metric metric)
{
    bool has_stacks = hpa_figure_of_rss_part(metric.part) != HPA_SURVEYED_FIGURES;
    const hpa_survey *largest = NULL;
    HPA_EACH (survey, *surveys)
        if (!survey->is_lower_bound && (has_stacks || !survey->is_partial)
            && (survey->is_at_exit || !metric.is_at_exit)
            && (!largest || survey->parts[metric.part] > largest->parts[metric.part]))
            largest = survey;
    return largest;
}

void hpa_add_rss_column(hpa_pool *pool, hpa_profile *profile, const char *name)
{
    hpa_rss_metric metric;
    if (!hpa_find_rss_metric(name, &metric)
        || hpa_find_column(profile, hpa_text_of(name)) != HPA_NO_METRIC)
        return;
    const hpa_survey *survey = hpa_survey_for(&profile->surveys, metric);
    if (!survey)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s has no %s, which needs a survey of the resident set%s; record with `hpanalyze "
                 "run`",
                 hpa_name_of(profile), name, metric.is_at_exit ? " at the program's exit" : "");
    if (metric.part <= HPA_RSS_FREE && survey->untold > hpa_survey_total(survey) / 2)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s has no %s, since most of its heap's pages could not be told apart; `hpanalyze "
                 "rss` says why",
                 hpa_name_of(profile), name);
    hpa_metric column = hpa_add_column(
        profile, (hpa_metric_info){
                     .name = name,
                     .title = hpa_rss_metric_title(pool, metric),
                     .phrase = hpa_format(pool, "of %s RSS at %s", hpa_rss_part_name(metric.part),
                                          metric.is_at_exit ? "the exit" : "its highest survey"),
                     .dimension = HPA_IN_BYTES,
                     .adds_up = true,
                     .blocks = HPA_NO_METRIC});
    if (column == HPA_NO_METRIC)
        hpa_fail(pool, HPA_UNSUPPORTED, "the profile has no room for the metric %s", name);
    profile->totals[column] = survey->parts[metric.part];
    hpa_surveyed figure = hpa_figure_of_rss_part(metric.part);
    hpa_text rest = survey->rows;
    for (hpa_survey_row row = {0};
         figure != HPA_SURVEYED_FIGURES && hpa_next_survey_row(&rest, &row);)
        profile->columns[column][row.record] += row.figures[figure];
}
