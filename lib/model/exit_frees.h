/* Finds where a program starts to free its data before it exits. What it kept until then is hidden
 * in any figure that is taken later. */
#pragma once

#include "model/timeline.h"

/* How many of `snapshots` come before the frees at the exit; all of them if there are none. Their
 * times must rise. */
size_t hpa_count_before_exit(hpa_pool *pool, const hpa_snapshots *snapshots);

/* The last detailed snapshot before the frees at the exit, or NULL if the profile shows none. */
const hpa_snapshot *hpa_last_before_exit(hpa_pool *pool, const hpa_profile *profile);
