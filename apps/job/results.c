#include "job/results.h"

static void *own(hpa_pool *pool, void *result, void (*free_result)(void *), const hpa_error *error)
{
    require_success(pool, result, error);
    return hpa_own(pool, result, free_result);
}

#define DEFINE_FREE(kind)                                                                          \
    static void free_##kind(void *result)                                                          \
    {                                                                                              \
        hpa_##kind##_free(result);                                                                 \
    }
DEFINE_FREE(sites)
DEFINE_FREE(blame)
DEFINE_FREE(tree)
DEFINE_FREE(diff)
DEFINE_FREE(check)

const hpa_sites_result *find_sites(const job *self, const hpa_input *input)
{
    hpa_error error;
    return own(input->pool, hpa_sites_new(input->selection, self->options, &error), free_sites,
               &error);
}

const hpa_blame_result *find_blame(const job *self, const hpa_input *input)
{
    hpa_error error;
    return own(input->pool, hpa_blame_new(input->selection, self->options, &error), free_blame,
               &error);
}

const hpa_tree_result *find_tree(const job *self, const hpa_input *input)
{
    hpa_error error;
    return own(input->pool, hpa_tree_new(input->selection, self->options, &error), free_tree,
               &error);
}

const hpa_diff_result *find_changes(const job *self, const hpa_runs runs[HPA_SIDES])
{
    hpa_selections old = hpa_selections_of(self->pool, &runs[HPA_OLD]),
                   newer = hpa_selections_of(self->pool, &runs[HPA_NEWER]);
    hpa_error error;
    return own(self->pool,
               hpa_diff_new(old.items, old.count, newer.items, newer.count, self->options, &error),
               free_diff, &error);
}

const hpa_check_result *find_verdicts(const job *self, const hpa_runs runs[HPA_SIDES])
{
    hpa_selections old = hpa_selections_of(self->pool, &runs[HPA_OLD]),
                   newer = hpa_selections_of(self->pool, &runs[HPA_NEWER]);
    hpa_error error;
    return own(self->pool,
               hpa_check_new(old.items, old.count, newer.items, newer.count, self->options, &error),
               free_check, &error);
}
