/* The arguments that the public calls on results share. */
#pragma once

#include "api/handle.h"
#include "api/options.h"
#include "measure/cutoff.h"
#include "measure/entry_parts.h"
#include "measure/sides.h"

static inline hpa_row_limits hpa_limits_of(const hpa_options *options)
{
    return (hpa_row_limits){.threshold = options->threshold, .top = options->top};
}

/* The arguments of a call that analyses one selection. */
typedef struct {
    const hpa_selection *selection;
    const hpa_options *options;
} hpa_analysis_call;

/* And of one that compares the runs of two builds. */
typedef struct {
    hpa_selections runs[HPA_SIDES];
    const hpa_options *options;
} hpa_comparison_call;

static inline hpa_comparison_call hpa_comparison_of(const hpa_selection *const *old_runs,
                                                    size_t old_count,
                                                    const hpa_selection *const *new_runs,
                                                    size_t new_count, const hpa_options *options)
{
    return (hpa_comparison_call){{{(const hpa_selection **)old_runs, old_count, 0},
                                  {(const hpa_selection **)new_runs, new_count, 0}},
                                 hpa_options_or_defaults(options)};
}

/* The item at `index` of a vector, or NULL past its last. */
#define HPA_ITEM_AT(vec, index) ((index) < (vec).count ? &(vec).items[index] : NULL)

/* Defines hpa_NAME_new, _at and _free for a result that has a `pool` and `entries`, and that a
 * static hpa_maker called make_NAME builds from an hpa_analysis_call. */
#define HPA_DEFINE_RESULT(name, entry)                                                             \
    hpa_##name##_result *hpa_##name##_new(const hpa_selection *selection,                          \
                                          const hpa_options *options, hpa_error *error)            \
    {                                                                                              \
        return hpa_make_handle(make_##name,                                                        \
                               &(hpa_analysis_call){selection, hpa_options_or_defaults(options)},  \
                               error);                                                             \
    }                                                                                              \
    const entry *hpa_##name##_at(const hpa_##name##_result *result, size_t index)                  \
    {                                                                                              \
        return HPA_ITEM_AT(result->entries, index);                                                \
    }                                                                                              \
    void hpa_##name##_free(hpa_##name##_result *result)                                            \
    {                                                                                              \
        if (result)                                                                                \
            hpa_pool_free(result->pool);                                                           \
    }
