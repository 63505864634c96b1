#include "transform/rebuild.h"

#include "model/timeline.h"

/* These are about the whole process, and say nothing of a part of its stacks. */
#define FACTS_OF_THE_WHOLE                                                                         \
    (HPA_BIT(HPA_FACT_HAS_OVERHEAD) | HPA_BIT(HPA_FACT_PEAK_RSS)                                   \
     | HPA_BIT(HPA_FACT_MOST_LIVE_BLOCKS) | HPA_BIT(HPA_FACT_RESERVED_BYTES)                       \
     | HPA_BIT(HPA_FACT_INTERNAL_BYTES))

bool hpa_selection_changes(const hpa_selection *selection)
{
    return selection->focus.count || selection->ignore.count || selection->hide.count
           || selection->alloc_fns.count || selection->suppressions.count || selection->depth
           || !selection->keep_allocators
           || (selection->by != HPA_BY_FUNCTION && selection->by != HPA_BY_ADDRESS);
}

static const char *adopted(hpa_profile *profile, const char *string)
{
    return hpa_profile_string(profile, hpa_text_of(string));
}

hpa_frame hpa_adopted_frame(hpa_profile *profile, hpa_frame frame)
{
    frame.function = adopted(profile, frame.function);
    frame.file = adopted(profile, frame.file);
    frame.module = adopted(profile, frame.module);
    frame.label = adopted(profile, frame.label);
    return frame;
}

/* Bins have no stacks, so they cannot follow a change of the totals. */
static bool keeps_bins(const hpa_view *view)
{
    return !view->is_filtered && !view->suppressed_bytes && !view->suppressed_blocks;
}

static void copy_description(hpa_profile *result, const hpa_view *view)
{
    const hpa_profile *source = view->profile;
    uint32_t dropped = (view->is_filtered ? FACTS_OF_THE_WHOLE : 0)
                       | (keeps_bins(view) ? 0 : HPA_BIT(HPA_FACT_OPEN_BIN));
    for (hpa_word word = 0; word < HPA_WORDS; word++)
        hpa_set_word(result, word, source->words[word]);
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
        if (hpa_knows(source, fact) && !(dropped & HPA_BIT(fact)))
            hpa_set_fact(result, fact, source->facts[fact]);
    if (view->selection.depth)
        hpa_set_fact(result, HPA_FACT_STACKS_MAY_BE_CUT, 1);
    HPA_EACH (warning, source->warnings)
        hpa_warn(result, warning->code, warning->message);
    HPA_EACH (pattern, source->suppressions)
        HPA_PUSH(result->pool, result->suppressions, adopted(result, *pattern));
}

/* Every reader groups by function or address itself. Under any other grouping, a frame is named
 * for its group, since some formats hold nothing but names. */
static hpa_frame_id copy_frame(hpa_profile *result, const hpa_view *view, hpa_frame_id id)
{
    const hpa_frame *frame = &view->frames.items[id];
    hpa_grouping by = view->selection.by;
    if (by == HPA_BY_FUNCTION || by == HPA_BY_ADDRESS || frame->kind != HPA_FRAME_CODE)
        return hpa_append_frame(result, hpa_adopted_frame(result, *frame));
    const hpa_symbol *symbol = &view->symbols.items[view->symbol_of_frame[id]];
    hpa_frame group = {.function = symbol->name, .file = symbol->file, .module = symbol->module};
    if (by == HPA_BY_LINE && frame->file) {
        group.function =
            hpa_format(view->pool, "%s at %s", symbol->name, hpa_frame_place(view->pool, frame));
        group.line = frame->line;
    }
    return hpa_intern_frame(result, hpa_adopted_frame(result, group));
}

