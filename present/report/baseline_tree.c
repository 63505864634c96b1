/* Adds up the baseline's stacks along a call tree of the new profile. */
#include "report/baseline.h"

#include <math.h>

typedef struct {
    hpa_pool *pool;
    const hpa_tree_result *tree;
    const hpa_breakdown *breakdown;
    uint32_t *identities[HPA_SIDES]; /* by symbol: equal for what is the same on both sides */
    hpa_map children;                /* by parent and first identity; the remainder by HPA_NONE */
    hpa_old_tree old;
} tree_matcher;

/* Numbers the symbols of both sides so that those which match get the same number: that of their
 * function in the diff. Symbols that share a function match only where their keys are equal. */
static void assign_identities(tree_matcher *self)
{
    const hpa_diff_result *diff = self->breakdown->diff;
    hpa_interner keys = {0};
    hpa_ids old_of_key = {0};
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_selection *selection = diff->measures[side]->selection;
        uint32_t *identities = HPA_NEW(self->pool, uint32_t, selection->symbols.count);
        self->identities[side] = identities;
        for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
            identities[id] = diff->id_of_symbol[side][id];
            if (!self->breakdown->is_shared[identities[id]])
                continue;
            uint32_t key =
                hpa_intern(self->pool, &keys, hpa_text_of(selection->symbols.items[id].key));
            if (side == HPA_OLD && key == old_of_key.count)
                HPA_PUSH(self->pool, old_of_key, id);
            else if (side == HPA_NEWER && key < old_of_key.count)
                identities[id] = self->identities[HPA_OLD][old_of_key.items[key]] =
                    diff->function_ids + key;
        }
    }
}

static uint32_t identity_at(const tree_matcher *self, const hpa_tree_entry *node, uint32_t index)
{
    return self
        ->identities[HPA_NEWER][node->frame_count ? node->frames[index]->id : HPA_SYMBOL_ROOT];
}

/* The identities of a baseline stack's frames, in the tree's direction. The root's ends the list.
 */
static void trace_row(const tree_matcher *self, const hpa_row *row, hpa_ids *path)
{
    const hpa_selection *selection = self->breakdown->diff->measures[HPA_OLD]->selection;
    const uint32_t *identity_of = self->identities[HPA_OLD];
    bool top_down = self->tree->options.top_down;
    uint32_t depth = row->depth;
    path->count = 0;
    if (top_down && hpa_starts_at_unknown_callers(selection, row))
        HPA_PUSH(self->pool, *path, identity_of[HPA_SYMBOL_CALLERS_UNKNOWN]);
    for (uint32_t i = 0; i < depth; i++)
        HPA_PUSH(self->pool, *path,
                 identity_of[hpa_symbol_at(selection, row, top_down ? depth - 1 - i : i)]);
    HPA_PUSH(self->pool, *path, identity_of[HPA_SYMBOL_ROOT]);
}

static void add_old_stack(const tree_matcher *self, const uint32_t *path, double value)
{
    for (uint32_t id = 0; id != HPA_NONE;) {
        const hpa_tree_entry *node = &self->tree->entries.items[id];
        double *slots = self->old.values + self->old.first[id];
        if (!node->frame_count)
            *slots += value;
        for (uint32_t i = 0; i < node->frame_count; i++) {
            if (*path++ != identity_at(self, node, i))
                return;
            slots[i] += value;
        }
        uint32_t child = hpa_map_get(&self->children, hpa_pair(id, *path));
        id = child != HPA_NONE ? child : hpa_map_get(&self->children, hpa_pair(id, HPA_NONE));
    }
}

/* A branch that starts with a shared function cannot be matched, so its old value is unknown. So is
 * that of its descendants, and of the remainder beside it, which got the unmatched stacks. */
static void mark_unknown(const tree_matcher *self)
{
    const hpa_tree_result *tree = self->tree;
    for (uint32_t id = 1; id < tree->entries.count; id++) {
        const hpa_tree_entry *node = &tree->entries.items[id];
        uint32_t identity = identity_at(self, node, 0);
        bool is_vague = node->frame_count && identity < self->breakdown->diff->function_ids
                        && self->breakdown->is_shared[identity];
        if (!is_vague && !isnan(self->old.values[self->old.first[node->parent]]))
            continue;
        for (uint32_t i = 0; i < HPA_MAX(node->frame_count, 1); i++)
            self->old.values[self->old.first[id] + i] = NAN;
        uint32_t remainder =
            hpa_map_get(&self->children, hpa_pair((uint32_t)node->parent, HPA_NONE));
        if (remainder != HPA_NONE)
            self->old.values[self->old.first[remainder]] = NAN;
    }
}

hpa_old_tree hpa_old_tree_of(hpa_pool *pool, const hpa_tree_result *tree,
                             const hpa_breakdown *breakdown)
{
    tree_matcher self = {.pool = pool,
                         .tree = tree,
                         .breakdown = breakdown,
                         .old = {.first = HPA_NEW(pool, size_t, tree->entries.count)}};
    assign_identities(&self);
    size_t slots = 0;
    for (uint32_t id = 0; id < tree->entries.count; id++) {
        const hpa_tree_entry *node = &tree->entries.items[id];
        self.old.first[id] = slots;
        slots += HPA_MAX(node->frame_count, 1);
        if (id)
            hpa_map_put(pool, &self.children,
                        hpa_pair((uint32_t)node->parent,
                                 node->count ? HPA_NONE : identity_at(&self, node, 0)),
                        id);
    }
    self.old.values = HPA_NEW(pool, double, slots);
    const hpa_measure *measure = breakdown->diff->measures[HPA_OLD];
    hpa_ids path = {0};
    for (size_t row = 0; row < measure->selection->rows.count; row++) {
        if (!measure->values[row])
            continue;
        trace_row(&self, &measure->selection->rows.items[row], &path);
        add_old_stack(&self, path.items, hpa_real_value(measure, measure->values[row]));
    }
    mark_unknown(&self);
    return self.old;
}

hpa_change hpa_change_at(const hpa_old_tree *old, const hpa_tree_result *tree,
                         const hpa_tree_entry *node, uint32_t index)
{
    return (hpa_change){old->values[old->first[node - tree->entries.items] + index],
                        hpa_real_value(tree->measure, node->value)};
}
