#include "views/usage_cells.h"

static const hpa_metric USAGE_METRICS[] = {HPA_TOTAL_BYTES, HPA_TOTAL_BLOCKS, HPA_END_BYTES,
                                           HPA_END_BLOCKS};
static const char *const CLASS_KEYS[] = {"total-bytes-by-class", "total-blocks-by-class",
                                         "end-bytes-by-class", "end-blocks-by-class"};
static const char *const CLASS_LETTERS[HPA_SIZE_CLASSES] = {"s", "m", "l", "x"};

/* "Unfreed (B)", "Allocated blocks": on a page no two columns have one title. */
static const char *long_title(hpa_pool *pool, const hpa_profile *profile, hpa_metric metric)
{
    const char *what = hpa_usage_title(profile, metric == HPA_END_BYTES || metric == HPA_END_BLOCKS
                                                    ? HPA_END_BYTES
                                                    : HPA_TOTAL_BYTES);
    hpa_dimension dimension = hpa_metric_table[metric].dimension;
    if (metric == HPA_END_BLOCKS && hpa_is_dump(profile))
        return hpa_metric_of(profile, metric)->title;
    return dimension == HPA_IN_BYTES && hpa_counts_bytes(profile)
               ? hpa_format(pool, "%s (B)", what)
               : hpa_format(pool, "%s %s", what, hpa_unit_name(pool, profile, dimension));
}

void hpa_add_usage_cell(hpa_table *table, const hpa_selection *selection, hpa_usage usage,
                        hpa_metric metric, const char *title)
{
    if (!hpa_has(selection->profile, metric))
        return;
    hpa_add_cell(table, hpa_metric_table[metric].name, title, HPA_RIGHT,
                 hpa_integer_cell(table->pool, hpa_usage_value(usage, metric)));
    if (table->row_count == 1)
        hpa_set_long_title(table, long_title(table->pool, selection->profile, metric));
}

void hpa_add_usage_share(hpa_table *table, const hpa_selection *selection, hpa_usage usage,
                         hpa_usage whole, hpa_metric metric)
{
    if (!hpa_has(selection->profile, metric))
        return;
    double share = hpa_ratio(hpa_usage_value(usage, metric), hpa_usage_value(whole, metric));
    hpa_add_cell(
        table, NULL, "%", HPA_RIGHT | HPA_OPTIONAL,
        hpa_toned(HPA_FAINT, hpa_figure_cell(share, hpa_format(table->pool, "%.2f", 100 * share))));
    bool is_dump = hpa_is_dump(selection->profile);
    hpa_set_long_title(table, metric == HPA_TOTAL_BYTES    ? "% of bytes"
                              : metric == HPA_TOTAL_BLOCKS ? "% of blocks"
                              : metric == HPA_END_BYTES
                                  ? (is_dump ? "% of bytes in use" : "% of unfreed")
                              : is_dump ? "% of blocks in use"
                                        : "% of unfreed blocks");
}

void hpa_add_class_shares(hpa_table *table, const hpa_selection *selection,
                          const hpa_classed *usage, hpa_usage whole, hpa_metric metric)
{
    for (int c = 0; c < HPA_SIZE_CLASSES && hpa_has(selection->profile, metric)
                    && hpa_has_sizes(selection->profile);
         c++) {
        double percent = 100
                         * hpa_ratio(hpa_usage_value(hpa_usage_of(usage->classes[c]), metric),
                                     hpa_usage_value(whole, metric));
        const char *text = percent == 0     ? ""
                           : percent <= 0.5 ? "."
                                            : hpa_format(table->pool, "%.0f", percent);
        hpa_add_cell(table, NULL, CLASS_LETTERS[c], HPA_RIGHT, hpa_figure_cell(percent, text));
        if (table->row_count == 1 && (metric == HPA_END_BYTES || metric == HPA_END_BLOCKS))
            hpa_set_long_title(table, hpa_format(table->pool, "%s, %s", CLASS_LETTERS[c],
                                                 hpa_live_word(selection->profile)));
    }
}

