/* Keys with values: sets of them on records and columns, and a profile's free metadata. */
#pragma once

#include "model/profile.h"

#define HPA_LABEL_THREAD "thread"
#define HPA_LABEL_PROCESS "process"
#define HPA_LABEL_PROGRAM "program"

typedef struct {
    const hpa_label *items; /* by key, then by value; a key may repeat, as in pprof */
    size_t count;
} hpa_label_set;

/* Copies the strings, and leaves out a label without a key or a value. The same labels in any
 * order give the same id. */
hpa_labels_id hpa_intern_labels(hpa_profile *profile, const hpa_label *labels, size_t count);

hpa_label_set hpa_labels_of(const hpa_profile *profile, hpa_labels_id id);

/* The first value of a key in a set, or NULL. */
const char *hpa_label_value(const hpa_profile *profile, hpa_labels_id id, const char *key);

/* The id in `profile` of a set of labels of `source`. */
hpa_labels_id hpa_adopted_labels(hpa_profile *profile, const hpa_profile *source, hpa_labels_id id);

/* The number of records, but those that differ only in their labels count once. */
size_t hpa_count_stacks(hpa_pool *pool, const hpa_profile *profile);

/* Replaces the key's value, if it has one. An empty or NULL value removes the key. */
void hpa_set_metadata(hpa_profile *profile, const char *key, const char *value);
const char *hpa_metadata(const hpa_profile *profile, const char *key);
