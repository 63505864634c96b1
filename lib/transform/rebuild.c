#include "transform/rebuild.h"

#include "model/column.h"
#include "model/copy.h"
#include "model/invariants.h"
#include "model/labels.h"
#include "model/mapping.h"
#include "model/timeline.h"
#include "transform/filter_text.h"
#include "transform/own_peak.h"
#include "transform/selected_surveys.h"

/* These are about the whole process, and say nothing of a part of its stacks. */
#define FACTS_OF_THE_WHOLE                                                                         \
    (HPA_BIT(HPA_FACT_HAS_OVERHEAD) | HPA_BIT(HPA_FACT_PEAK_RSS)                                   \
     | HPA_BIT(HPA_FACT_MOST_LIVE_BLOCKS) | HPA_BIT(HPA_FACT_RESERVED_BYTES)                       \
     | HPA_BIT(HPA_FACT_INTERNAL_BYTES) | HPA_BIT(HPA_FACT_SUPPRESSED_BYTES)                       \
     | HPA_BIT(HPA_FACT_SUPPRESSED_BLOCKS) | HPA_BIT(HPA_FACT_PEAK_RSS_OF_RUN))

static bool drops_frames(const hpa_select_options *options)
{
    return options->hide.count || options->alloc_fns.count || !options->keep_allocators
           || (options->by != HPA_BY_FUNCTION && options->by != HPA_BY_ADDRESS);
}

bool hpa_select_options_change(const hpa_select_options *options)
{
    return hpa_has_filters(options) || options->suppressions.count || options->depth
           || drops_frames(options);
}

/* Bins have no stacks, so they cannot follow a change of the totals. */
static bool keeps_bins(const hpa_selection *selection)
{
    return !selection->is_filtered && !selection->suppressed_bytes && !selection->suppressed_blocks;
}

/* Records what the filters left out, since a gate that judges the result cannot see it. */
static void note_filters(hpa_profile *result, const hpa_selection *selection)
{
    hpa_pool *scratch = hpa_pool_new(result->pool);
    const hpa_profile *original = selection->profile;
    hpa_coverage *coverage = &result->coverage;
    coverage->filter = hpa_profile_string(result, hpa_text_of(hpa_filter_text(scratch, selection)));
    coverage->lacks_frames |= drops_frames(&selection->options);
    if (selection->options.depth) {
        coverage->depth = selection->options.depth;
        coverage->whole_below = 0;
        coverage->evidence &= ~HPA_BIT(HPA_SHOWS_WHOLE_STACKS);
    }
    if (selection->is_filtered) {
        hpa_part part = hpa_part_of(scratch, selection, NULL);
        if (memchr(part.memberships, HPA_PERHAPS_MATCHED, original->records.count))
            coverage->dropped_incomplete = true;
        coverage->largest_peak = 0;
        coverage->has_filtered_peak = hpa_has(original, HPA_PEAK_BYTES);
        if (coverage->has_filtered_peak)
            coverage->filtered_peak = hpa_part_peak(scratch, &part, HPA_PERHAPS_IGNORED).upper;
    }
    hpa_pool_free(scratch);
}

static void copy_description(hpa_profile *result, const hpa_selection *selection)
{
    const hpa_profile *original = selection->profile;
    uint32_t dropped = (selection->is_filtered ? FACTS_OF_THE_WHOLE : 0)
                       | (keeps_bins(selection) ? 0 : HPA_BIT(HPA_FACT_OPEN_BIN));
    hpa_adopt_description(result, original, ~dropped);
    HPA_EACH (label, original->metadata)
        hpa_set_metadata(result, label->key, label->value);
    note_filters(result, selection);
    HPA_EACH (mapping, original->mappings)
        hpa_intern_mapping(result, *mapping);
    HPA_EACH (warning, original->warnings)
        hpa_warn(result, warning->code, warning->message);
    HPA_EACH (pattern, original->suppressions)
        HPA_PUSH(result->pool, result->suppressions,
                 hpa_profile_string(result, hpa_text_of(*pattern)));
}

/* Every reader groups by function or address itself. Under any other grouping, a frame is named
 * for its group, since some formats hold nothing but names. */
static hpa_frame_id copy_frame(hpa_profile *result, const void *context, hpa_frame_id id)
{
    const hpa_selection *selection = context;
    const hpa_frame *frame = &selection->frames.items[id];
    hpa_grouping by = selection->options.by;
    if (by == HPA_BY_FUNCTION || by == HPA_BY_ADDRESS || frame->kind != HPA_FRAME_CODE)
        return hpa_append_frame(result, hpa_adopted_frame(result, selection->profile, *frame));
    const hpa_symbol *symbol = &selection->symbols.items[selection->symbol_of_frame[id]];
    hpa_frame group = {.function = symbol->name, .file = symbol->file, .module = symbol->module};
    if (by == HPA_BY_LINE && frame->file) {
        group.function = hpa_format(selection->pool, "%s at %s", symbol->name,
                                    hpa_frame_place(selection->pool, frame));
        group.line = frame->line;
        group.language = frame->language;
    }
    return hpa_intern_frame(result, hpa_adopted_frame(result, selection->profile, group));
}

