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

const hpa_changed_function *hpa_changed_symbol(const hpa_diff *diff, hpa_symbol_id symbol)
{
    return &diff->functions.items[diff->function_of_symbol[HPA_NEWER][symbol]];
}

/* Sums of scaled values differ in their last bits with the order of adding. */
static bool is_rounding(const hpa_diff *diff, hpa_change change)
{
    return diff->scale != 1 && fabs(change.newer - change.old) < 1e-9 * change.newer;
}

bool hpa_is_real_change(const hpa_diff *diff, hpa_change change)
{
    return fabs(change.newer - change.old) > (double)diff->precision * diff->scale
           && !is_rounding(diff, change);
}

static hpa_cell signed_cell(const hpa_measure *unit, hpa_change change, bool is_real)
{
    return hpa_toned(!is_real                    ? HPA_FAINT
                     : change.newer > change.old ? HPA_BAD
                                                 : HPA_GOOD,
                     hpa_real_cell(unit->view->pool, change.newer - change.old,
                                   hpa_change_text(unit, change.old, change.newer)));
}

hpa_cell hpa_difference_cell(const hpa_diff *diff, hpa_change change)
{
    if (is_rounding(diff, change))
        change.old = change.newer;
    hpa_cell cell =
        signed_cell(diff->measures[HPA_NEWER], change, hpa_is_real_change(diff, change));
    /* Spacetime's unit is too long to repeat in every cell. */
    if (diff->measures[HPA_NEWER]->dimension == HPA_IN_BYTE_TIME && change.old != change.newer)
        cell.text = hpa_format(
            diff->measures[HPA_NEWER]->view->pool, "%c%s", *cell.text,
            hpa_rounded(diff->measures[HPA_NEWER]->view->pool, fabs(change.newer - change.old)));
    return cell;
}

/* ---- Trees ---- */

/* A row's functions in the tree's direction, ended by the root's. */
static void list_functions(hpa_pool *pool, const hpa_tree *tree, const hpa_diff *diff,
                           const hpa_row *row, hpa_ids *path)
{
    const hpa_view *view = diff->measures[HPA_OLD]->view;
    const uint32_t *function_of = diff->function_of_symbol[HPA_OLD];
    bool top_down = tree->options.top_down;
    uint32_t depth = row->depth;
    path->count = 0;
    if (top_down && row->is_cut) {
        HPA_PUSH(pool, *path, function_of[HPA_SYMBOL_CALLERS_UNKNOWN]);
        depth -= view->frames.items[row->frames[depth - 1]].kind == HPA_FRAME_THRESHOLD;
    }
    for (uint32_t i = 0; i < depth; i++)
        HPA_PUSH(pool, *path, function_of[hpa_symbol_at(view, row, top_down ? depth - 1 - i : i)]);
    HPA_PUSH(pool, *path, function_of[HPA_SYMBOL_ROOT]);
}

static void pour(const hpa_old_tree *old, const hpa_tree *tree, const hpa_diff *diff,
                 const hpa_map *children, const uint32_t *path, double value)
{
    for (uint32_t id = 0; id != HPA_NONE;) {
        const hpa_node *node = &tree->nodes.items[id];
        double *slots = old->values + old->first[id];
        if (!node->frame_count)
            *slots += value;
        for (uint32_t i = 0; i < node->frame_count; i++) {
            if (*path++ != diff->function_of_symbol[HPA_NEWER][hpa_node_symbol(tree, node, i)])
                return;
            slots[i] += value;
        }
        uint32_t child = hpa_map_get(children, hpa_pair(id, *path));
        id = child != HPA_NONE ? child : hpa_map_get(children, hpa_pair(id, HPA_NONE));
    }
}

hpa_old_tree hpa_old_tree_of(hpa_pool *pool, const hpa_tree *tree, const hpa_diff *diff)
{
    hpa_old_tree old = {.first = HPA_NEW(pool, size_t, tree->nodes.count)};
    hpa_map children = {0};
    size_t slots = 0;
    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        const hpa_node *node = &tree->nodes.items[id];
        old.first[id] = slots;
        slots += HPA_MAX(node->frame_count, 1);
        if (!id)
            continue;
        uint32_t function =
            node->folded ? HPA_NONE
                         : diff->function_of_symbol[HPA_NEWER][hpa_node_symbol(tree, node, 0)];
        hpa_map_put(pool, &children, hpa_pair(node->parent, function), id);
    }
    old.values = HPA_NEW(pool, double, slots);
    const hpa_measure *measure = diff->measures[HPA_OLD];
    hpa_ids path = {0};
    for (size_t row = 0; row < measure->view->rows.count; row++) {
        if (!measure->values[row])
            continue;
        list_functions(pool, tree, diff, &measure->view->rows.items[row], &path);
        pour(&old, tree, diff, &children, path.items,
             hpa_real_value(measure, measure->values[row]));
    }
    return old;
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
        }
    }
    return wider;
}

const hpa_table *hpa_with_site_changes(const hpa_table *table, const hpa_diff *diff,
                                       const char *title)
{
    size_t names = 0;
    while (names < table->columns.count && !(table->columns.items[names].flags & HPA_NAMES))
        names++;
    if (!diff || names == table->columns.count)
        return table;
    hpa_cell *cells = HPA_NEW(table->pool, hpa_cell, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        const hpa_cell *name = hpa_cell_at(table, row, names);
        if (name->link && !name->guide)
            cells[row] = hpa_difference_cell(
                diff, hpa_change_between(diff, hpa_changed_symbol(diff, name->link)->self));
    }
    return with_column(table, names, title, cells);
}

const hpa_table *hpa_with_bin_changes(const hpa_table *table, const hpa_study *study)
{
    const hpa_profile *profile = study->scene->profile;
    hpa_metric metric = hpa_leading_usage(profile, true);
    if (!study->baseline || !hpa_has_sizes(study->baseline->profile)
        || hpa_why_not_comparable(study->pool, study->baseline->profile, profile, metric))
        return table;
    hpa_measure unit = {.view = study->scene->view, .dimension = HPA_IN_BLOCKS};
    hpa_size_rows old = hpa_bins_of(study->baseline->view).rows;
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
    while (bar < table->columns.count && !hpa_same(table->columns.items[bar].title, ""))
        bar++;
    return with_column(table, bar, "Change", cells);
}
