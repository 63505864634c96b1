#include "measure/usage.h"

#include "model/column.h"
#include "model/in_use.h"

hpa_usage hpa_row_usage(const hpa_selection *selection, const hpa_row *row)
{
    return (hpa_usage){hpa_row_value(selection, row, HPA_TOTAL_BYTES),
                       hpa_row_value(selection, row, HPA_TOTAL_BLOCKS),
                       hpa_row_value(selection, row, HPA_END_BYTES),
                       hpa_row_value(selection, row, HPA_END_BLOCKS)};
}

hpa_usage hpa_selection_usage(const hpa_selection *selection)
{
    return (hpa_usage){selection->totals[HPA_TOTAL_BYTES], selection->totals[HPA_TOTAL_BLOCKS],
                       selection->totals[HPA_END_BYTES], selection->totals[HPA_END_BLOCKS]};
}

uint64_t hpa_usage_value(hpa_usage usage, hpa_metric metric)
{
    if (metric == HPA_TOTAL_BYTES || metric == HPA_TOTAL_BLOCKS)
        return metric == HPA_TOTAL_BYTES ? usage.total_bytes : usage.total_blocks;
    return metric == HPA_END_BYTES ? usage.end_bytes : usage.end_blocks;
}

hpa_metric hpa_leading_usage(const hpa_profile *profile, bool by_counts)
{
    hpa_metric bytes = hpa_has(profile, HPA_TOTAL_BYTES) && !hpa_is_dump(profile) ? HPA_TOTAL_BYTES
                                                                                  : HPA_END_BYTES;
    if (!by_counts)
        return bytes;
    /* A profile may count only one of the two kinds of block. */
    hpa_metric blocks = hpa_metric_table[bytes].blocks;
    return hpa_has(profile, blocks)   ? blocks
           : blocks == HPA_END_BLOCKS ? HPA_TOTAL_BLOCKS
                                      : HPA_END_BLOCKS;
}

void hpa_require_sizes(hpa_pool *pool, const hpa_profile *profile, const char *command)
{
    if (!hpa_has_sizes(profile))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile does not record block sizes; record with `hpanalyze run`, "
                 "heaptrack, mpatrol or "
                 "DHAT to use `%s`",
                 profile->properties[HPA_PROPERTY_PROFILER], command);
}

static hpa_usage unsuppressed(const hpa_row *row, hpa_usage usage)
{
    if (row->is_suppressed)
        usage.end_bytes = usage.end_blocks = 0;
    return usage;
}

typedef struct {
    hpa_pool *pool;
    hpa_size_rows rows;
    hpa_map row_of_size;
} bin_builder;

static void add_to_bin(bin_builder *self, uint64_t size, hpa_usage usage)
{
    if (!usage.total_blocks && !usage.total_bytes && !usage.end_blocks && !usage.end_bytes)
        return;
    uint32_t id = hpa_map_put(self->pool, &self->row_of_size, size, (uint32_t)self->rows.count);
    if (id == self->rows.count)
        HPA_PUSH(self->pool, self->rows, (hpa_size_row){size, size, {0}, HPA_NONE});
    hpa_add_usage(self->pool, &self->rows.items[id].usage, usage);
}

hpa_bins hpa_bins_of(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    bin_builder self = {.pool = pool};
    /* The profile's own bins have no stacks, so nothing can be taken out of them. */
    if (profile->bins.count && !selection->is_filtered && !selection->suppressed_blocks) {
        HPA_EACH (bin, profile->bins)
            HPA_PUSH(pool, self.rows, *bin);
        return (hpa_bins){self.rows, false};
    }
    const hpa_size_row *part = profile->sizes.items;
    size_t parts_left = profile->sizes.count;
    HPA_EACH (row, selection->rows) {
        bool has_parts = false;
        for (; parts_left && part->record <= row->record; part++, parts_left--) {
            if (part->record != row->record)
                continue;
            add_to_bin(&self, part->min == part->max ? part->min : hpa_mean_size(part->usage),
                       unsuppressed(row, part->usage));
            has_parts = true;
        }
        if (has_parts)
            continue;
        hpa_usage usage = hpa_row_usage(selection, row);
        add_to_bin(&self, hpa_mean_size(usage), usage);
    }
    hpa_combine_sizes(pool, &self.rows);
    return (hpa_bins){self.rows, !hpa_knows(profile, HPA_FACT_EXACT_SIZES)};
}

