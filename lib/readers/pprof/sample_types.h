/* What the columns of a pprof file measure. */
#pragma once

#include "readers/pprof/tables.h"

/* The name that each metric of a heap has in pprof; NULL where it has none. */
extern const char *const hpa_pprof_type_names[HPA_METRICS];

/* The column that holds alloc_space where only the allocations cover a span of time. */
#define HPA_SPAN_ALLOC_SPACE "span_alloc_space"

/* Gives the profile its columns and its units, and returns the metric of each sample type:
 * HPA_NO_METRIC for one that is not about memory. Fails, naming the types, if none is. */
hpa_metric *hpa_add_pprof_columns(hpa_reader *reader, const hpa_pprof_tables *tables);
