#include "writers/figures.h"

/* Spacetime is counted in steps of any size. Rounding the running sum keeps the total. */
static void make_whole(hpa_writer *writer, hpa_measure *measure)
{
    double scale = measure->scale;
    int exponent = 0;
    for (; (double)measure->total * scale >= 0x1p62; exponent += 3)
        scale /= 1000;
    uint64_t steps = 0;
    measure->total = 0;
    for (size_t row = 0; row < measure->selection->rows.count; row++) {
        steps += measure->values[row];
        measure->values[row] = (uint64_t)((double)steps * scale + 0.5) - measure->total;
        measure->total += measure->values[row];
    }
    measure->scale = 1;
    if (exponent)
        hpa_remark(writer, "spacetime is divided by 10^%d, to fit 64 bits", exponent);
}

hpa_measure hpa_chosen_figures(hpa_writer *writer)
{
    hpa_measure measure =
        hpa_measure_chosen(writer->pool, hpa_writer_selection(writer), writer->choice);
    if (measure.metric == HPA_SPACETIME)
        make_whole(writer, &measure);
    else if (measure.metric != HPA_NO_METRIC)
        writer->kept |= HPA_BIT(measure.metric);
    return measure;
}

hpa_figures hpa_all_figures(hpa_writer *writer)
{
    /* The first four are in the order of Go's heap profiles. */
    static const hpa_metric ORDER[] = {
        HPA_TOTAL_BLOCKS,     HPA_TOTAL_BYTES,  HPA_END_BLOCKS, HPA_END_BYTES,  HPA_PEAK_BLOCKS,
        HPA_PEAK_BYTES,       HPA_LAST_BYTES,   HPA_LIFETIME,   HPA_READ_BYTES, HPA_WRITE_BYTES,
        HPA_TEMPORARY_BLOCKS, HPA_FREED_BLOCKS, HPA_FREED_BYTES};
    hpa_measure chosen = hpa_chosen_figures(writer);
    hpa_figures figures = {0};
    for (const hpa_metric *metric = ORDER; metric < ORDER + HPA_COUNT(ORDER); metric++) {
        if (!hpa_has(writer->profile, *metric))
            continue;
        writer->kept |= HPA_BIT(*metric);
        if (*metric == chosen.metric)
            figures.chosen = figures.all.count;
        HPA_PUSH(writer->pool, figures.all,
                 *metric == chosen.metric
                     ? chosen
                     : hpa_measure_metric(chosen.selection->pool, chosen.selection, *metric));
    }
    HPA_EACH_COLUMN (metric, writer->profile) {
        if (metric < HPA_METRICS || metric == chosen.metric
            || !hpa_metric_of(writer->profile, metric)->adds_up)
            continue;
        writer->kept |= HPA_BIT(metric);
        HPA_PUSH(writer->pool, figures.all,
                 hpa_measure_metric(chosen.selection->pool, chosen.selection, metric));
    }
    if (chosen.metric >= HPA_STORED_METRICS) {
        figures.chosen = figures.all.count;
        HPA_PUSH(writer->pool, figures.all, chosen);
    }
    return figures;
}

bool hpa_has_figures(const hpa_figures *figures, size_t row)
{
    HPA_EACH (measure, figures->all)
        if (measure->values[row])
            return true;
    return false;
}

static void add_moment(hpa_writer *writer, hpa_profile *sketch, hpa_metric metric, hpa_fact time)
{
    hpa_share_writer shares = {0};
    for (hpa_stack_id record = 0; record < sketch->records.count; record++)
        if (sketch->columns[metric][record])
            hpa_write_share(writer->pool, &shares, record, sketch->columns[metric][record]);
    hpa_snapshot snapshot = {.number = sketch->snapshots.count,
                             .time = sketch->snapshots.count,
                             .heap = sketch->totals[metric],
                             .detailed = true,
                             .marked_peak = metric == HPA_PEAK_BYTES,
                             .shares = hpa_buffer_text(&shares.packed)};
    if (sketch->properties[HPA_PROPERTY_TIME_UNIT])
        snapshot.time = HPA_MAX(sketch->facts[time], HPA_LAST(sketch->snapshots).time);
    HPA_PUSH(writer->pool, sketch->snapshots, snapshot);
}

