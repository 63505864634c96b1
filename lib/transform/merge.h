/* The sum of many profiles. It is associative: sums can be summed again, to the same result. */
#pragma once

#include "model/profile.h"

typedef struct hpa_merger hpa_merger;

hpa_merger *hpa_merger_new(hpa_pool *pool, const hpa_limits *limits, bool root_per_input);

/* Keeps nothing that points into `input`. `name` is for messages, and for the input's root frame.
 * Fails with HPA_UNSUPPORTED for other units, or when no metric is left in common. */
void hpa_merger_add(hpa_merger *merger, const hpa_profile *input, const char *name);

/* After at least one input. */
hpa_profile *hpa_merger_finish(hpa_merger *merger);

/* One line on what was dropped and on what the sums mean, or NULL. */
const char *hpa_merger_remark(const hpa_merger *merger);
