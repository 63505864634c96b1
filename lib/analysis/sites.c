#include "analysis/sites.h"

#include "measure/entry_parts.h"
#include "measure/uncertainty.h"

const hpa_site_cause **hpa_describe_sites(const hpa_measure *measure, const hpa_ranked *sites,
                                          size_t count)
{
    const hpa_selection *selection = measure->selection;
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    hpa_contributions *rows = HPA_NEW(scratch, hpa_contributions, count);
    uint32_t *index_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count);
    for (uint32_t i = 0; i < count; i++)
        index_plus_one[sites[i].id] = i + 1;
    for (size_t row = 0; row < selection->rows.count; row++) {
        if (!measure->values[row])
            continue;
        uint32_t index = index_plus_one[hpa_symbol_at(selection, &selection->rows.items[row], 0)];
        if (index)
            HPA_PUSH(scratch, rows[index - 1],
                     hpa_contribution_of(selection, row, measure->values[row]));
    }
    const hpa_site_cause **causes = HPA_NEW(measure->pool, const hpa_site_cause *, count);
    for (size_t i = 0; i < count; i++)
        causes[i] = hpa_cause_of(measure->pool,
                                 &(hpa_cause_rows){.selections = {selection}, .rows = rows[i]});
    hpa_pool_free(scratch);
    return causes;
}

hpa_site_entry *hpa_site_entries(const hpa_measure *measure, hpa_ranking sites, size_t shown)
{
    hpa_pool *pool = measure->pool, *scratch = hpa_pool_new(pool);
    const hpa_measured *measured = hpa_measured_by(measure);
    hpa_functions functions = hpa_functions_of(pool, measure->selection);
    const hpa_site_cause **causes = hpa_describe_sites(measure, sites.items, shown);
    const uint64_t *blocks = hpa_sum_by_site(scratch, measure->selection, measure->blocks);
    const double *variances = hpa_symbol_variances(measure, false);
    hpa_site_entry *entries = HPA_NEW(pool, hpa_site_entry, shown + 1);
    double *summed_variances = HPA_NEW(scratch, double, shown + 1);
    for (size_t rank = 0; rank < sites.count; rank++) {
        size_t i = HPA_MIN(rank, shown);
        entries[i].value += sites.items[rank].value;
        entries[i].blocks += blocks[sites.items[rank].id];
        summed_variances[i] += variances ? variances[sites.items[rank].id] : 0;
    }
    for (size_t i = 0; i <= shown; i++) {
        entries[i].measured = measured;
        entries[i].function = i < shown ? hpa_function_of(&functions, sites.items[i].id) : NULL;
        entries[i].cause = i < shown ? causes[i] : HPA_NEW(pool, hpa_site_cause, 1);
        entries[i].margin = hpa_margin(summed_variances[i]);
    }
    entries[shown].count = sites.count - shown;
    hpa_pool_free(scratch);
    return entries;
}
