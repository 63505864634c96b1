#include "report/chain.h"

#include "model/units.h"

void hpa_chain_of(hpa_pool *pool, const hpa_tree_entry *node, size_t most, hpa_chain *chain)
{
    chain->count = 0;
    for (uint32_t index = 0; index < node->frame_count; index++) {
        hpa_symbol_id symbol = node->frames[index]->id;
        if (chain->count && HPA_LAST(*chain).symbol == symbol)
            HPA_LAST(*chain).count++;
        else
            HPA_PUSH(pool, *chain, (hpa_step){index, 1, symbol});
    }
    if (chain->count <= most)
        return;
    size_t head = most / 2, tail = most - head - 1;
    hpa_step *gap = chain->items + head, *after = chain->items + chain->count - tail;
    *gap = (hpa_step){gap->index, after->index - gap->index, HPA_SYMBOL_ROOT};
    memmove(gap + 1, after, tail * sizeof *gap);
    chain->count = most;
}

const char *hpa_gap_text(hpa_pool *pool, const hpa_step *gap)
{
    return hpa_format(pool, "(%s)", hpa_counted(pool, gap->count, "more frame"));
}
