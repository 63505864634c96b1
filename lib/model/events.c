#include "model/events.h"

bool hpa_tell_snapshot(const hpa_profile *profile, const hpa_snapshot *snapshot,
                       hpa_listener listener)
{
    hpa_event event = {.kind = HPA_SEEN_LIVE,
                       .time = hpa_time_in_units(profile, (double)snapshot->time),
                       .has_bytes = true,
                       .has_time = true};
    hpa_share_reader shares = hpa_read_shares(snapshot);
    while (hpa_next_share(&shares)) {
        event.stack = (hpa_stack_id)shares.record;
        event.bytes = shares.bytes;
        if (!listener.callback(profile, &event, listener.context))
            return false;
    }
    return true;
}

static bool tell_metric(const hpa_profile *profile, hpa_event_kind kind, hpa_metric bytes,
                        hpa_fact time, hpa_listener listener)
{
    hpa_metric blocks = hpa_metric_table[bytes].blocks;
    hpa_event event = {.kind = kind,
                       .has_bytes = hpa_has(profile, bytes),
                       .has_blocks = hpa_has(profile, blocks),
                       .has_time = kind == HPA_SEEN_LIVE && hpa_knows(profile, time)};
    if (event.has_time)
        event.time = hpa_time_in_units(profile, (double)profile->facts[time]);
    for (; event.stack < profile->records.count; event.stack++) {
        event.bytes = hpa_record_value(profile, event.stack, bytes);
        event.blocks = hpa_record_value(profile, event.stack, blocks);
        if ((event.bytes || event.blocks) && !listener.callback(profile, &event, listener.context))
            return false;
    }
    return true;
}

bool hpa_tell_profile(const hpa_profile *profile, hpa_listener listener)
{
    if (!tell_metric(profile, HPA_ALLOCATED, HPA_TOTAL_BYTES, HPA_FACT_END_TIME, listener))
        return false;
    HPA_EACH (snapshot, profile->snapshots)
        if (!hpa_tell_snapshot(profile, snapshot, listener))
            return false;
    return (profile->snapshots.count
            || tell_metric(profile, HPA_SEEN_LIVE, HPA_PEAK_BYTES, HPA_FACT_PEAK_TIME, listener))
           && tell_metric(profile, HPA_SEEN_LIVE, HPA_END_BYTES, HPA_FACT_END_TIME, listener);
}
