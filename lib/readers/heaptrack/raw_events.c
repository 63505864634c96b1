#include "readers/heaptrack/raw_events.h"

#include "base/digits.h"

static inline bool take_number(hpa_text *text, uint64_t *number)
{
    return hpa_take(text, " ") && hpa_take_lower_hex(text, number);
}

static inline bool take_event(hpa_text *lines, hpa_raw_event *event)
{
    hpa_text rest = *lines;
    event->frees = hpa_take(&rest, "-");
    if (!event->frees
        && !(hpa_take(&rest, "+") && take_number(&rest, &event->size)
             && take_number(&rest, &event->trace)))
        return false;
    if (!take_number(&rest, &event->address) || !hpa_take(&rest, "\n"))
        return false;
    *lines = rest;
    return true;
}

void hpa_parse_raw_events(hpa_text lines, hpa_stretches *results)
{
    for (hpa_text other;;) {
        const char *start = lines.data;
        hpa_raw_run *run =
            hpa_reserve_stretch(results, sizeof *run + HPA_LONGEST_RAW_RUN * sizeof *run->events);
        size_t count = 0;
        while (count < HPA_LONGEST_RAW_RUN && take_event(&lines, &run->events[count]))
            count++;
        if (count)
            hpa_keep_stretch(results, hpa_between(start, lines.data), count,
                             sizeof *run + count * sizeof *run->events);
        else if (!hpa_take_whole_line(&lines, &other))
            return;
    }
}

/* An event waits for memory several times, each time for an address that the last wait gave. Each
 * loop here takes one such step for all events, so that the processor overlaps their waits. */
void hpa_prepare_raw_run(const hpa_raw_run *run, const hpa_traces *traces, const hpa_replay *replay,
                         const hpa_live_blocks *blocks, hpa_stack_id *records)
{
    const hpa_index *index = &replay->kind_index;
    for (size_t i = 0; i < run->stretch.lines; i++) {
        const hpa_raw_event *event = &run->events[i];
        hpa_prefetch_block(blocks, event->address);
        records[i] = event->frees || event->trace > traces->count
                         ? HPA_NONE
                         : hpa_trace_record(traces, (uint32_t)event->trace);
        if (records[i] != HPA_NONE && index->slots)
            __builtin_prefetch(
                &index->slots[hpa_hash_of_kind(records[i], event->size) & index->mask]);
    }
    for (size_t i = 0; i < run->stretch.lines; i++) {
        const hpa_raw_event *event = &run->events[i];
        uint32_t kind = HPA_NONE;
        if (event->frees) {
            const hpa_live_block *block = hpa_find_block(blocks, event->address);
            kind = block ? block->kind : HPA_NONE;
        } else if (records[i] != HPA_NONE) {
            hpa_probe probe = hpa_index_probe(index, hpa_hash_of_kind(records[i], event->size));
            kind = hpa_probe_next(&probe);
        }
        if (kind < replay->kinds.count) {
            __builtin_prefetch(&replay->kinds.items[kind], 1);
            __builtin_prefetch(&replay->kinds.items[kind].record, 1);
        }
    }
}
