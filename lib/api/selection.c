/* The public calls on a selection. */
#include "api/handle.h"
#include "api/options.h"
#include "transform/rebuild.h"

typedef struct {
    const hpa_profile *profile;
    const hpa_options *options;
} select_call;

static void *make_selection(hpa_pool *pool, const void *arguments)
{
    const select_call *call = arguments;
    hpa_select_options selecting = hpa_copy_select_options(pool, call->options);
    return hpa_select(pool, call->profile, &selecting);
}

hpa_selection *hpa_selection_new(const hpa_profile *profile, const hpa_options *options,
                                 hpa_error *error)
{
    return hpa_make_handle(make_selection,
                           &(select_call){profile, hpa_options_or_defaults(options)}, error);
}

void hpa_selection_free(hpa_selection *selection)
{
    if (selection)
        hpa_pool_free(selection->pool);
}

typedef struct {
    hpa_options *options;
    const hpa_profile *profile;
} learn_call;

static void learn_task(hpa_pool *pool, void *argument)
{
    (void)pool;
    const learn_call *call = argument;
    hpa_options *options = call->options;
    if (!options->wrappers)
        options->wrappers = hpa_wrappers_new(options->pool);
    hpa_find_wrappers(options->wrappers, call->profile, &options->selecting);
}

bool hpa_options_learn_allocators(hpa_options *options, const hpa_profile *profile,
                                  hpa_error *error)
{
    return hpa_run(learn_task, &(learn_call){options, profile}, error);
}

typedef struct {
    const hpa_selection *selection;
    hpa_profile *profile;
} rebuild_call;

static void rebuild_task(hpa_pool *pool, void *argument)
{
    rebuild_call *call = argument;
    call->profile = hpa_rebuild(pool, call->selection);
    hpa_pool_detach(call->profile->pool);
}

hpa_profile *hpa_selection_to_profile(const hpa_selection *selection, hpa_error *error)
{
    rebuild_call call = {.selection = selection};
    return hpa_run(rebuild_task, &call, error) ? call.profile : NULL;
}
