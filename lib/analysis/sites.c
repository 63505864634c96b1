#include "analysis/sites.h"

hpa_sites hpa_sites_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    uint64_t *values = HPA_NEW(scratch, uint64_t, selection->symbols.count),
             *blocks = HPA_NEW(scratch, uint64_t, selection->symbols.count);
    for (size_t row = 0; row < selection->rows.count; row++) {
        hpa_symbol_id site = hpa_symbol_at(selection, &selection->rows.items[row], 0);
        values[site] += measure->values[row];
        blocks[site] += measure->blocks ? measure->blocks[row] : 0;
    }
    hpa_ranking ranking = hpa_rank(scratch, values, selection->symbols.count);
    hpa_sites sites = {0};
    HPA_EACH (site, ranking)
        HPA_PUSH(measure->pool, sites,
                 (hpa_site){.symbol = site->id, .value = site->value, .blocks = blocks[site->id]});
    hpa_pool_free(scratch);
    return sites;
}

void hpa_describe_sites(const hpa_measure *measure, hpa_site *sites, size_t count)
{
    const hpa_selection *selection = measure->selection;
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    hpa_contributions *rows = HPA_NEW(scratch, hpa_contributions, count);
    uint32_t *index_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count);
    for (uint32_t i = 0; i < count; i++)
        index_plus_one[sites[i].symbol] = i + 1;
    for (size_t row = 0; row < selection->rows.count; row++) {
        if (!measure->values[row])
            continue;
        uint32_t index = index_plus_one[hpa_symbol_at(selection, &selection->rows.items[row], 0)];
        if (index)
            HPA_PUSH(scratch, rows[index - 1],
                     hpa_contribution_of(selection, row, measure->values[row]));
    }
    for (size_t i = 0; i < count; i++)
        sites[i].cause = hpa_cause_of(
            measure->pool, &(hpa_cause_rows){.selections = {selection}, .rows = rows[i]});
    hpa_pool_free(scratch);
}