static uint32_t known_metrics(const hpa_view *view)
{
    uint32_t sums = 0, maxima = 0;
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        sums |= hpa_view_knows(view, metric) ? HPA_BIT(metric) : 0;
        maxima |= hpa_metric_table[metric].adds_up ? 0 : HPA_BIT(metric);
    }
    if (!sums)
        hpa_fail(view->pool, HPA_UNSUPPORTED,
                 "this profile gives none of its memory to a stack, so there is nothing to filter");
    return sums | (maxima & view->profile->metrics);
}

static void copy_records(hpa_profile *result, const hpa_view *view)
{
    uint32_t *frame_plus_one = HPA_NEW(view->pool, uint32_t, view->frames.count);
    hpa_ids stack = {0};
    hpa_enable_metrics(result, known_metrics(view));
    HPA_EACH (row, view->rows) {
        if (row->record == HPA_NONE)
            continue;
        stack.count = 0;
        for (const hpa_frame_id *frame = row->frames; frame < row->frames + row->depth; frame++) {
            if (!frame_plus_one[*frame])
                frame_plus_one[*frame] = copy_frame(result, view, *frame) + 1;
            HPA_PUSH(view->pool, stack, frame_plus_one[*frame] - 1);
        }
        hpa_record record = hpa_record_of(&stack);
        record.type = adopted(result, view->profile->records.items[row->record].type);
        hpa_stack_id id = hpa_append_record(result, record);
        for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
            if (hpa_has(result, metric))
                result->columns[metric][id] = hpa_row_value(view, row, metric);
    }
    memcpy(result->totals, view->totals, sizeof result->totals);
}

static void copy_lists(hpa_profile *result, const hpa_view *view)
{
    const hpa_profile *source = view->profile;
    HPA_EACH (size, source->sizes) {
        hpa_size_row row = *size;
        row.record = view->row_of_record[size->record];
        if (row.record == HPA_NONE)
            continue;
        if (view->rows.items[row.record].is_suppressed)
            row.usage.end_bytes = row.usage.end_blocks = 0;
        if (row.usage.total_blocks || row.usage.total_bytes || row.usage.end_blocks)
            HPA_PUSH(result->pool, result->sizes, row);
    }
    if (keeps_bins(view))
        HPA_EACH (bin, source->bins)
            HPA_PUSH(result->pool, result->bins, *bin);
    HPA_EACH (run, source->accesses)
        if (view->row_of_record[run->record] != HPA_NONE)
            HPA_PUSH(result->pool, result->accesses,
                     (hpa_access_run){view->row_of_record[run->record], run->length, run->count});
}

/* Under a filter, only a snapshot with stacks says how much is left. */
static hpa_snapshots copy_snapshots(hpa_pool *pool, const hpa_view *view, hpa_snapshots snapshots)
{
    hpa_snapshots copies = {0};
    HPA_EACH (snapshot, snapshots) {
        if (view->is_filtered && !snapshot->detailed)
            continue;
        hpa_snapshot copy = *snapshot;
        hpa_share_writer kept = {0};
        uint64_t bytes = 0;
        for (hpa_share_reader shares = hpa_read_shares(snapshot); hpa_next_share(&shares);) {
            if (view->row_of_record[shares.record] == HPA_NONE)
                continue;
            hpa_write_share(pool, &kept, view->row_of_record[shares.record], shares.bytes);
            bytes += shares.bytes;
        }
        copy.shares = hpa_buffer_text(&kept.packed);
        if (view->is_filtered) {
            copy.heap = bytes;
            copy.extra = copy.stacks = 0;
        }
        HPA_PUSH(pool, copies, copy);
    }
    return copies;
}

hpa_profile *hpa_rebuild(hpa_pool *pool, const hpa_view *view)
{
    hpa_profile *result = hpa_profile_new(pool, &view->profile->limits);
    copy_description(result, view);
    copy_records(result, view);
    copy_lists(result, view);
    result->snapshots = copy_snapshots(result->pool, view, view->profile->snapshots);
    result->moments = copy_snapshots(result->pool, view, view->profile->moments);
    hpa_profile_finish(result);
    return result;
}
