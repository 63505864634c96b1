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
DEFINE_FREE(diff)

#define DEFINE_FIND(kind)                                                                          \
    DEFINE_FREE(kind)                                                                              \
    const hpa_##kind##_result *find_##kind(const job *self, const hpa_input *input)                \
    {                                                                                              \
        hpa_error error;                                                                           \
        return own(input->pool, hpa_##kind##_new(input->selection, self->options, &error),         \
                   free_##kind, &error);                                                           \
    }
DEFINE_FIND(sites)
DEFINE_FIND(blame)
DEFINE_FIND(tree)
DEFINE_FIND(growth)

const hpa_diff_result *find_changes(const job *self, const hpa_runs runs[HPA_SIDES])
{
    hpa_selections old = hpa_selections_of(self->pool, &runs[HPA_OLD]),
                   newer = hpa_selections_of(self->pool, &runs[HPA_NEWER]);
    hpa_error error;
    return own(self->pool,
               hpa_diff_new(old.items, old.count, newer.items, newer.count, self->options, &error),
               free_diff, &error);
}
