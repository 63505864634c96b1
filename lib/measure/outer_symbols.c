#include "measure/outer_symbols.h"

#include "measure/tree_result.h"

/* Further down, a tree's nodes have few rows each. */
enum { KEPT_LEVELS = 32, LEVELS_PER_PASS = 8 };

struct hpa_outer_symbols {
    hpa_pool *pool;
    const hpa_selection *selection;
    hpa_symbol_id *levels[KEPT_LEVELS];
};

hpa_outer_symbols *hpa_outer_symbols_new(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_outer_symbols *self = HPA_NEW(pool, hpa_outer_symbols, 1);
    *self = (hpa_outer_symbols){.pool = pool, .selection = selection};
    return self;
}

static void copy_levels(hpa_outer_symbols *self, uint32_t first)
{
    const hpa_selection *selection = self->selection;
    hpa_symbol_id *copy =
        HPA_NEW(self->pool, hpa_symbol_id, LEVELS_PER_PASS * selection->rows.count);
    for (size_t row = 0; row < selection->rows.count; row++) {
        for (uint32_t i = 0; i < LEVELS_PER_PASS; i++) {
            hpa_frame_id frame =
                hpa_frame_from_outermost(selection, &selection->rows.items[row], first + i);
            copy[i * selection->rows.count + row] =
                frame == HPA_NONE ? HPA_SYMBOL_ROOT : selection->symbol_of_frame[frame];
        }
    }
    for (uint32_t i = 0; i < LEVELS_PER_PASS; i++)
        self->levels[first + i] = copy + i * selection->rows.count;
}

const hpa_symbol_id *hpa_outer_symbols_at(hpa_outer_symbols *symbols, uint32_t index)
{
    if (index >= KEPT_LEVELS)
        return NULL;
    if (!symbols->levels[index])
        copy_levels(symbols, index - index % LEVELS_PER_PASS);
    return symbols->levels[index];
}
