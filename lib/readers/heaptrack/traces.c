#include "readers/heaptrack/traces.h"

#include "base/varint.h"

enum { LONGEST_CHAIN = 64, TRACES_PER_STEP = 16 };

typedef struct hpa_trace_chain chain;

void hpa_add_trace(hpa_pool *pool, hpa_traces *traces, uint32_t pointer, uint32_t caller)
{
    if (traces->pointers.count >= UINT32_MAX - HPA_VARINT_BYTES)
        hpa_fail_for_overflow(pool);
    uint32_t trace = ++traces->count;
    if (!traces->chains.count || caller != trace - 1 || HPA_LAST(traces->chains).record != HPA_NONE
        || trace - HPA_LAST(traces->chains).first == LONGEST_CHAIN)
        HPA_PUSH(pool, traces->chains,
                 (chain){trace, caller, (uint32_t)traces->pointers.count, HPA_NONE});
    hpa_append_varint(pool, &traces->pointers, pointer);
    if ((trace - 1) % TRACES_PER_STEP == 0)
        HPA_PUSH(pool, traces->chain_at_step, (uint32_t)traces->chains.count - 1);
}

/* The index of the chain that holds a trace. */
static size_t chain_of(const hpa_traces *traces, uint32_t trace)
{
    size_t index = traces->chain_at_step.items[(trace - 1) / TRACES_PER_STEP];
    while (index + 1 < traces->chains.count && traces->chains.items[index + 1].first <= trace)
        index++;
    return index;
}

void hpa_trace_pointers(hpa_pool *pool, const hpa_traces *traces, uint32_t trace,
                        const hpa_limits *limits, hpa_ids *pointers)
{
    pointers->count = 0;
    for (size_t index = 0; trace; trace = traces->chains.items[index].caller) {
        index = chain_of(traces, trace);
        size_t start = pointers->count;
        pointers->count += trace - traces->chains.items[index].first + 1;
        hpa_check_limit(pool, limits, HPA_LIMIT_DEPTH, pointers->count);
        HPA_RESERVE(pool, *pointers, pointers->count);
        hpa_text packed =
            hpa_after(hpa_buffer_text(&traces->pointers), traces->chains.items[index].offset);
        uint64_t pointer;
        for (size_t at = pointers->count; at > start && hpa_take_varint(&packed, &pointer);)
            pointers->items[--at] = (uint32_t)pointer;
    }
}

/* NULL unless the trace is the last of its chain, as nearly all that allocate are. */
static chain *chain_ending_in(const hpa_traces *traces, uint32_t trace)
{
    if (!trace)
        return NULL;
    size_t index = chain_of(traces, trace);
    uint32_t last = index + 1 < traces->chains.count ? traces->chains.items[index + 1].first - 1
                                                     : traces->count;
    return trace == last ? &traces->chains.items[index] : NULL;
}

hpa_stack_id hpa_trace_record(const hpa_traces *traces, uint32_t trace)
{
    const chain *ended = chain_ending_in(traces, trace);
    return ended ? ended->record : hpa_map_get(&traces->other_records, trace);
}

void hpa_set_trace_record(hpa_pool *pool, hpa_traces *traces, uint32_t trace, hpa_stack_id record)
{
    chain *ended = chain_ending_in(traces, trace);
    if (ended)
        ended->record = record;
    else
        hpa_map_put(pool, &traces->other_records, trace, record);
}
