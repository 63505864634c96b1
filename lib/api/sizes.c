#include "api/sizes.h"

#include "api/entries.h"
#include "measure/uncertainty.h"
#include "measure/usage.h"

/* One entry for each symbol. Their margins and functions are not set. */
static hpa_size_entry *sum_by_site(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_size_entry *sums = HPA_NEW(pool, hpa_size_entry, selection->symbols.count);
    HPA_EACH (row, selection->rows) {
        hpa_size_entry *site = &sums[hpa_symbol_at(selection, row, 0)];
        hpa_classed own = hpa_row_classes(selection, row);
        hpa_add_classed(&site->volume, &own);
        if (hpa_has(selection->profile, HPA_LIFETIME))
            site->lifetime += hpa_row_value(selection, row, HPA_LIFETIME);
    }
    return sums;
}

hpa_sizes_result *hpa_list_sizes(hpa_pool *pool, const hpa_selection *selection, hpa_metric order,
                                 hpa_cutoff cutoff)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_measure measure = hpa_measure_metric(scratch, selection, order);
    const double *variances = hpa_symbol_variances(&measure, false);
    hpa_size_entry *sums = sum_by_site(scratch, selection), rest = {0};
    hpa_ranking ranking = {0};
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        hpa_usage usage = hpa_usage_of(sums[id].volume.all);
        if (usage.total_blocks || usage.total_bytes || usage.end_blocks || usage.end_bytes)
            HPA_PUSH(scratch, ranking, (hpa_ranked){hpa_usage_value(usage, order), id});
    }
    HPA_SORT(ranking, hpa_by_rank);

    hpa_sizes_result *self = HPA_NEW(pool, hpa_sizes_result, 1);
    self->pool = pool;
    hpa_functions functions = hpa_functions_of(pool, selection);
    double rest_variance = 0;
    HPA_EACH (site, ranking) {
        hpa_size_entry *entry = &sums[site->id];
        double variance = variances ? variances[site->id] : 0;
        if (hpa_makes_the_cut(cutoff, self->entries.count, site->value, selection->totals[order])
            || hpa_is_lone_remainder(cutoff, self->entries.count, ranking.count)) {
            entry->function = hpa_function_of(&functions, site->id);
            entry->margin = hpa_margin(variance);
            HPA_PUSH(pool, self->entries, *entry);
            continue;
        }
        hpa_add_classed(&rest.volume, &entry->volume);
        rest.lifetime += entry->lifetime;
        rest.count++;
        rest_variance += variance;
    }
    rest.margin = hpa_margin(rest_variance);
    if (rest.count)
        HPA_PUSH(pool, self->entries, rest);
    hpa_pool_free(scratch);
    return self;
}

static void *make_sizes(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_require_sizes(pool, call->selection->profile, "sites");
    return hpa_list_sizes(pool, call->selection,
                          hpa_usage_metric(pool, call->selection->profile, call->options->choices,
                                           hpa_leading_usage(call->selection->profile, false),
                                           "sites"),
                          hpa_cutoff_of(hpa_limits_of(call->options), 0, 0));
}

HPA_DEFINE_RESULT(sizes, hpa_size_entry)
