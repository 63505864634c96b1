/* What the columns of a pprof file measure. */
#pragma once

#include "readers/pprof/tables.h"

/* The name that each metric of a heap has in pprof; NULL where it has none. */
extern const char *const hpa_pprof_type_names[HPA_METRICS];

typedef struct {
    hpa_metric *metrics; /* by sample type; HPA_NO_METRIC for one that is not read */
    bool is_from_agent;  /* a metric was inferred from a name that Go and tcmalloc do not use */
    /* What became of negative values of memory in use. */
    enum { HPA_NO_NEGATIVES, HPA_NEGATIVES_AS_ZERO, HPA_NEGATIVE_COLUMNS_LEFT_OUT } negatives;
} hpa_pprof_columns;

/* Gives the profile its columns and its units. Fails, naming the sample types, if none is about
 * memory. */
hpa_pprof_columns hpa_add_pprof_columns(hpa_reader *reader, const hpa_pprof_tables *tables);