void hpa_sketch_timeline(hpa_writer *writer)
{
    if (writer->profile->snapshots.count)
        return;
    if (!hpa_has(writer->profile, HPA_PEAK_BYTES))
        hpa_refuse(writer, "the format shows memory over time, and this profile has neither a "
                           "timeline nor a peak");
    hpa_profile *sketch = HPA_NEW(writer->pool, hpa_profile, 1);
    *sketch = *writer->profile;
    sketch->snapshots = (hpa_snapshots){0};
    if (!hpa_knows(sketch, HPA_FACT_PEAK_TIME) || !hpa_knows(sketch, HPA_FACT_END_TIME)) {
        sketch->properties[HPA_PROPERTY_TIME_UNIT] = NULL;
        sketch->facts[HPA_FACT_TICKS_PER_UNIT] = 1;
    }
    HPA_PUSH(writer->pool, sketch->snapshots, (hpa_snapshot){.detailed = true, .shares = {"", 0}});
    add_moment(writer, sketch, HPA_PEAK_BYTES, HPA_FACT_PEAK_TIME);
    hpa_metric last = hpa_has(sketch, HPA_END_BYTES) ? HPA_END_BYTES : HPA_LAST_BYTES;
    if (hpa_has(sketch, last))
        add_moment(writer, sketch, last, HPA_FACT_END_TIME);
    hpa_remark(writer, "the snapshots are an empty start%s",
               hpa_has(sketch, last) ? ", the peak and the end" : " and the peak");
    writer->profile = sketch;
}

void hpa_keep_timeline(hpa_writer *writer, const hpa_snapshots *written)
{
    const hpa_profile *profile = writer->profile;
    const hpa_snapshot *last = &HPA_LAST(*written);
    writer->kept_parts |= HPA_PART_TIMELINE;
    /* Snapshots may be left out, and filtered stacks may be largest away from the heap's peak. */
    if (hpa_largest_snapshot(written, false)->heap == profile->totals[HPA_PEAK_BYTES])
        writer->kept |= HPA_BIT(HPA_PEAK_BYTES);
    if (last->number != HPA_LAST(profile->snapshots).number)
        return;
    writer->kept |= HPA_BIT(HPA_LAST_BYTES);
    if (hpa_has(profile, HPA_END_BYTES) && last->heap == profile->totals[HPA_END_BYTES]) {
        writer->kept |= HPA_BIT(HPA_END_BYTES);
        hpa_remark(writer, "end-bytes is the last snapshot");
    }
}

hpa_merged_rows hpa_merge_rows(hpa_writer *writer, const uint32_t *key_of_frame)
{
    const hpa_selection *selection = hpa_writer_selection(writer);
    hpa_merged_rows merged = {.stack_of_row =
                                  HPA_NEW(writer->pool, uint32_t, selection->rows.count)};
    hpa_ids keys = {0};
    HPA_EACH (row, selection->rows) {
        HPA_RESERVE(writer->pool, keys, row->depth);
        for (uint32_t level = 0; level < row->depth; level++)
            keys.items[level] = key_of_frame[row->frames[level]];
        merged.stack_of_row[row - selection->rows.items] =
            hpa_intern(writer->pool, &merged.stacks, HPA_BYTES_OF(keys.items, row->depth));
    }
    return merged;
}

uint64_t *hpa_merged_values(hpa_pool *pool, const hpa_merged_rows *merged,
                            const hpa_measure *measure)
{
    size_t count = merged->stacks.keys.count;
    uint64_t *values =
        memset(hpa_resize(pool, NULL, count, sizeof *values), 0, count * sizeof *values);
    for (size_t row = 0; row < measure->selection->rows.count; row++)
        values[merged->stack_of_row[row]] += measure->values[row];
    return values;
}
