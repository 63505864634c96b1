#include "api/rss.h"

#include "analysis/rss.h"
#include "analysis/rss_advice.h"
#include "api/entries.h"
#include "base/option_name.h"

hpa_rss_result *hpa_find_rss(hpa_pool *pool, const hpa_selection *selection,
                             const hpa_measure_choice *choice, hpa_row_limits limits)
{
    hpa_rss_result *rss = hpa_explain_rss(pool, selection, choice, limits);
    if (rss)
        rss->advice = hpa_rss_advice(rss);
    return rss;
}

hpa_rss_result *hpa_list_rss(hpa_pool *pool, const hpa_selection *selection,
                             const hpa_measure_choice *choice, hpa_row_limits limits)
{
    hpa_require_surveys(pool, selection->profile);
    if (choice->metric || choice->kind == HPA_AT_SNAPSHOT)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the resident set is known at its surveys, and not by metric or snapshot; choose "
                 "one with %s",
                 hpa_option_name(pool, "at"));
    hpa_rss_result *rss = hpa_find_rss(pool, selection, choice, limits);
    if (!rss)
        hpa_fail(pool, HPA_UNSUPPORTED, "the selected stacks hold nothing in any survey");
    return rss;
}

static void *make_rss(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_rss(pool, call->selection, call->options->choices,
                        hpa_limits_of(call->options));
}

HPA_DEFINE_RESULT(rss, hpa_rss_part_entry)

const hpa_rss_survey *hpa_rss_chosen(const hpa_rss_result *rss)
{
    return rss->chosen;
}

const hpa_rss_survey *hpa_rss_survey_at(const hpa_rss_result *rss, size_t index)
{
    return HPA_ITEM_AT(rss->surveys, index);
}

size_t hpa_rss_other_processes(const hpa_rss_result *rss)
{
    return rss->other_processes;
}

const hpa_rss_site_entry *hpa_rss_site_at(const hpa_rss_result *rss, hpa_rss_list list,
                                          size_t index)
{
    return (unsigned)list < HPA_RSS_LISTS ? HPA_ITEM_AT(rss->sites[list], index) : NULL;
}

const hpa_rss_holder *hpa_rss_holder_at(const hpa_rss_result *rss, size_t index)
{
    return HPA_ITEM_AT(rss->holders, index);
}

const hpa_finding *hpa_rss_advice_at(const hpa_rss_result *rss, size_t index)
{
    return HPA_ITEM_AT(rss->advice, index);
}

const hpa_page_map *hpa_rss_page_map(const hpa_rss_result *rss)
{
    return &rss->map;
}
