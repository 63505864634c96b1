/* The profilers that `run` can record with. */
#pragma once

#include "base/text.h"

#define PROFILER_NAMES "hpanalyze|heaptrack|massif|dhat|memcheck|valgrind|v8|memray"

/* In the order of the names above. */
typedef enum {
    ANY_PROFILER,
    OWN_RECORDER,
    HEAPTRACK,
    MASSIF,
    DHAT,
    MEMCHECK,
    ANY_OF_VALGRIND,
    V8,
    MEMRAY
} profiler_kind;

typedef struct {
    profiler_kind kind; /* never one of the two that leave a choice */
    const char *title;
    const char *program;       /* the path of what it is to record */
    const char *unfit_formats; /* those that need figures it does not record, as "a|b"; or NULL */
    const char *valgrind;      /* its path */
    const char *preload;       /* the library of our own recorder, or of heaptrack */
    const char *interpreter;   /* the other part of heaptrack */

    /* For our own recorder. */
    uint64_t sample_period;   /* 0 records every block */
    bool separates_processes; /* each also gets a profile of its own */
} profiler;

/* Whether it is a language's own profiler, which runs inside the program. */
static inline bool is_of_runtime(const profiler *tool)
{
    return tool->kind == V8 || tool->kind == MEMRAY;
}

static inline bool is_valgrind(const profiler *tool)
{
    return tool->kind != OWN_RECORDER && tool->kind != HEAPTRACK && !is_of_runtime(tool);
}

/* `name` is the program as the user gave it. `compares` says that the figures are for a gate or a
 * baseline. Fails if there is no such program, or with the package to install. */
profiler choose_profiler(hpa_pool *pool, profiler_kind wanted, const char *name, bool compares);
