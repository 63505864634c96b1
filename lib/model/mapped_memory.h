/*
 * Adds up the anonymous mappings of a trace by stack. They get columns of their own, apart from the
 * heap: peak-mapped-bytes, end-mapped-bytes and total-mapped-bytes. Their peak is the first moment
 * at which most was mapped, which need not be that of the heap's peak.
 */
#pragma once

#include "model/mapped_ranges.h"

/* The sums over all processes. */
typedef struct hpa_mapped_memory hpa_mapped_memory;

hpa_mapped_memory *hpa_mapped_memory_new(hpa_pool *pool);

/* `pool` owns `ranges`, none of which may overlap the new one. */
void hpa_map_range(hpa_mapped_memory *memory, hpa_pool *pool, hpa_mapped_ranges *ranges,
                   hpa_mapped_range range);

/* The same for a range that has only just been unmapped, so it adds nothing to the total. */
void hpa_restore_range(hpa_mapped_memory *memory, hpa_pool *pool, hpa_mapped_ranges *ranges,
                       hpa_mapped_range range);

/* The record of the range that holds the address, or HPA_NONE. */
hpa_stack_id hpa_record_mapped_at(const hpa_mapped_ranges *ranges, uint64_t address);

/* The range stops being live. One that its process left at its exit counts as mapped at the end. */
void hpa_count_unmapped(hpa_mapped_memory *memory, hpa_mapped_range range, bool is_left_at_exit);

/* Adds the three columns, unless nothing was ever mapped. */
void hpa_charge_mapped_memory(const hpa_mapped_memory *memory, hpa_profile *profile);

/* For a recorder that sees every mapping, so that a run without one has the columns too. */
void hpa_watch_mappings(hpa_mapped_memory *memory);

/* The columns that hpa_charge_mapped_memory adds. */
#define HPA_MAPPED_METRIC_NAMES "peak-mapped-bytes, end-mapped-bytes, total-mapped-bytes"
bool hpa_is_mapped_metric(const char *name);
