/* How several profiles of one build are related, as far as they show it. */
#pragma once

#include "model/profile.h"

typedef enum {
    HPA_RELATION_UNKNOWN,
    HPA_REPEATS,       /* runs of one command, so their median means something */
    HPA_SEPARATE_RUNS, /* whole runs that may have done different work */
    HPA_PROCESSES,     /* the processes of one run, whose figures add up */
    HPA_DUMPS          /* moments of one process */
} hpa_input_relation;

/* The values of the option "files-are", in the same order. */
#define HPA_RELATION_NAMES "repeats|runs|processes|dumps"

typedef HPA_VEC(const hpa_profile *) hpa_profiles;

typedef struct {
    hpa_input_relation relation;
    const char *reason; /* why they are not repeats, as a clause; otherwise NULL */
} hpa_relation_found;

/* For two or more profiles that are not known to belong to one process or one run. They are
 * repeats, separate runs, or unknown. */
hpa_relation_found hpa_relation_of(hpa_pool *pool, hpa_profiles runs);
