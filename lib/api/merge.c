/* The public calls that merge profiles. */
#include "transform/merge.h"

#include "api/handle.h"
#include "api/options.h"

struct hpa_merge {
    hpa_pool *pool;
    hpa_merger *merger;
    size_t inputs;
    bool has_failed; /* so the sum may hold part of an input */
    hpa_profile *sum;
    const char *note;
};

static void *make_merge(hpa_pool *pool, const void *arguments)
{
    const hpa_options *options = arguments;
    hpa_merge *merge = HPA_NEW(pool, hpa_merge, 1);
    *merge = (hpa_merge){
        .pool = pool,
        .merger = hpa_merger_new(pool, &options->reading.limits, options->root_per_input)};
    return merge;
}

hpa_merge *hpa_merge_new(const hpa_options *options, hpa_error *error)
{
    return hpa_make_handle(make_merge, hpa_options_or_defaults(options), error);
}

typedef struct {
    hpa_merge *merge;
    const hpa_profile *profile; /* NULL to finish */
    const char *name;
} merge_step;

static void take_step(hpa_pool *pool, void *argument)
{
    const merge_step *step = argument;
    hpa_merge *merge = step->merge;
    if (merge->has_failed || merge->sum)
        hpa_fail(pool, HPA_UNSUPPORTED, "this merge has %s", merge->sum ? "ended" : "failed");
    if (!step->profile && !merge->inputs)
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no profile to merge");
    merge->has_failed = true;
    if (step->profile) {
        hpa_merger_add(merge->merger, step->profile, step->name);
        merge->inputs++;
    } else {
        hpa_profile *sum = hpa_merger_finish(merge->merger);
        merge->note = hpa_merger_remark(merge->merger);
        merge->sum = sum;
    }
    merge->has_failed = false;
}

bool hpa_merge_add(hpa_merge *merge, const hpa_profile *profile, const char *name, hpa_error *error)
{
    return hpa_run(take_step, &(merge_step){merge, profile, name}, error);
}

hpa_profile *hpa_merge_finish(hpa_merge *merge, hpa_error *error)
{
    return hpa_run(take_step, &(merge_step){.merge = merge}, error) ? merge->sum : NULL;
}

const char *hpa_merge_note(const hpa_merge *merge)
{
    return merge->note;
}

void hpa_merge_free(hpa_merge *merge)
{
    if (merge)
        hpa_pool_free(merge->pool);
}
