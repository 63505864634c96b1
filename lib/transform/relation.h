/* How several profiles of one build stand to each other. */
#pragma once

typedef enum {
    HPA_RELATION_UNKNOWN,
    HPA_REPEATS,       /* runs of one command, so their median means something */
    HPA_SEPARATE_RUNS, /* whole runs that may have done different work */
    HPA_PROCESSES,     /* the processes of one run, whose figures add up */
    HPA_DUMPS          /* moments of one process */
} hpa_input_relation;

/* The values of the option "files-are", in the same order. */
#define HPA_RELATION_NAMES "repeats|runs|processes|dumps"
