/* Selecting and grouping records by their labels, such as the thread that allocated. */
#pragma once

#include "model/profile.h"

/* Fails unless a condition is "KEY=VALUES" or "KEY!=VALUES". The values are wildcards, separated
 * by "|". A record without the key has the empty value. */
void hpa_check_label_condition(hpa_pool *pool, const char *condition);

/* By hpa_labels_id: whether a set meets every condition. Fails for a key that the profile lacks. */
const bool *hpa_labels_meeting(hpa_pool *pool, const hpa_profile *profile,
                               const hpa_strings *conditions);

/* NULL if a label of the profile has a value that a condition names; else a message with some of
 * the values that there are. */
const char *hpa_unmatched_condition(hpa_pool *pool, const hpa_profile *profile,
                                    const char *condition);

/* By hpa_labels_id: the name of its group, which is its values of `key`, or with NULL all its
 * labels. Equal names are one pointer. Fails if the profile has no such label. */
const char *const *hpa_label_groups(hpa_pool *pool, const hpa_profile *profile, const char *key);
