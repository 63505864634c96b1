/* Adds a column of changes since the baseline to the tables of a report. */
#include "measure/usage.h"
#include "report/baseline.h"
#include "report/tables.h"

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
        cells[row] = hpa_toned_change_cell(&unit, change, change.old != change.newer);
    }
    size_t bar = 0;
    while (bar < table->columns.count && hpa_cell_at(table, 0, bar)->kind != HPA_CELL_BAR)
        bar++;
    return with_column(table, bar, "Change", cells);
}
