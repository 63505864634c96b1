#include "views/bins.h"

#include "api/bins.h"
#include "model/sizes.h"
#include "views/change.h"

enum { MOST_EXACT_ROWS = 40 };

static const char *size_range(hpa_pool *pool, const hpa_bin_entry *bin)
{
    if (bin->max == HPA_OPEN_ENDED)
        return hpa_format(pool, "≥ %s", hpa_grouped(pool, bin->min));
    return bin->min == bin->max ? hpa_grouped(pool, bin->min)
                                : hpa_format(pool, "%s – %s", hpa_grouped(pool, bin->min),
                                             hpa_grouped(pool, bin->max));
}

/* What the column of changes compares with. */
typedef struct {
    bool compares;
    hpa_size_rows sizes;
    const char *why_not; /* NULL if that needs no explanation */
} old_sizes;

static old_sizes old_sizes_of(const hpa_input *input, const hpa_selection *baseline)
{
    if (!baseline || !hpa_has_sizes(baseline->profile)
        || hpa_why_not_comparable(input->pool, baseline->profile, input->profile,
                                  hpa_leading_usage(input->profile, true)))
        return (old_sizes){0};
    hpa_bins old = hpa_bins_of(input->pool, baseline);
    if (old.is_by_mean != hpa_bins_of(input->pool, input->selection).is_by_mean)
        return (old_sizes){.why_not =
                               "Sizes are not compared with the baseline, since one of the two "
                               "profiles has only the mean size of each stack's blocks."};
    return (old_sizes){.compares = true, .sizes = old.rows};
}

/* The baseline's blocks in each bin. Every old size has a bin. */
static const uint64_t *old_blocks_by_bin(const hpa_input *input, hpa_size_rows sizes,
                                         const hpa_bins_result *bins)
{
    hpa_metric metric = hpa_leading_usage(input->profile, true);
    uint64_t *blocks = HPA_NEW(input->pool, uint64_t, bins->entries.count);
    size_t next = 0;
    HPA_EACH (bin, bins->entries)
        for (; next < sizes.count && sizes.items[next].min <= bin->max; next++)
            blocks[bin - bins->entries.items] += hpa_usage_value(sizes.items[next].usage, metric);
    return blocks;
}

static hpa_cell change_cell(const hpa_selection *selection, uint64_t old, hpa_usage usage)
{
    hpa_measure unit = {.selection = selection, .dimension = HPA_IN_BLOCKS};
    uint64_t newer = hpa_usage_value(usage, hpa_leading_usage(selection->profile, true));
    return hpa_toned_change_cell(&unit, (double)old, (double)newer, old != newer);
}

/* `old` is what the baseline has in the bin, or NULL if the table has no column of changes. */
static void add_row(hpa_table *table, const hpa_selection *selection, const hpa_bin_entry *bin,
                    size_t folded, double bar, const uint64_t *old)
{
    bool is_dump = hpa_is_dump(selection->profile);
    const struct {
        hpa_metric metric;
        const char *title;
    } COLUMNS[] = {{HPA_TOTAL_BLOCKS, "Blocks"},
                   {HPA_TOTAL_BYTES, "Bytes"},
                   {HPA_END_BLOCKS, is_dump ? "Blocks in use" : "Unfreed blocks"},
                   {HPA_END_BYTES, is_dump ? "Bytes in use" : "Unfreed bytes"}};
    hpa_pool *pool = table->pool;
    hpa_begin_row(table);
    hpa_add_cell(table, "min", NULL, 0, hpa_cell_if(!folded, hpa_integer_cell(pool, bin->min)));
    hpa_add_cell(
        table, "max", NULL, 0,
        hpa_cell_if(!folded && bin->max != HPA_OPEN_ENDED, hpa_integer_cell(pool, bin->max)));
    hpa_add_cell(table, NULL, "Size", HPA_RIGHT,
                 folded ? hpa_remainder_cell(pool, folded, "size")
                        : hpa_figure_cell((double)bin->min, size_range(pool, bin)));
    hpa_set_long_title(table, "Size (B)");
    for (size_t i = 0; i < HPA_COUNT(COLUMNS); i++) {
        hpa_add_usage_cell(table, selection, hpa_usage_of(bin->volume), COLUMNS[i].metric,
                           COLUMNS[i].title);
        hpa_add_usage_share(table, selection, hpa_usage_of(bin->volume),
                            hpa_selection_usage(selection), COLUMNS[i].metric);
    }
    if (old)
        hpa_add_cell(table, NULL, "Change", HPA_RIGHT,
                     change_cell(selection, *old, hpa_usage_of(bin->volume)));
    hpa_add_cell(table, NULL, "", HPA_CLIPPABLE, hpa_bar_cell(bar));
    hpa_add_cell(table, "kind", NULL, 0, hpa_text_cell(folded ? "remainder" : NULL));
    hpa_add_cell(table, "count", NULL, 0, hpa_cell_if(folded, hpa_integer_cell(pool, folded)));
}

