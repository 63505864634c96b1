#include "views/sites.h"

enum { USUAL_ROWS = 50 };

static hpa_cell lifetime_cell(hpa_pool *pool, const hpa_profile *profile, hpa_usage usage,
                              uint64_t lifetime)
{
    double mean = hpa_ratio(lifetime, usage.total_blocks);
    return hpa_cell_if(usage.total_blocks, hpa_real_cell(pool, hpa_time_in_units(profile, mean),
                                                         hpa_time_text(pool, profile, mean)));
}

/* The summed lifetimes of each site's blocks. */
static uint64_t *lifetimes_by_site(hpa_pool *pool, const hpa_selection *selection)
{
    uint64_t *sums = HPA_NEW(pool, uint64_t, selection->symbols.count);
    HPA_EACH (row, selection->rows)
        sums[hpa_symbol_at(selection, row, 0)] += hpa_row_value(selection, row, HPA_LIFETIME);
    return sums;
}

static void add_row(hpa_table *table, const hpa_selection *selection, hpa_symbol_id symbol,
                    size_t folded, const hpa_classed *usage, hpa_metric order, double variance,
                    uint64_t lifetime)
{
    bool by_counts = hpa_metric_table[order].dimension == HPA_IN_BLOCKS;
    static const hpa_metric BYTES[] = {HPA_TOTAL_BYTES, HPA_END_BYTES};
    hpa_usage whole = hpa_selection_usage(selection);
    hpa_begin_row(table);
    for (size_t i = 0; i < HPA_COUNT(BYTES); i++) {
        hpa_metric metric = by_counts ? hpa_metric_table[BYTES[i]].blocks : BYTES[i];
        hpa_add_usage_cell(table, selection, usage->all, metric,
                           hpa_usage_title(selection->profile, BYTES[i]));
        if (metric == order)
            hpa_add_margin_cell(table, selection->profile, "margin", "Margin",
                                hpa_usage_value(usage->all, order), variance);
        hpa_add_usage_share(table, selection, usage->all, whole, metric);
        hpa_add_class_shares(table, selection, usage, whole, metric);
    }
    for (size_t i = 0; i < HPA_COUNT(BYTES); i++) {
        bool is_leading = BYTES[i] == hpa_leading_usage(selection->profile, false);
        hpa_add_usage_cell(table, selection, usage->all,
                           by_counts ? BYTES[i] : hpa_metric_table[BYTES[i]].blocks,
                           !is_leading ? NULL
                           : by_counts ? "Bytes"
                                       : "Blocks");
    }
    if (hpa_has(selection->profile, HPA_LIFETIME))
        hpa_add_cell(table, NULL, "Mean life", HPA_RIGHT | HPA_OPTIONAL,
                     lifetime_cell(table->pool, selection->profile, usage->all, lifetime));
    hpa_add_symbol_cells(table, selection, symbol, folded, "Function");
    hpa_frame place = hpa_symbol_place(&selection->symbols.items[symbol]);
    hpa_add_place_cells(table, &place);
    hpa_add_class_data(table, selection, usage);
    if (hpa_has(selection->profile, HPA_LIFETIME))
        hpa_add_cell(table, "mean-lifetime", NULL, 0,
                     lifetime_cell(table->pool, selection->profile, usage->all, lifetime));
}

hpa_document *hpa_sites_view(const hpa_input *input, const hpa_usage_options *options)
{
    const hpa_selection *selection = input->selection;
    hpa_require_sizes(input->pool, input->profile, "sites");
    hpa_metric order =
        hpa_usage_order(input, options, hpa_leading_usage(input->profile, false), "sites");
    bool by_counts = hpa_metric_table[order].dimension == HPA_IN_BLOCKS;
    const hpa_classed *direct = hpa_direct_allocations(selection->pool, selection);
    hpa_ranking ranking = {0};
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        hpa_usage usage = direct[id].all;
        if (usage.total_blocks || usage.total_bytes || usage.end_blocks || usage.end_bytes)
            HPA_PUSH(input->pool, ranking, (hpa_ranked){hpa_usage_value(usage, order), id});
    }
    HPA_SORT(ranking, hpa_by_rank);

    hpa_cutoff cutoff = hpa_cutoff_of(options->limits, 0, USUAL_ROWS);
    hpa_table *table = hpa_table_new(input->pool);
    hpa_measure measure = hpa_measure_metric(input->pool, selection, order);
    const double *variances = hpa_symbol_variances(&measure, false);
    hpa_classed rest = {0};
    double rest_variance = 0;
    const uint64_t *lifetimes = lifetimes_by_site(input->pool, selection);
    uint64_t rest_lifetime = 0;
    add_row(table, selection, HPA_SYMBOL_ROOT, 1, &rest, order, 0, 0);
    hpa_drop_rows(table);
    HPA_EACH (site, ranking) {
        double variance = variances ? variances[site->id] : 0;
        if (hpa_makes_the_cut(cutoff, table->row_count, site->value, selection->totals[order])) {
            add_row(table, selection, site->id, 0, &direct[site->id], order, variance,
                    lifetimes[site->id]);
            continue;
        }
        hpa_add_classed(&rest, &direct[site->id]);
        rest_variance += variance;
        rest_lifetime += lifetimes[site->id];
    }
    if (table->row_count < ranking.count)
        add_row(table, selection, HPA_SYMBOL_ROOT, ranking.count - table->row_count, &rest, order,
                rest_variance, rest_lifetime);

    hpa_document *document =
        hpa_start_named(input, "direct allocations", hpa_usage_text(selection));
    hpa_add_field(document->fields, "metric", hpa_text_cell(hpa_metric_table[order].name));
    hpa_add_usage_fields(document, selection);
    hpa_add_class_fields(document, input->profile);
    hpa_add_table(document, table);
    hpa_add_class_legend(document, selection, by_counts ? "all blocks" : "all bytes");
    document->data = table;
    document->data_key = "sites";
    return document;
}
