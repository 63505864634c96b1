#include "api/builds.h"

#include "api/budgets.h"
#include "transform/run_set.h"

hpa_build hpa_build_of(hpa_pool *pool, hpa_selections inputs, const hpa_options *options)
{
    hpa_profiles profiles = {0};
    HPA_EACH (input, inputs)
        HPA_PUSH(pool, profiles, (*input)->profile);
    hpa_run_set set =
        hpa_group_profiles(pool, profiles, options->files_are, hpa_needs_timeline(options));
    hpa_build build = {.relation = set.relation, .reason = set.reason};
    HPA_EACH (run, set.runs) {
        const hpa_selection *first = inputs.items[run->inputs.items[0]];
        HPA_PUSH(pool, build.runs,
                 run->combined ? hpa_select(pool, run->combined, &first->options) : first);
    }
    return build;
}

const hpa_build *hpa_builds_of(hpa_pool *pool, const hpa_comparison_call *call)
{
    hpa_build *builds = HPA_NEW(pool, hpa_build, HPA_SIDES);
    for (int side = 0; side < HPA_SIDES; side++)
        builds[side] = hpa_build_of(pool, call->runs[side], call->options);
    return builds;
}