void hpa_add_class_data(hpa_table *table, const hpa_selection *selection, const hpa_classed *usage)
{
    for (size_t i = 0; i < HPA_COUNT(USAGE_METRICS) && hpa_has_sizes(selection->profile); i++) {
        uint64_t values[HPA_SIZE_CLASSES];
        if (!hpa_has(selection->profile, USAGE_METRICS[i]))
            continue;
        for (int c = 0; c < HPA_SIZE_CLASSES; c++) {
            values[c] = hpa_usage_value(hpa_usage_of(usage->classes[c]), USAGE_METRICS[i]);
            const char *key =
                table->next_column < table->columns.count
                    ? NULL
                    : hpa_format(table->pool, "%s-%s", hpa_metric_table[USAGE_METRICS[i]].name,
                                 CLASS_LETTERS[c]);
            hpa_add_cell(table, key, NULL, HPA_CSV_ONLY,
                         (hpa_cell){.kind = HPA_CELL_INTEGER, .integer = values[c]});
        }
        hpa_add_cell(table, CLASS_KEYS[i], NULL, HPA_JSON_ONLY,
                     hpa_list_cell(table->pool, values, HPA_SIZE_CLASSES));
    }
}

void hpa_add_usage_fields(hpa_document *document, const hpa_selection *selection)
{
    for (size_t i = 0; i < HPA_COUNT(USAGE_METRICS); i++)
        if (hpa_has(selection->profile, USAGE_METRICS[i]))
            hpa_add_field(document->fields, hpa_metric_table[USAGE_METRICS[i]].name,
                          hpa_integer_cell(document->pool, selection->totals[USAGE_METRICS[i]]));
}

static bool is_by_mean(const hpa_profile *profile)
{
    return !profile->sizes.count && profile->records.count;
}

void hpa_add_class_fields(hpa_document *document, const hpa_profile *profile)
{
    if (!hpa_has_sizes(profile))
        return;
    uint64_t bounds[] = {hpa_class_bound(profile, 0), hpa_class_bound(profile, 1),
                         hpa_class_bound(profile, 2)};
    hpa_add_field(document->fields, "class-bounds",
                  hpa_list_cell(document->pool, bounds, HPA_COUNT(bounds)));
    hpa_add_field(document->fields, "sizes", hpa_text_cell(is_by_mean(profile) ? "mean" : "exact"));
}

void hpa_add_class_legend(hpa_document *document, const hpa_selection *selection,
                          const char *shares_of)
{
    const hpa_profile *profile = selection->profile;
    if (!hpa_has_sizes(profile))
        return;
    hpa_add_paragraph(document, HPA_FAINT,
                      "s, m, l, x: the percentage of %s in blocks of up to %" PRIu64 ", %" PRIu64
                      " and %" PRIu64 " bytes, and larger; a dot is at most 0.5.%s",
                      shares_of, hpa_class_bound(profile, 0), hpa_class_bound(profile, 1),
                      hpa_class_bound(profile, 2),
                      is_by_mean(profile)
                          ? " Only the mean size of each stack is known, and decides its class."
                          : "");
}

const char *hpa_usage_title(const hpa_profile *profile, hpa_metric bytes)
{
    return bytes == HPA_TOTAL_BYTES ? "Allocated" : hpa_metric_of(profile, bytes)->title;
}

const char *hpa_usage_text(const hpa_selection *selection)
{
    hpa_buffer text = {0};
    for (size_t i = 0; i < HPA_COUNT(USAGE_METRICS); i += 2) {
        hpa_metric bytes = USAGE_METRICS[i], blocks = USAGE_METRICS[i + 1];
        if (!hpa_has(selection->profile, bytes))
            continue;
        hpa_append_item(selection->pool, &text, ", ",
                        hpa_exact_text(selection->pool, selection->profile, HPA_IN_BYTES,
                                       selection->totals[bytes]));
        if (hpa_has(selection->profile, blocks))
            hpa_append_item(selection->pool, &text, " in ",
                            hpa_exact_text(selection->pool, selection->profile, HPA_IN_BLOCKS,
                                           selection->totals[blocks]));
        hpa_append_item(selection->pool, &text, " ",
                        bytes == HPA_END_BYTES ? hpa_live_word(selection->profile) : "in all");
    }
    return hpa_buffer_string(selection->pool, &text);
}

hpa_measure_choice hpa_usage_choice(hpa_measure_choice choice)
{
    return hpa_is_usage(choice) ? choice : (hpa_measure_choice){0};
}

hpa_metric hpa_usage_order(const hpa_input *input, const hpa_usage_options *options,
                           hpa_metric usual, const char *command)
{
    hpa_metric metric =
        hpa_usage_metric(input->pool, input->profile, &options->choice, usual, command);
    if (options->by_counts && hpa_metric_table[metric].blocks != HPA_NO_METRIC)
        metric = hpa_metric_table[metric].blocks;
    hpa_require_metric(input->pool, input->profile, metric);
    return metric;
}
