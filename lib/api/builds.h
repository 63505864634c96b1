/* The inputs of a comparison, grouped into the runs of each build. */
#pragma once

#include "analysis/across_runs.h"
#include "api/entries.h"

/* Dumps of one process and processes of one run get a selection of their
 * own, made with the options of the first of them. */
hpa_build hpa_build_of(hpa_pool *pool, hpa_selections inputs, const hpa_options *options);

/* Returns the two builds. */
const hpa_build *hpa_builds_of(hpa_pool *pool, const hpa_comparison_call *call);
