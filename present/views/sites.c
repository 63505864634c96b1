#include "views/sites.h"

#include "api/sizes.h"

enum { USUAL_ROWS = 50 };

static hpa_cell lifetime_cell(hpa_pool *pool, const hpa_profile *profile, hpa_usage usage,
                              uint64_t lifetime)
{
    double mean = hpa_ratio(lifetime, usage.total_blocks);
    return hpa_cell_if(usage.total_blocks, hpa_real_cell(pool, hpa_time_in_units(profile, mean),
                                                         hpa_time_text(pool, profile, mean)));
}

static void add_row(hpa_table *table, const hpa_selection *selection, const hpa_size_entry *site,
                    hpa_metric order)
{
    const hpa_classed *usage = &site->volume;
    hpa_symbol_id symbol = site->function ? site->function->id : HPA_SYMBOL_ROOT;
    bool by_counts = hpa_metric_table[order].dimension == HPA_IN_BLOCKS;
    static const hpa_metric BYTES[] = {HPA_TOTAL_BYTES, HPA_END_BYTES};
    hpa_usage whole = hpa_selection_usage(selection);
    hpa_begin_row(table);
    for (size_t i = 0; i < HPA_COUNT(BYTES); i++) {
        hpa_metric metric = by_counts ? hpa_metric_table[BYTES[i]].blocks : BYTES[i];
        hpa_add_usage_cell(table, selection, hpa_usage_of(usage->all), metric,
                           hpa_usage_title(selection->profile, BYTES[i]));
        if (metric == order)
            hpa_add_plus_minus_cell(table, selection->profile, "margin", "Margin",
                                    hpa_usage_value(hpa_usage_of(usage->all), order), site->margin);
        hpa_add_usage_share(table, selection, hpa_usage_of(usage->all), whole, metric);
        hpa_add_class_shares(table, selection, usage, whole, metric);
    }
    for (size_t i = 0; i < HPA_COUNT(BYTES); i++) {
        bool is_leading = BYTES[i] == hpa_leading_usage(selection->profile, false);
        hpa_add_usage_cell(table, selection, hpa_usage_of(usage->all),
                           by_counts ? BYTES[i] : hpa_metric_table[BYTES[i]].blocks,
                           !is_leading ? NULL
                           : by_counts ? "Bytes"
                                       : "Blocks");
    }
    if (hpa_has(selection->profile, HPA_LIFETIME))
        hpa_add_cell(table, NULL, "Mean life", HPA_RIGHT | HPA_OPTIONAL,
                     lifetime_cell(table->pool, selection->profile, hpa_usage_of(usage->all),
                                   site->lifetime));
    hpa_add_symbol_cells(table, selection, symbol, site->count, "Function");
    hpa_frame place = hpa_symbol_place(&selection->symbols.items[symbol]);
    hpa_add_place_cells(table, &place);
    hpa_add_class_data(table, selection, usage);
    if (hpa_has(selection->profile, HPA_LIFETIME))
        hpa_add_cell(table, "mean-lifetime", NULL, 0,
                     lifetime_cell(table->pool, selection->profile, hpa_usage_of(usage->all),
                                   site->lifetime));
}

hpa_document *hpa_sites_view(const hpa_input *input, const hpa_usage_options *options)
{
    const hpa_selection *selection = input->selection;
    hpa_require_sizes(input->pool, input->profile, "sites");
    hpa_metric order =
        hpa_usage_order(input, options, hpa_leading_usage(input->profile, false), "sites");
    bool by_counts = hpa_metric_table[order].dimension == HPA_IN_BLOCKS;
    const hpa_sizes_result *sizes = hpa_list_sizes(input->pool, selection, order,
                                                   hpa_cutoff_of(options->limits, 0, USUAL_ROWS));
    hpa_table *table = hpa_table_new(input->pool);
    const hpa_size_entry *site;
    for (size_t i = 0; (site = hpa_sizes_at(sizes, i)); i++)
        add_row(table, selection, site, order);
    if (!table->row_count) {
        add_row(table, selection, &(hpa_size_entry){.count = 1}, order);
        hpa_drop_rows(table);
    }

    hpa_document *document =
        hpa_start_named(input, "direct allocations", hpa_usage_text(selection));
    hpa_add_field(document->fields, "metric", hpa_text_cell(hpa_metric_table[order].name));
    hpa_add_usage_fields(document, selection);
    hpa_add_class_fields(document, input->profile);
    hpa_add_class_legend(document, selection, by_counts ? "all blocks" : "all bytes");
    hpa_add_table(document, table);
    document->data = table;
    document->data_key = "sites";
    return document;
}
