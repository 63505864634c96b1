/*
 * A child of fork has a copy of each mapping of its parent. As with blocks (inheritance.h), those
 * pages count once, and stay mapped for as long as any process has them.
 */
#pragma once

#include "model/trace_state.h"

void hpa_inherit_mappings(hpa_trace *trace, process_state *child, process_state *parent);

/* For a range that `holder` has unmapped. Only the pages that no other process has stop counting.
 */
void hpa_give_up_range(hpa_trace *trace, const process_state *holder, hpa_mapped_range range);

/* For a process that exits or calls exec. Its own mappings stay until hpa_hand_down_mappings. */
void hpa_drop_copied_mappings(hpa_trace *trace, process_state *leaving);

/* For a process that ends. Each of its own ranges passes to a process that has a copy, or is left
 * mapped at its exit. */
void hpa_hand_down_mappings(hpa_trace *trace, process_state *ending);
