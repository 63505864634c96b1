#include "analysis/leaks.h"

#include "model/sampling.h"

static hpa_leaks group_rows(hpa_pool *pool, const hpa_selection *selection, uint32_t depth,
                            bool by_counts)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_interner stacks = {0};
    hpa_ids symbols = {0};
    hpa_leaks groups = {0};
    /* Groups come from the rows that leak; then every other row adds what it allocated. */
    for (int leaks = 1; leaks >= 0; leaks--) {
        HPA_EACH (row, selection->rows) {
            hpa_usage usage = hpa_row_usage(selection, row);
            if ((usage.end_bytes || usage.end_blocks) != leaks)
                continue;
            symbols.count = 0;
            for (uint32_t level = 0; level < row->depth && (!depth || level < depth); level++)
                HPA_PUSH(scratch, symbols, hpa_symbol_at(selection, row, level));
            hpa_text key = HPA_BYTES_OF(symbols.items, symbols.count);
            uint32_t id =
                leaks ? hpa_intern(scratch, &stacks, key) : hpa_interner_find(&stacks, key);
            if (id == HPA_NONE)
                continue;
            if (id >= groups.count)
                HPA_PUSH(pool, groups, (hpa_leak){.row = row, .depth = (uint32_t)symbols.count});
            hpa_add_usage(pool, &groups.items[id].usage, usage);
            groups.items[id].variance += hpa_sampling_variance(
                selection->profile, row->record, by_counts ? HPA_END_BLOCKS : HPA_END_BYTES,
                by_counts ? usage.end_blocks : usage.end_bytes);
            if (leaks)
                HPA_PUSH(pool, groups.items[id].rows,
                         hpa_contribution_of(selection, (size_t)(row - selection->rows.items),
                                             by_counts ? usage.end_blocks : usage.end_bytes));
        }
    }
    hpa_pool_free(scratch);
    return groups;
}

hpa_leaks hpa_leaks_of(hpa_pool *pool, const hpa_selection *selection, uint32_t depth,
                       bool by_counts)
{
    hpa_leaks groups = group_rows(pool, selection, depth, by_counts), leaks = {0};
    hpa_ranking ranking = {0};
    HPA_EACH (group, groups)
        HPA_PUSH(pool, ranking,
                 (hpa_ranked){by_counts ? group->usage.end_blocks : group->usage.end_bytes,
                              (uint32_t)ranking.count});
    HPA_SORT(ranking, hpa_by_rank);
    HPA_EACH (entry, ranking)
        HPA_PUSH(pool, leaks, groups.items[entry->id]);
    hpa_release(groups.items);
    hpa_release(ranking.items);
    return leaks;
}

void hpa_describe_leak(hpa_pool *pool, const hpa_selection *selection, hpa_leak *leak)
{
    hpa_cause_rows evidence = {.selections = {selection}, .rows = leak->rows};
    leak->places = HPA_NEW(pool, const hpa_frame *, leak->depth);
    for (uint32_t level = 0; level < leak->depth; level++)
        leak->places[level] = hpa_leading_frame(pool, &evidence, level);
    leak->cause = hpa_cause_of(pool, &evidence);
}
