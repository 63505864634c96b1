/* Block sizes and access counts: the parts of a record that are lists. */
#pragma once

#include "model/profile.h"

enum { HPA_SIZE_CLASSES = 4 };

#define HPA_USAGE_METRICS                                                                          \
    (HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_TOTAL_BLOCKS) | HPA_BIT(HPA_END_BYTES)                 \
     | HPA_BIT(HPA_END_BLOCKS))

void hpa_add_usage(hpa_pool *pool, hpa_usage *sum, hpa_usage more);

/* With HPA_NONE for a record, that of the whole profile. */
hpa_usage hpa_record_usage(const hpa_profile *profile, hpa_stack_id record);
void hpa_charge_usage(hpa_profile *profile, hpa_stack_id record, hpa_usage usage);

/* Sorts by record and size, and adds up the rows that share both. */
void hpa_combine_sizes(hpa_pool *pool, hpa_size_rows *rows);

hpa_size_rows hpa_record_sizes(const hpa_profile *profile, hpa_stack_id record);

/* The largest size of class 0 (small), 1 or 2. The last class is open. */
uint64_t hpa_class_bound(const hpa_profile *profile, int size_class);
int hpa_size_class(const hpa_profile *profile, uint64_t size);

/* Whether blocks can be told by size at all, if only by the mean of each stack. */
bool hpa_has_sizes(const hpa_profile *profile);
uint64_t hpa_mean_size(hpa_usage usage);

/* Adds a record to its size classes: by its mean size, if the profile has nothing better. */
void hpa_add_to_classes(hpa_pool *pool, const hpa_profile *profile, hpa_stack_id record,
                        hpa_usage classes[HPA_SIZE_CLASSES]);

#define HPA_COUNTLESS UINT64_MAX

/* The size of the blocks whose accesses a record counts by offset; 0 if it counts none. */
size_t hpa_accessed_length(const hpa_profile *profile, hpa_stack_id record);

/*
 * Accesses by offset, summed over records; HPA_COUNTLESS where a count was saturated. Empty unless
 * every record has them, for blocks of one length.
 */
hpa_numbers hpa_sum_accesses(hpa_pool *pool, const hpa_profile *profile,
                             const hpa_stack_id *records, size_t count);
