/* Adds a column of changes since the baseline to the tables of a report. */
#include "report/baseline.h"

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
        const hpa_diff_entry *function = hpa_changed_symbol(breakdown, name->link);
        if (name->link && !name->guide && function)
            cells[row] = hpa_difference_cell(breakdown->diff, hpa_own_change(function));
    }
    return with_column(table, names, title, cells);
}
