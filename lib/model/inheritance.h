/*
 * A child of fork has a copy of each block of its parent. Such a block counts once, and stays live
 * for as long as either has it. A server may load a request, fork a worker for it, and free its own
 * copy at once: ten such workers hold ten requests.
 */
#pragma once

#include "model/trace_state.h"

/* `parent` is the process that it was forked from, or 0. */
void hpa_start_inheriting(hpa_trace *trace, process_state *child, uint32_t parent);

/* For a block that its owner frees. Returns whether a child has a copy, which keeps it live. */
bool hpa_leave_to_child(hpa_trace *trace, const process_state *owner, const hpa_live_block *block);

/* For the free of a block that the process did not allocate. */
void hpa_free_inherited(hpa_trace *trace, process_state *child, uint64_t key);

void hpa_drop_copies(hpa_trace *trace, process_state *leaving);

/* For a process that ends. Each of its blocks passes to a child that has a copy, or is unfreed. */
void hpa_hand_down_blocks(hpa_trace *trace, process_state *ending);