hpa_document *hpa_bins_view(const hpa_input *input, const hpa_bins_options *options)
{
    const hpa_selection *selection = input->selection;
    hpa_require_sizes(input->pool, input->profile, "bins");
    hpa_metric order =
        hpa_usage_order(input, &options->usage, hpa_leading_usage(input->profile, true), "bins");
    hpa_cutoff cutoff = hpa_cutoff_of(options->usage.limits, 0, 0);
    bool may_group = options->binning == HPA_BINS_FITTING && !input->profile->bins.count
                     && hpa_wants_screenful(options->usage.limits);
    old_sizes old = old_sizes_of(input, options->baseline);
    const hpa_bins_result *bins = hpa_list_bins(
        input->pool, selection,
        (hpa_bin_widths){.is_by_powers = options->binning == HPA_BINS_POWERS,
                         .further = old.sizes,
                         .most_exact = may_group ? MOST_EXACT_ROWS : 0,
                         .open_from = options->open_bin.is_given ? (uint64_t)options->open_bin.value
                                                                 : HPA_OPEN_ENDED});

    hpa_ranking ranking = {0};
    HPA_EACH (bin, bins->entries)
        HPA_PUSH(input->pool, ranking,
                 (hpa_ranked){hpa_usage_value(hpa_usage_of(bin->volume), order),
                              (uint32_t)ranking.count});
    HPA_SORT(ranking, hpa_by_rank);
    uint64_t longest_bar = ranking.count ? ranking.items[0].value : 0;
    bool *is_shown = HPA_NEW(input->pool, bool, ranking.count);
    for (size_t rank = 0; rank < ranking.count; rank++)
        is_shown[ranking.items[rank].id] =
            hpa_makes_the_cut(cutoff, rank, ranking.items[rank].value, selection->totals[order]);

    hpa_table *table = hpa_table_new(input->pool);
    const uint64_t *old_blocks = old_blocks_by_bin(input, old.sizes, bins);
    uint64_t old_left_out = 0;
    hpa_usage left_out = {0};
    for (size_t i = 0; i < bins->entries.count; i++) {
        const hpa_bin_entry *bin = hpa_bins_at(bins, i);
        if (is_shown[i]) {
            add_row(table, selection, bin, 0,
                    hpa_ratio(hpa_usage_value(hpa_usage_of(bin->volume), order), longest_bar),
                    old.compares ? &old_blocks[i] : NULL);
        } else {
            hpa_add_usage(input->pool, &left_out, hpa_usage_of(bin->volume));
            old_left_out += old_blocks[i];
        }
    }
    if (table->row_count < bins->entries.count || !bins->entries.count)
        add_row(table, selection, &(hpa_bin_entry){.volume = hpa_volume_of(left_out)},
                bins->entries.count - table->row_count, 0, old.compares ? &old_left_out : NULL);
    if (!bins->entries.count)
        hpa_drop_rows(table);

    hpa_document *document =
        hpa_start_named(input, "blocks of each size", hpa_usage_text(selection));
    hpa_add_usage_fields(document, selection);
    hpa_add_field(document->fields, "sizes", hpa_text_cell(bins->is_by_mean ? "mean" : "exact"));
    if (bins->is_by_mean)
        hpa_add_paragraph(document, HPA_PLAIN,
                          "Only the mean size of each stack's blocks is known, and they all count "
                          "at that size. heaptrack records exact sizes.");
    hpa_add_table(document, table);
    if (table->row_count)
        hpa_add_paragraph(document, HPA_FAINT, "Bars show %s.%s", hpa_metric_table[order].name,
                          bins->is_grouped ? hpa_format(
                              input->pool,
                              " Rare sizes are grouped by powers of two; %s exact lists each.",
                              hpa_option_name(input->pool, "sizes"))
                                           : "");
    if (old.why_not)
        hpa_add_paragraph(document, HPA_FAINT, "%s", old.why_not);
    document->data = table;
    document->data_key = "bins";
    return document;
}
