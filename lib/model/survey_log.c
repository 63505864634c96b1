#include "model/survey_log.h"

/* What the timeline would lose without a survey: the time between its neighbours in the same
 * process, weighted by its size, so that small processes give way to large ones. */
static double worth_of(const hpa_surveys *all, size_t index)
{
    const hpa_survey *survey = &all->items[index];
    uint64_t before = survey->time, after = HPA_LAST(*all).time;
    for (size_t i = 0; i < index; i++)
        before = all->items[i].process == survey->process ? all->items[i].time : before;
    for (size_t i = all->count - 1; i > index; i--)
        after = all->items[i].process == survey->process ? all->items[i].time : after;
    if (survey->is_at_exit)
        after = survey->time;
    return ((double)(after - before) + 1) * (double)hpa_survey_total(survey);
}

static size_t least_needed(const hpa_surveys *all)
{
    bool is_kept[HPA_MOST_SURVEYS + 1] = {true};
    is_kept[all->count - 1] = is_kept[hpa_widest_survey(all) - all->items] = true;
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++) {
        size_t highest = 0;
        for (size_t i = 0; i < all->count; i++)
            highest = all->items[i].parts[part] > all->items[highest].parts[part] ? i : highest;
        is_kept[highest] = true;
    }
    size_t least = 0;
    double lowest = 0;
    for (size_t i = 0; i < all->count; i++) {
        double worth = worth_of(all, i);
        if (!is_kept[i] && (!least || worth < lowest)) {
            least = i;
            lowest = worth;
        }
    }
    return least;
}

void hpa_log_survey(hpa_pool *pool, hpa_survey_log *log, const hpa_survey *survey)
{
    HPA_PUSH(pool, log->pools, hpa_pool_new(pool));
    HPA_PUSH(pool, log->surveys, hpa_copied_survey(HPA_LAST(log->pools), survey));
    if (log->surveys.count <= HPA_MOST_SURVEYS)
        return;
    size_t dropped = least_needed(&log->surveys);
    hpa_pool_free(log->pools.items[dropped]);
    log->pools.count = --log->surveys.count;
    for (size_t i = dropped; i < log->surveys.count; i++) {
        log->surveys.items[i] = log->surveys.items[i + 1];
        log->pools.items[i] = log->pools.items[i + 1];
    }
}
