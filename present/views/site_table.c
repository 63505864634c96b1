#include "views/site_table.h"

#include "views/cause_cells.h"

void hpa_add_site_cells(hpa_table *table, const hpa_selection *selection,
                        const hpa_site_entry *site)
{
    const hpa_function *function = site->function;
    const hpa_site_cause *cause = site->cause;
    hpa_add_symbol_cells(table, selection, function ? function->id : HPA_SYMBOL_ROOT, site->count,
                         "Site");
    hpa_add_line_cells(table, cause);
    if (!function || function->kind)
        HPA_LAST(table->cells).tone = HPA_FAINT;
    hpa_add_cell(table, "through", "Through", HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_text_cell(cause->through));
    hpa_add_caller_cells(table, cause, "Called from");
}

static void add_site_row(hpa_table *table, const hpa_measure *measure, const hpa_site_entry *site)
{
    const hpa_selection *selection = measure->selection;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_share_cell(table->pool, site->value, measure->total));
    hpa_add_cell(table, "value", hpa_measure_title(measure), HPA_RIGHT,
                 hpa_rounded_cell(measure, site->value));
    hpa_add_plus_minus_cell(table, selection->profile, "margin", "Margin", site->value,
                            site->margin);
    hpa_add_cell(table, "blocks", "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(measure->blocks, hpa_integer_cell(table->pool, site->blocks)));
    hpa_add_site_cells(table, selection, site);
}

void hpa_shorten_lone_names(hpa_table *table, const hpa_selection *selection)
{
    hpa_interner names = {0};
    uint32_t *uses = HPA_NEW(table->pool, uint32_t, table->row_count);
    HPA_EACH (cell, table->cells)
        if (cell->link)
            uses[hpa_intern(table->pool, &names,
                            hpa_text_of(hpa_plain_name(selection, cell->link)))]++;
    HPA_EACH (cell, table->cells) {
        const char *plain = hpa_plain_name(selection, cell->link);
        if (cell->link && uses[hpa_interner_find(&names, hpa_text_of(plain))] == 1)
            cell->text = plain;
    }
}

hpa_table *hpa_listed_sites_table(hpa_pool *pool, const hpa_sites_result *sites)
{
    hpa_table *table = hpa_table_new(pool);
    const hpa_site_entry *entry;
    for (size_t i = 0; (entry = hpa_sites_at(sites, i)); i++)
        add_site_row(table, sites->measure, entry);
    if (!table->row_count) {
        add_site_row(table, sites->measure,
                     &(hpa_site_entry){.cause = &(hpa_site_cause){0}, .count = 1});
        hpa_drop_rows(table);
    }
    hpa_shorten_lone_names(table, sites->measure->selection);
    return table;
}
