#include "analysis/findings_runtime.h"

#include "model/managed.h"

enum { NOTABLE_PERCENT = 10 };

static const struct {
    const char *language;
    const char *modules;  /* the files that hold the runtime's own code */
    const char *profiler; /* with which `run` records it, or NULL */
    const char *remedy;   /* otherwise */
} RUNTIMES[HPA_UNSEEN_CAUSES] = {
    [HPA_UNSEEN_GO] = {"Go", NULL, NULL,
                       "have the program write a heap profile with runtime/pprof, and give "
                       "hpanalyze that file"},
    [HPA_UNSEEN_NODE] = {"JavaScript", "node|nodejs|libnode.so*", "v8", NULL},
    [HPA_UNSEEN_JAVA] = {"Java", "libjvm.so", NULL,
                         "record with async-profiler: `asprof -e alloc --total -o collapsed -f "
                         "alloc.folded PID`"},
    [HPA_UNSEEN_PYTHON] = {"Python",
                           "python|python2*|python3*|pypy*|libpython2*|libpython3*|libpypy*",
                           "memray", NULL}};

/* HPA_UNSEEN_MAPPINGS stands for no runtime, here and below. */
static hpa_unseen_cause runtime_in_module(const char *module)
{
    for (hpa_unseen_cause runtime = 0; module && runtime < HPA_UNSEEN_CAUSES; runtime++)
        if (RUNTIMES[runtime].modules
            && hpa_matches_any(RUNTIMES[runtime].modules, hpa_base_name(module)))
            return runtime;
    return HPA_UNSEEN_MAPPINGS;
}

/* The runtime of each of the profile's frames. NULL if none has one, or if the profile does have
 * frames of such a language. */
static uint8_t *runtimes_of_frames(const hpa_finder *finder)
{
    const hpa_profile *profile = finder->profile;
    uint8_t *runtimes = HPA_NEW(finder->pool, uint8_t, profile->frames.count);
    hpa_map by_module = {0}; /* modules are interned, so the key is the pointer */
    bool has_any = false;
    for (size_t id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        if (hpa_is_managed(frame))
            return NULL;
        uint32_t runtime = hpa_map_get(&by_module, (uintptr_t)frame->module);
        if (runtime == HPA_NONE)
            runtime = hpa_map_put(finder->pool, &by_module, (uintptr_t)frame->module,
                                  runtime_in_module(frame->module));
        runtimes[id] = (uint8_t)runtime;
        has_any = has_any || runtime;
    }
    return has_any ? runtimes : NULL;
}

/* The runtime under which most of the measure was allocated, if that is a notable part. */
static hpa_unseen_cause runtime_on_stacks(const hpa_finder *finder, const hpa_measure *measure)
{
    const uint8_t *runtimes = runtimes_of_frames(finder);
    if (!runtimes)
        return HPA_UNSEEN_MAPPINGS;
    uint64_t sums[HPA_UNSEEN_CAUSES] = {0};
    for (size_t i = 0; i < finder->selection->rows.count; i++) {
        hpa_stack_id id = finder->selection->rows.items[i].record;
        if (id == HPA_NONE)
            continue;
        const hpa_record *record = &finder->profile->records.items[id];
        uint8_t runtime = HPA_UNSEEN_MAPPINGS;
        for (uint32_t level = 0; level < record->depth && !runtime; level++)
            runtime = runtimes[record->frames[level]];
        sums[runtime] += runtime ? measure->values[i] : 0;
    }
    hpa_ranking ranking = hpa_rank(finder->pool, sums, HPA_UNSEEN_CAUSES);
    return ranking.count && hpa_reaches(ranking.items[0].value, measure->total, NOTABLE_PERCENT)
               ? ranking.items[0].id
               : HPA_UNSEEN_MAPPINGS;
}

/* A runtime keeps its objects outside malloc's heap, where `run` measures them from outside. */
static hpa_unseen_cause runtime_outside_heap(const hpa_finder *finder)
{
    const hpa_coverage *coverage = &finder->profile->coverage;
    bool is_notable = !finder->selection->is_filtered && coverage->unseen_bytes
                      && hpa_reaches(coverage->unseen_bytes,
                                     finder->profile->totals[HPA_PEAK_BYTES], NOTABLE_PERCENT);
    return is_notable && RUNTIMES[coverage->unseen_cause].language
               ? (hpa_unseen_cause)coverage->unseen_cause
               : HPA_UNSEEN_MAPPINGS;
}

static const char *remedy_for(hpa_pool *pool, hpa_unseen_cause runtime)
{
    if (!RUNTIMES[runtime].profiler)
        return RUNTIMES[runtime].remedy;
    return hpa_format(pool, "record with `hpanalyze run %s %s`", hpa_option_name(pool, "with"),
                      RUNTIMES[runtime].profiler);
}

bool hpa_find_missing_language(hpa_finder *finder, const hpa_measure *measure)
{
    hpa_unseen_cause runtime = runtime_on_stacks(finder, measure);
    runtime = runtime ? runtime : runtime_outside_heap(finder);
    if (runtime)
        hpa_add_finding(finder, (hpa_finding){.code = "native-frames-only"},
                        "The program's own %s functions are missing from these stacks, which have "
                        "only native code. To see them, %s.",
                        RUNTIMES[runtime].language, remedy_for(finder->pool, runtime));
    return runtime != HPA_UNSEEN_MAPPINGS;
}
