#include "report/baseline.h"

#include "analysis/usage.h"
#include "report/tables.h"
#include "views/change.h"

#include <math.h>

hpa_change hpa_change_between(const hpa_diff *diff, const uint64_t values[HPA_SIDES])
{
    return (hpa_change){(double)values[HPA_OLD] * diff->scale,
                        (double)values[HPA_NEWER] * diff->scale};
}

const hpa_changed_function *hpa_changed_symbol(const hpa_breakdown *breakdown, hpa_symbol_id symbol)
{
    if (!breakdown->diff)
        return NULL;
    uint32_t function = breakdown->diff->function_of_symbol[HPA_NEWER][symbol];
    return breakdown->is_shared[function] ? NULL : &breakdown->diff->functions.items[function];
}

/* Sums of scaled values differ in their last bits with the order of adding. */
static bool is_rounding(const hpa_diff *diff, hpa_change change)
{
    return diff->scale != 1 && fabs(change.newer - change.old) < 1e-9 * change.newer;
}

bool hpa_is_real_change(const hpa_diff *diff, hpa_change change)
{
    return fabs(change.newer - change.old)
               > hpa_insignificant_change(diff, change.old, change.newer)
           && !is_rounding(diff, change);
}

static hpa_cell signed_cell(const hpa_measure *unit, hpa_change change, bool is_real)
{
    return hpa_toned(!is_real                    ? HPA_FAINT
                     : change.newer > change.old ? HPA_BAD
                                                 : HPA_GOOD,
                     hpa_real_cell(unit->selection->pool, change.newer - change.old,
                                   hpa_change_text(unit, change.old, change.newer)));
}

hpa_cell hpa_difference_cell(const hpa_diff *diff, hpa_change change)
{
    if (isnan(change.old))
        return (hpa_cell){0};
    if (is_rounding(diff, change))
        change.old = change.newer;
    hpa_cell cell =
        signed_cell(diff->measures[HPA_NEWER], change, hpa_is_real_change(diff, change));
    /* Spacetime's unit is too long to repeat in every cell. */
    if (diff->measures[HPA_NEWER]->dimension == HPA_IN_BYTE_TIME && change.old != change.newer)
        cell.text = hpa_format(diff->measures[HPA_NEWER]->selection->pool, "%c%s", *cell.text,
                               hpa_rounded(diff->measures[HPA_NEWER]->selection->pool,
                                           fabs(change.newer - change.old)));
    return cell;
}

hpa_cell hpa_notable_difference(const hpa_diff *diff, hpa_change change)
{
    bool is_notable = diff && change.old != change.newer && !is_rounding(diff, change);
    return is_notable ? hpa_difference_cell(diff, change) : (hpa_cell){0};
}

/* ---- Trees ---- */

typedef struct {
    hpa_pool *pool;
    const hpa_tree *tree;
    const hpa_breakdown *breakdown;
    uint32_t *identities[HPA_SIDES]; /* by symbol: equal for what is the same on both sides */
    hpa_map children;                /* by parent and first identity; the remainder by HPA_NONE */
    hpa_old_tree old;
} tree_matcher;

/* Numbers the symbols of both sides so that those which match get the same number: that of their
 * function in the diff. Symbols that share a function match only where their keys are equal. */
static void assign_identities(tree_matcher *self)
{
    const hpa_diff *diff = self->breakdown->diff;
    hpa_interner keys = {0};
    hpa_ids old_of_key = {0};
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_selection *selection = diff->measures[side]->selection;
        uint32_t *identities = HPA_NEW(self->pool, uint32_t, selection->symbols.count);
        self->identities[side] = identities;
        for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
            identities[id] = diff->function_of_symbol[side][id];
            if (!self->breakdown->is_shared[identities[id]])
                continue;
            uint32_t key =
                hpa_intern(self->pool, &keys, hpa_text_of(selection->symbols.items[id].key));
            if (side == HPA_OLD && key == old_of_key.count)
                HPA_PUSH(self->pool, old_of_key, id);
            else if (side == HPA_NEWER && key < old_of_key.count)
                identities[id] = self->identities[HPA_OLD][old_of_key.items[key]] =
                    (uint32_t)diff->functions.count + key;
        }
    }
}

