#include "views/cause_cells.h"

void hpa_add_spread_cell(hpa_table *table, const char *key, size_t count)
{
    hpa_add_cell(table, key, NULL, HPA_JSON_ONLY,
                 hpa_cell_if(count, hpa_integer_cell(table->pool, count)));
}

void hpa_add_line_cells(hpa_table *table, const hpa_site_cause *cause)
{
    hpa_add_spread_cell(table, "lines", cause->lines);
    hpa_add_place_cells(table, hpa_cause_frame(table->pool, cause));
    hpa_cell *where = &HPA_LAST(table->cells);
    if (cause->lines && where->text)
        where->text = hpa_format(table->pool, "%s +%s", where->text,
                                 hpa_counted(table->pool, cause->lines - 1, "line"));
}

hpa_cell hpa_callers_cell(hpa_pool *pool, hpa_callers callers, const char *text)
{
    hpa_cell cell = hpa_text_cell(text);
    if (!text || !callers.row)
        return cell;
    hpa_callers *copy = HPA_NEW(pool, hpa_callers, 1);
    *copy = callers;
    cell.role = HPA_IS_CALLERS;
    cell.callers = copy;
    return cell;
}

hpa_cell hpa_called_from_cell(hpa_pool *pool, const hpa_site_cause *cause)
{
    return hpa_callers_cell(pool, cause->example ? *cause->example : (hpa_callers){0},
                            cause->called_from);
}

void hpa_add_caller_cells(hpa_table *table, const hpa_site_cause *cause, const char *title)
{
    hpa_add_spread_cell(table, "callers", cause->callers);
    hpa_add_cell(table, "called-from", title, HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_called_from_cell(table->pool, cause));
}

void hpa_add_type_cells(hpa_table *table, const hpa_site_cause *cause)
{
    hpa_cell type = hpa_text_cell(cause->type);
    if (cause->type && cause->types)
        type.text = hpa_format(table->pool, "%s and %s", cause->type,
                               hpa_counted(table->pool, cause->types - 1, "other"));
    hpa_add_cell(table, "main-type", "Mostly", HPA_CLIPPABLE | HPA_OPTIONAL, type);
    hpa_add_spread_cell(table, "types", cause->type ? cause->types : 0);
}

void hpa_add_cause_fields(hpa_table *table, const char *site, const hpa_site_cause *cause)
{
    hpa_add_cell(table, "site", NULL, HPA_JSON_ONLY, hpa_text_cell(site));
    hpa_add_cell(table, "file", NULL, HPA_JSON_ONLY, hpa_text_cell(cause->file));
    hpa_add_cell(table, "line", NULL, HPA_JSON_ONLY,
                 hpa_cell_if(cause->line, hpa_integer_cell(table->pool, cause->line)));
    hpa_add_cell(table, "module", NULL, HPA_JSON_ONLY, hpa_text_cell(cause->module));
    hpa_add_spread_cell(table, "lines", cause->lines);
    hpa_add_cell(table, "caller", NULL, HPA_JSON_ONLY, hpa_text_cell(cause->caller));
    hpa_add_spread_cell(table, "callers", cause->callers);
}