/* The result's column for each of the original's, or HPA_NO_METRIC. */
static void copy_headers(hpa_profile *result, const hpa_selection *selection, hpa_metric *targets)
{
    const hpa_profile *original = selection->profile;
    bool has_sums = false;
    HPA_EACH_COLUMN (metric, original) {
        bool is_known = hpa_selection_knows(selection, metric);
        has_sums = has_sums || is_known;
        targets[metric] = is_known || !hpa_metric_of(original, metric)->adds_up
                              ? hpa_adopt_column(result, original, metric)
                              : HPA_NO_METRIC;
        if (targets[metric] != HPA_NO_METRIC)
            result->totals[targets[metric]] = selection->totals[metric];
    }
    if (!has_sums)
        hpa_fail(selection->pool, HPA_UNSUPPORTED,
                 "this profile gives none of its memory to a stack, so there is nothing to filter");
}

static void copy_records(hpa_profile *result, const hpa_selection *selection)
{
    const hpa_profile *original = selection->profile;
    hpa_record_copier copier = {.pool = selection->pool,
                                .target = result,
                                .source = original,
                                .copy_frame = copy_frame,
                                .context = selection};
    hpa_metric targets[HPA_COLUMNS] = {0};
    copy_headers(result, selection, targets);
    HPA_EACH (row, selection->rows) {
        if (row->record == HPA_NONE)
            continue;
        hpa_record record = original->records.items[row->record];
        record.frames = row->frames;
        record.depth = row->depth;
        hpa_stack_id id = hpa_append_record(result, hpa_copied_record(&copier, record));
        HPA_EACH_COLUMN (metric, original)
            if (targets[metric] != HPA_NO_METRIC)
                result->columns[targets[metric]][id] = hpa_row_value(selection, row, metric);
    }
}

static void copy_lists(hpa_profile *result, const hpa_selection *selection)
{
    const hpa_profile *original = selection->profile;
    HPA_EACH (size, original->sizes) {
        hpa_size_row row = *size;
        row.record = selection->row_of_record[size->record];
        if (row.record == HPA_NONE)
            continue;
        if (selection->rows.items[row.record].is_suppressed)
            row.usage.end_bytes = row.usage.end_blocks = 0;
        if (row.usage.total_blocks || row.usage.total_bytes || row.usage.end_blocks)
            HPA_PUSH(result->pool, result->sizes, row);
    }
    if (keeps_bins(selection))
        HPA_EACH (bin, original->bins)
            HPA_PUSH(result->pool, result->bins, *bin);
    HPA_EACH (run, original->accesses)
        if (selection->row_of_record[run->record] != HPA_NONE)
            HPA_PUSH(
                result->pool, result->accesses,
                (hpa_access_run){selection->row_of_record[run->record], run->length, run->count});
}

/* Adds what the kept records allocated to `sum`. */
static hpa_text copy_allocations(hpa_pool *pool, const hpa_selection *selection, hpa_text rest,
                                 hpa_allocation *sum)
{
    hpa_share_writer kept = {0};
    for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);) {
        hpa_allocation copy = one;
        copy.record = selection->row_of_record[one.record];
        if (copy.record == HPA_NONE)
            continue;
        hpa_write_allocation(pool, &kept, copy);
        sum->bytes += one.bytes;
        sum->blocks += one.blocks;
    }
    return hpa_buffer_text(&kept.packed);
}

/* Under a filter, only a snapshot with stacks says how much is left. */
static hpa_snapshots copy_snapshots(hpa_pool *pool, const hpa_selection *selection,
                                    hpa_snapshots snapshots)
{
    hpa_snapshots copies = {0};
    hpa_allocation allocated = {0};
    HPA_EACH (snapshot, snapshots) {
        if (selection->is_filtered && !snapshot->detailed)
            continue;
        hpa_snapshot copy = *snapshot;
        hpa_share_writer kept = {0};
        uint64_t bytes = 0;
        for (hpa_share_reader shares = hpa_read_shares(snapshot); hpa_next_share(&shares);) {
            if (selection->row_of_record[shares.record] == HPA_NONE)
                continue;
            hpa_write_share(pool, &kept, selection->row_of_record[shares.record], shares.bytes);
            bytes += shares.bytes;
        }
        copy.shares = hpa_buffer_text(&kept.packed);
        copy.allocations = copy_allocations(pool, selection, snapshot->allocations, &allocated);
        if (selection->is_filtered) {
            copy.heap = bytes;
            copy.extra = copy.stacks = copy.rss = 0;
            copy.has_rss = false;
            copy.allocated_bytes = copy.has_allocated ? allocated.bytes : 0;
            copy.allocated_blocks = copy.has_allocated ? allocated.blocks : 0;
        }
        HPA_PUSH(pool, copies, copy);
    }
    return copies;
}

hpa_profile *hpa_rebuild(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_profile *result = hpa_profile_new(pool, &selection->profile->limits);
    copy_description(result, selection);
    copy_records(result, selection);
    copy_lists(result, selection);
    result->snapshots = copy_snapshots(result->pool, selection, selection->profile->snapshots);
    result->moments = copy_snapshots(result->pool, selection, selection->profile->moments);
    hpa_surveys surveys = hpa_selected_surveys(selection->pool, selection);
    HPA_EACH (survey, surveys)
        HPA_PUSH(result->pool, result->surveys, hpa_copied_survey(result->pool, survey));
    hpa_profile_finish(result);
    return result;
}
