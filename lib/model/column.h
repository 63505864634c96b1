/* A profile's columns by name, further ones beside the well-known, and their precision. */
#pragma once

#include "model/profile.h"

/* Adds a further column, or finds the one of that name. Of `info` it needs the name, the dimension
 * and `adds_up`; `blocks` is a column in blocks or HPA_NO_METRIC. It copies the strings. Returns
 * HPA_NO_METRIC if the name is that of a well-known metric, or the profile has no room for more. */
hpa_metric hpa_add_column(hpa_profile *profile, hpa_metric_info info);

/* Sets the title and the phrase of a column, such as "In use" for the end-bytes of a dump. NULL
 * gives the usual wording. */
void hpa_word_column(hpa_profile *profile, hpa_metric metric, const char *title,
                     const char *phrase);

/* A well-known metric, or a further one of this profile, or HPA_NO_METRIC. */
hpa_metric hpa_find_column(const hpa_profile *profile, hpa_text name);

/* The same, but it fails for an unknown name, and lists the known ones. */
hpa_metric hpa_column_named(hpa_pool *pool, const hpa_profile *profile, hpa_text name);

/* The names of a set of a profile's metrics, separated by commas. */
const char *hpa_column_names(hpa_pool *pool, const hpa_profile *profile, uint32_t set);

/* Gives `profile` an empty column like one of `source`, with its precision and labels. Returns its
 * number there, as hpa_add_column does. */
hpa_metric hpa_adopt_column(hpa_profile *profile, const hpa_profile *source, hpa_metric metric);

/* Marks every column that the profile has so far as estimated from samples. `period` is the mean
 * number of bytes between two samples, or 0 if the file does not say. */
void hpa_set_sampled(hpa_profile *profile, uint64_t period);

static inline bool hpa_is_estimate(const hpa_profile *profile, hpa_metric metric)
{
    return metric < HPA_COLUMNS && profile->headers[metric].precision.kind == HPA_SAMPLED;
}
