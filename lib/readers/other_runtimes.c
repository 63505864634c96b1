#include "readers/other_runtimes.h"

#define RECORD_NODE "record with `node --heap-prof`, or with \"Allocation sampling\" in DevTools"
#define RECORD_JAVA "`asprof -e alloc --total -o collapsed -f alloc.folded PID`"
#define RECORD_DOTNET                                                                              \
    "for .NET, only the pprof files of a continuous profiler, such as Datadog's, can be read"

enum { OPENING_BYTES = 64, HEAD_BYTES = 4096 };

static bool opens_with(hpa_text head, const char *word)
{
    return hpa_find((hpa_text){head.data, HPA_MIN(head.length, OPENING_BYTES)}, word);
}

static const char *json_advice(hpa_text head)
{
    if (opens_with(head, "\"snapshot\"") && hpa_find(head, "\"node_fields\""))
        return "this is a heap snapshot of V8, which has objects and their references, but no "
               "sizes by allocating function; " RECORD_NODE;
    if (hpa_find(head, "\"hitCount\"") && hpa_find(head, "\"functionName\""))
        return "this is a CPU profile of V8, which has no memory in it; " RECORD_NODE;
    return NULL;
}

static const char *advice_for(hpa_text head)
{
    if (hpa_starts(head, "{"))
        return json_advice(head);
    if (hpa_starts(head, "\x80") && opens_with(head, "tracemalloc") && opens_with(head, "Snapshot"))
        return "this is a snapshot of Python's tracemalloc module, which has nothing to do with "
               "Mozilla's TraceMalloc and cannot be read; record with `memray run`";
    if (head.length > 3 && memcmp(head.data, "FLR", sizeof "FLR") == 0)
        return "this is a Java Flight Recorder file; turn its allocation samples into folded "
               "stacks with async-profiler's `jfrconv --alloc --total --lines -o collapsed "
               "FILE.jfr "
               "alloc.folded`";
    /* The files below are binary. Folded stacks may begin with the same words, as a name. */
    if (!memchr(head.data, '\0', HPA_MIN(head.length, OPENING_BYTES)))
        return NULL;
    if (hpa_starts(head, "JAVA PROFILE 1.0."))
        return "this is a Java heap dump (.hprof), which has objects but not where they were "
               "allocated; record with async-profiler: " RECORD_JAVA;
    if (hpa_starts(head, "Nettrace"))
        return "this is a .nettrace file; " RECORD_DOTNET;
    if (hpa_starts(head, "\x14") && opens_with(head, "!FastSerialization.1"))
        return "this is a .gcdump file; " RECORD_DOTNET;
    return NULL;
}

void hpa_refuse_other_runtimes(hpa_reader *reader)
{
    hpa_text head = hpa_stream_peek(reader->stream, HEAD_BYTES);
    const char *advice = advice_for((hpa_text){head.data, HPA_MIN(head.length, HEAD_BYTES)});
    if (advice)
        hpa_malformed(reader, "%s", advice);
}
