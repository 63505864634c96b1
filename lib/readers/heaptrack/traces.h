/*
 * heaptrack's tree of traces: each is an instruction pointer and the trace that called it. There
 * are millions, and most are called from the one before, so they are kept as packed chains.
 */
#pragma once

#include "base/hash.h"
#include "base/limit.h"

struct hpa_trace_chain {
    uint32_t first, caller;
    uint32_t offset;     /* into `pointers` */
    hpa_stack_id record; /* of its last trace */
};

/* Traces count from 1, and 0 stands for none. A zeroed one is empty. */
typedef struct {
    uint32_t count;
    hpa_buffer pointers; /* a varint for each trace */
    HPA_VEC(struct hpa_trace_chain) chains;
    hpa_ids chain_at_step; /* that of every so many traces, for a search to start from */
    hpa_map other_records;
} hpa_traces;

void hpa_add_trace(hpa_pool *pool, hpa_traces *traces, uint32_t pointer, uint32_t caller);

/* Replaces `pointers` with those of a trace and its callers, innermost first. */
void hpa_trace_pointers(hpa_pool *pool, const hpa_traces *traces, uint32_t trace,
                        const hpa_limits *limits, hpa_ids *pointers);

/* The record made of a trace that has allocated before; otherwise HPA_NONE. */
hpa_stack_id hpa_trace_record(const hpa_traces *traces, uint32_t trace);
void hpa_set_trace_record(hpa_pool *pool, hpa_traces *traces, uint32_t trace, hpa_stack_id record);
