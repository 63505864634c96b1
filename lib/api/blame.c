#include "api/blame.h"

#include "analysis/blame.h"
#include "api/entries.h"
#include "api/handle.h"

hpa_blame_result *hpa_list_blame(const hpa_measure *measure, bool by_name)
{
    hpa_blame_result *self = HPA_NEW(measure->pool, hpa_blame_result, 1);
    *self = hpa_blame_of(measure);
    if (by_name)
        hpa_sort_by_name(measure->selection, self->order.items + 1, self->order.count - 1);
    return self;
}

void hpa_list_blames(const hpa_measure *const *measures, size_t count,
                     const hpa_blame_result **blames)
{
    hpa_blame *all = HPA_NEW(measures[0]->pool, hpa_blame, count);
    hpa_blame_each(measures, count, all);
    for (size_t i = 0; i < count; i++)
        blames[i] = &all[i];
}

const hpa_measure *hpa_blame_measure(const hpa_blame_result *blame)
{
    return blame->measure;
}

static void *make_blame(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_blame(hpa_kept_measure(pool, call->selection, call->options->choices),
                          call->options->sorts_by_name);
}

hpa_blame_result *hpa_blame_new(const hpa_selection *selection, const hpa_options *options,
                                hpa_error *error)
{
    return hpa_make_handle(
        make_blame, &(hpa_analysis_call){selection, hpa_options_or_defaults(options)}, error);
}

const hpa_blame_entry *hpa_blame_at(const hpa_blame_result *blame, size_t index)
{
    return index < blame->order.count ? &blame->functions[blame->order.items[index]] : NULL;
}

const hpa_blame_entry *hpa_blame_find(const hpa_blame_result *blame, uint32_t id)
{
    return id < blame->measure->selection->symbols.count && blame->functions[id].function
               ? &blame->functions[id]
               : NULL;
}

void hpa_blame_free(hpa_blame_result *blame)
{
    if (blame)
        hpa_pool_free(blame->measure->pool);
}
