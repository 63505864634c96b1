#include "measure/tree_result.h"

#include "model/sizes.h"

hpa_stack_id hpa_node_record(const hpa_tree_result *tree, const hpa_tree_entry *node)
{
    return node->row_count == 1 && node->level
               ? tree->measure->selection->rows.items[tree->rows[node->first_row]].record
               : HPA_NONE;
}

hpa_numbers hpa_node_accesses(hpa_pool *pool, const hpa_tree_result *tree,
                              const hpa_tree_entry *node)
{
    const hpa_selection *selection = tree->measure->selection;
    if (!selection->profile->accesses.count)
        return (hpa_numbers){0};
    hpa_stack_id *records = hpa_resize(pool, NULL, node->row_count, sizeof *records);
    for (uint32_t i = 0; i < node->row_count; i++)
        records[i] = selection->rows.items[tree->rows[node->first_row + i]].record;
    hpa_numbers sums = hpa_sum_accesses(pool, selection->profile, records, node->row_count);
    hpa_release(records);
    return sums;
}

hpa_access_groups hpa_node_accesses_by_size(hpa_pool *pool, const hpa_tree_result *tree,
                                            const hpa_tree_entry *node)
{
    const hpa_selection *selection = tree->measure->selection;
    hpa_access_groups groups = {0};
    hpa_ranking by_size = {0};
    for (uint32_t i = 0; selection->profile->accesses.count && i < node->row_count; i++) {
        hpa_stack_id record = selection->rows.items[tree->rows[node->first_row + i]].record;
        size_t size = hpa_accessed_length(selection->profile, record);
        if (size)
            HPA_PUSH(pool, by_size, (hpa_ranked){size, record});
    }
    HPA_SORT(by_size, hpa_by_rank);
    hpa_ids records = {0};
    for (size_t i = by_size.count; i-- > 0;) {
        HPA_PUSH(pool, records, by_size.items[i].id);
        if (i && by_size.items[i - 1].value == by_size.items[i].value)
            continue;
        HPA_PUSH(pool, groups,
                 hpa_sum_accesses(pool, selection->profile, records.items, records.count));
        records.count = 0;
    }
    hpa_release(records.items);
    hpa_release(by_size.items);
    return groups;
}
