#include "api/sites.h"

#include "analysis/sites.h"
#include "api/entries.h"

enum { USUAL_SITES = 10 };
static const double USUAL_THRESHOLD = 0.5;

/* The program's own sites come first. Rows that are not code follow, however small they are, so
 * that the entries add up to the total. */
hpa_sites_result *hpa_list_sites(const hpa_measure *measure, hpa_ranking all, hpa_row_limits limits)
{
    hpa_pool *pool = measure->pool;
    const hpa_symbol *symbols = measure->selection->symbols.items;
    hpa_cutoff cutoff = hpa_cutoff_of(hpa_never_complete(limits), USUAL_THRESHOLD, USUAL_SITES);
    hpa_ranking ordered = {0}, small = {0};
    HPA_EACH (site, all) {
        if (symbols[site->id].kind != HPA_SYMBOL_CODE)
            continue;
        if (hpa_makes_the_cut(cutoff, ordered.count, site->value, measure->total)
            || (!ordered.count && !limits.threshold.is_given))
            HPA_PUSH(pool, ordered, *site);
        else
            HPA_PUSH(pool, small, *site);
    }
    if (hpa_is_lone_remainder(cutoff, 0, small.count))
        HPA_PUSH(pool, ordered, small.items[--small.count]);
    size_t named = ordered.count;
    HPA_EACH (site, all)
        if (symbols[site->id].kind != HPA_SYMBOL_CODE)
            HPA_PUSH(pool, ordered, *site);
    size_t shown = ordered.count;
    HPA_EACH (site, small)
        HPA_PUSH(pool, ordered, *site);
    hpa_site_entry *entries = hpa_site_entries(measure, ordered, shown), rest = entries[shown];
    if (rest.count) {
        memmove(entries + named + 1, entries + named, (shown - named) * sizeof *entries);
        entries[named] = rest;
    }
    hpa_release(small.items);
    hpa_release(ordered.items);
    hpa_sites_result *result = HPA_NEW(pool, hpa_sites_result, 1);
    *result = (hpa_sites_result){pool, measure, NULL, all, {entries, shown + (rest.count > 0), 0}};
    return result;
}

hpa_sites_result *hpa_list_chosen_sites(hpa_pool *pool, const hpa_selection *selection,
                                        const hpa_measure_choice *choice, hpa_row_limits limits)
{
    const hpa_selection_peak *own_peak = hpa_selection_peak_of(pool, selection);
    hpa_measure *measure = HPA_NEW(pool, hpa_measure, 1);
    *measure = hpa_measure_highest(pool, selection, choice, own_peak);
    hpa_sites_result *result = hpa_list_sites(measure, hpa_rank_sites(measure), limits);
    result->own_peak = own_peak;
    return result;
}

static void *make_sites(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_chosen_sites(pool, call->selection, call->options->choices,
                                 hpa_limits_of(call->options));
}

HPA_DEFINE_RESULT(sites, hpa_site_entry)
