#include "measure/selection_peak.h"

const hpa_selection_peak *hpa_selection_peak_of(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    if ((!selection->is_filtered && !profile->coverage.filter) || !hpa_has(profile, HPA_PEAK_BYTES))
        return NULL;
    uint32_t *groups = hpa_resize(pool, NULL, profile->records.count + 1, sizeof *groups);
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        groups[record] = selection->row_of_record[record] == HPA_NONE ? HPA_NONE : 0;
    hpa_selection_peak *peak = HPA_NEW(pool, hpa_selection_peak, 1);
    peak->bounds = *hpa_own_peaks(pool, profile, groups, 1);
    hpa_release(groups);
    /* A remembered peak has no sites, so what is shown stays a bound. */
    peak->bounds.lower -= peak->bounds.unseen;
    if (peak->bounds.seen_in == HPA_SEEN_IN_SNAPSHOT || peak->bounds.seen_in == HPA_SEEN_IN_EVENTS
        || peak->bounds.seen_in == HPA_SEEN_IN_PROCESS)
        peak->heap = hpa_heap_at(pool, profile, &peak->bounds);
    return peak;
}

static void move_to(hpa_measure *measure, const hpa_snapshot *heap)
{
    hpa_pool *pool = measure->pool;
    const hpa_selection *selection = measure->selection;
    hpa_measure_release(measure);
    *measure = hpa_measure_snapshot(pool, selection, heap);
    measure->name = HPA_OWN_PEAK_NAME;
}

void hpa_move_to_own_peak(hpa_measure *measure, const hpa_own_peak *peak)
{
    if (!hpa_is_at_heaps_peak(peak))
        move_to(measure, hpa_heap_at(measure->pool, measure->selection->profile, peak));
}

hpa_measure hpa_measure_highest(hpa_pool *pool, const hpa_selection *selection,
                                const hpa_measure_choice *choice, const hpa_selection_peak *peak)
{
    hpa_measure measure = hpa_measure_chosen(pool, selection, choice);
    if (peak && peak->heap && !choice->metric && measure.metric == HPA_PEAK_BYTES)
        move_to(&measure, peak->heap);
    return measure;
}

hpa_snapshots hpa_series_with_peak(hpa_pool *pool, hpa_snapshots series,
                                   const hpa_selection_peak *peak)
{
    if (!peak || peak->bounds.seen_in != HPA_SEEN_IN_EVENTS)
        return series;
    hpa_snapshot point = *peak->heap;
    point.heap = peak->bounds.lower;
    hpa_snapshots all = {0};
    bool is_placed = false;
    HPA_EACH (snapshot, series) {
        if (!is_placed && snapshot->time >= point.time)
            HPA_PUSH(pool, all, point);
        is_placed = is_placed || snapshot->time >= point.time;
        HPA_PUSH(pool, all, *snapshot);
    }
    return all;
}
