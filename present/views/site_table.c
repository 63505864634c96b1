#include "views/site_table.h"

#include "views/cause_cells.h"

enum { USUAL_SITES = 10 };
static const double USUAL_THRESHOLD = 0.5;

void hpa_add_site_cells(hpa_table *table, const hpa_selection *selection, const hpa_site *site,
                        size_t folded)
{
    hpa_add_symbol_cells(table, selection, site->symbol, folded, "Site");
    hpa_add_line_cells(table, &site->cause);
    if (selection->symbols.items[site->symbol].kind != HPA_SYMBOL_CODE)
        HPA_LAST(table->cells).tone = HPA_FAINT;
    hpa_add_cell(table, "through", "Through", HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_text_cell(site->cause.through));
    hpa_add_caller_cells(table, &site->cause, "Called from");
}

static void add_site_row(hpa_table *table, const hpa_measure *measure, const hpa_site *site,
                         size_t folded, double variance)
{
    const hpa_selection *selection = measure->selection;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_share_cell(table->pool, site->value, measure->total));
    hpa_add_cell(table, "value", hpa_measure_title(measure), HPA_RIGHT,
                 hpa_rounded_cell(measure, site->value));
    hpa_add_margin_cell(table, selection->profile, "margin", "Margin", site->value, variance);
    hpa_add_cell(table, "blocks", "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(measure->blocks, hpa_integer_cell(table->pool, site->blocks)));
    hpa_add_site_cells(table, measure->selection, site, folded);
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

/* The program's own sites first; then what has no name, however small, so that all adds up. */
hpa_table *hpa_site_table(const hpa_input *input, const hpa_measure *measure,
                          const hpa_sites *sites, hpa_row_limits limits)
{
    hpa_cutoff cutoff = hpa_cutoff_of(hpa_never_complete(limits), USUAL_THRESHOLD, USUAL_SITES);
    hpa_sites shown = {0};
    hpa_site rest = {0};
    size_t folded = 0, named = 0;
    const double *variances = hpa_symbol_variances(measure, false);
    double rest_variance = 0;
    for (int wants_code = 1; wants_code >= 0; wants_code--) {
        HPA_EACH (site, *sites) {
            if ((input->selection->symbols.items[site->symbol].kind == HPA_SYMBOL_CODE)
                != wants_code)
                continue;
            if (!wants_code || hpa_makes_the_cut(cutoff, named, site->value, measure->total)
                || (!named && !limits.threshold.is_given)) {
                HPA_PUSH(input->pool, shown, *site);
                named += (size_t)wants_code;
                continue;
            }
            rest.value += site->value;
            rest.blocks += site->blocks;
            rest_variance += variances ? variances[site->symbol] : 0;
            folded++;
        }
    }
    hpa_describe_sites(measure, shown.items, shown.count);
    hpa_table *table = hpa_table_new(input->pool);
    add_site_row(table, measure, &rest, 1, 0);
    hpa_drop_rows(table);
    for (size_t i = 0; i <= shown.count; i++) {
        if (i == named && folded)
            add_site_row(table, measure, &rest, folded, rest_variance);
        if (i < shown.count)
            add_site_row(table, measure, &shown.items[i], 0,
                         variances ? variances[shown.items[i].symbol] : 0);
    }
    hpa_shorten_lone_names(table, input->selection);
    return table;
}