/* 100 becomes 65 to 128. The bin ends below `open_from`. */
static void widen_to_power(hpa_size_row *bin, uint64_t open_from)
{
    if (bin->min <= 1)
        return;
    uint64_t half = 1ULL << (63 - __builtin_clzll(bin->min - 1));
    bin->min = half + 1;
    bin->max = HPA_MIN(half - 1 + half, open_from - 2) + 1;
}

void hpa_widen_bins(hpa_pool *pool, hpa_bins *bins, bool to_powers, uint64_t open_from)
{
    if (bins->rows.count && HPA_LAST(bins->rows).max == HPA_OPEN_ENDED)
        open_from = HPA_MIN(open_from, HPA_LAST(bins->rows).min);
    HPA_EACH (bin, bins->rows) {
        if (bin->min >= open_from) {
            bin->min = open_from;
            bin->max = HPA_OPEN_ENDED;
        } else if (to_powers) {
            widen_to_power(bin, open_from);
        }
    }
    hpa_combine_sizes(pool, &bins->rows);
}

void hpa_group_bins(hpa_pool *pool, hpa_bins *bins, uint64_t open_from)
{
    enum { COMMON_PERCENT = 10 };
    hpa_usage all = {0};
    HPA_EACH (bin, bins->rows)
        hpa_add_usage(pool, &all, bin->usage);
    hpa_numbers common = {0};
    HPA_EACH (bin, bins->rows)
        if (bin->min == bin->max
            && (all.total_blocks
                    ? hpa_reaches(bin->usage.total_blocks, all.total_blocks, COMMON_PERCENT)
                    : hpa_reaches(bin->usage.end_blocks, all.end_blocks, COMMON_PERCENT)))
            HPA_PUSH(pool, common, bin->min);
    hpa_widen_bins(pool, bins, false, open_from);
    open_from = bins->rows.count && HPA_LAST(bins->rows).max == HPA_OPEN_ENDED
                    ? HPA_LAST(bins->rows).min
                    : HPA_OPEN_ENDED;
    HPA_EACH (bin, bins->rows) {
        uint64_t size = bin->min;
        if (size >= open_from)
            continue;
        widen_to_power(bin, open_from);
        HPA_EACH (cut, common) {
            if (*cut <= size)
                bin->min = HPA_MAX(bin->min, *cut + (*cut < size));
            if (*cut >= size)
                bin->max = HPA_MIN(bin->max, *cut - (*cut > size));
        }
    }
    hpa_combine_sizes(pool, &bins->rows);
}

hpa_classed hpa_row_classes(const hpa_selection *selection, const hpa_row *row)
{
    hpa_usage all = hpa_row_usage(selection, row), classes[HPA_SIZE_CLASSES] = {0};
    if (row->record == HPA_NONE)
        classes[hpa_size_class(selection->profile, hpa_mean_size(all))] = all;
    else
        hpa_add_to_classes(selection->pool, selection->profile, row->record, classes);
    hpa_classed result = {.all = hpa_volume_of(all)};
    for (int c = 0; c < HPA_SIZE_CLASSES; c++)
        result.classes[c] = hpa_volume_of(unsuppressed(row, classes[c]));
    return result;
}

/* These sums cannot overflow, since a profile's totals were checked when it was read. */
static void add_volume(hpa_volume *sum, const hpa_volume *more)
{
    sum->total_bytes += more->total_bytes;
    sum->total_blocks += more->total_blocks;
    sum->end_bytes += more->end_bytes;
    sum->end_blocks += more->end_blocks;
}

void hpa_add_classed(hpa_classed *sum, const hpa_classed *more)
{
    add_volume(&sum->all, &more->all);
    for (int c = 0; c < HPA_SIZE_CLASSES; c++)
        add_volume(&sum->classes[c], &more->classes[c]);
}

bool hpa_is_usage(hpa_measure_choice choice)
{
    return choice.kind == HPA_BY_METRIC
           && (!choice.metric
               || (HPA_USAGE_METRICS & HPA_BIT(hpa_find_metric(hpa_text_of(choice.metric)))));
}

hpa_metric hpa_usage_metric(hpa_pool *pool, const hpa_profile *profile,
                            const hpa_measure_choice *choice, hpa_metric usual, const char *command)
{
    hpa_metric metric =
        choice->metric ? hpa_column_named(pool, profile, hpa_text_of(choice->metric)) : usual;
    if (!hpa_is_usage(*choice))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "`%s` shows what was allocated and what is still live; it takes no snapshot, and "
                 "of the metrics only %s",
                 command, hpa_metric_names(pool, HPA_USAGE_METRICS));
    return metric;
}