static uint32_t identity_at(const tree_matcher *self, const hpa_node *node, uint32_t index)
{
    return self->identities[HPA_NEWER][hpa_node_symbol(self->tree, node, index)];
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
        const hpa_node *node = &self->tree->nodes.items[id];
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
    const hpa_tree *tree = self->tree;
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        const hpa_node *node = &tree->nodes.items[id];
        uint32_t identity = identity_at(self, node, 0);
        bool is_vague = node->frame_count && identity < self->breakdown->diff->functions.count
                        && self->breakdown->is_shared[identity];
        if (!is_vague && !isnan(self->old.values[self->old.first[node->parent]]))
            continue;
        for (uint32_t i = 0; i < HPA_MAX(node->frame_count, 1); i++)
            self->old.values[self->old.first[id] + i] = NAN;
        uint32_t remainder = hpa_map_get(&self->children, hpa_pair(node->parent, HPA_NONE));
        if (remainder != HPA_NONE)
            self->old.values[self->old.first[remainder]] = NAN;
    }
}

hpa_old_tree hpa_old_tree_of(hpa_pool *pool, const hpa_tree *tree, const hpa_breakdown *breakdown)
{
    tree_matcher self = {.pool = pool,
                         .tree = tree,
                         .breakdown = breakdown,
                         .old = {.first = HPA_NEW(pool, size_t, tree->nodes.count)}};
    assign_identities(&self);
    size_t slots = 0;
    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        const hpa_node *node = &tree->nodes.items[id];
        self.old.first[id] = slots;
        slots += HPA_MAX(node->frame_count, 1);
        if (id)
            hpa_map_put(
                pool, &self.children,
                hpa_pair(node->parent, node->folded ? HPA_NONE : identity_at(&self, node, 0)), id);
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

hpa_change hpa_change_at(const hpa_old_tree *old, const hpa_tree *tree, const hpa_node *node,
                         uint32_t index)
{
    return (hpa_change){old->values[old->first[node - tree->nodes.items] + index],
                        hpa_real_value(tree->measure, node->value)};
}

/* ---- Tables ---- */

static const hpa_table *with_column(const hpa_table *table, size_t before, const char *title,
                                    const hpa_cell *cells)
{
    hpa_table *wider = hpa_table_new(table->pool);
    for (size_t row = 0; row < table->row_count; row++) {
        hpa_begin_row(wider);
        for (size_t i = 0; i < table->columns.count; i++) {
            const hpa_column *column = &table->columns.items[i];
            if (i == before)
                hpa_add_cell(wider, NULL, title, HPA_RIGHT, cells[row]);
            hpa_add_cell(wider, column->key, column->title, column->flags,
                         *hpa_cell_at(table, row, i));
            hpa_set_long_title(wider, column->long_title);
        }
    }
    return wider;
}

const hpa_table *hpa_with_site_changes(const hpa_table *table, const hpa_breakdown *breakdown,
                                       const char *title)
{
    size_t names = 0;
    while (names < table->columns.count && !(table->columns.items[names].flags & HPA_NAMES))
        names++;
    if (!breakdown || !breakdown->diff || names == table->columns.count)
        return table;
    hpa_cell *cells = HPA_NEW(table->pool, hpa_cell, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        const hpa_cell *name = hpa_cell_at(table, row, names);
        const hpa_changed_function *function = hpa_changed_symbol(breakdown, name->link);
        if (name->link && !name->guide && function)
            cells[row] = hpa_difference_cell(breakdown->diff,
                                             hpa_change_between(breakdown->diff, function->self));
    }
    return with_column(table, names, title, cells);
}

const hpa_table *hpa_with_bin_changes(const hpa_table *table, const hpa_analyses *analyses)
{
    const hpa_profile *profile = analyses->input->profile;
    hpa_metric metric = hpa_leading_usage(profile, true);
    if (!analyses->baseline || !hpa_has_sizes(analyses->baseline->profile)
        || hpa_why_not_comparable(analyses->pool, analyses->baseline->profile, profile, metric))
        return table;
    hpa_measure unit = {.selection = analyses->input->selection, .dimension = HPA_IN_BLOCKS};
    hpa_size_rows old =
        hpa_bins_of(analyses->baseline->selection->pool, analyses->baseline->selection).rows;
    hpa_cell *cells = HPA_NEW(table->pool, hpa_cell, table->row_count);
    for (size_t row = 0, next = 0; row < table->row_count; row++) {
        const hpa_cell *min = hpa_keyed_cell(table, row, "min"),
                       *max = hpa_keyed_cell(table, row, "max");
        if (!min->kind)
            continue;
        hpa_change change = {
            0, (double)hpa_keyed_cell(table, row, hpa_metric_table[metric].name)->integer};
        for (; next < old.count && (!max->kind || old.items[next].min <= max->integer); next++)
            if (old.items[next].min >= min->integer)
                change.old += (double)hpa_usage_value(old.items[next].usage, metric);
        cells[row] = signed_cell(&unit, change, change.old != change.newer);
    }
    size_t bar = 0;
    while (bar < table->columns.count && hpa_cell_at(table, 0, bar)->kind != HPA_CELL_BAR)
        bar++;
    return with_column(table, bar, "Change", cells);
}
