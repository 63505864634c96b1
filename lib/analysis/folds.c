#include "analysis/folds.h"

/* For each frame of the profile: 0 if it was never folded, and otherwise 1 plus the memory that
 * passed through it. */
static uint64_t *weigh_frames(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    hpa_metric metric = hpa_default_metric(profile, profile->metrics);
    uint64_t *weights = HPA_NEW(pool, uint64_t, profile->frames.count);
    HPA_EACH (row, selection->rows) {
        for (uint32_t level = 0; level < row->folded; level++) {
            uint64_t *weight = &weights[profile->records.items[row->record].frames[level]];
            *weight = HPA_MAX(*weight, 1)
                      + (metric < HPA_COLUMNS ? hpa_record_value(profile, row->record, metric) : 0);
        }
    }
    return weights;
}

hpa_wrapper_list hpa_folded_wrappers(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_wrappers *wrappers = selection->wrappers;
    hpa_wrapper_list list = {0};
    if (!wrappers || !wrappers->all.count)
        return list;
    hpa_pool *scratch = hpa_pool_new(pool);
    const uint64_t *of_frame = weigh_frames(scratch, selection);
    uint64_t *weights = HPA_NEW(scratch, uint64_t, wrappers->all.count);
    bool *is_here = HPA_NEW(scratch, bool, wrappers->all.count);
    for (size_t id = 0; id < selection->profile->frames.count; id++) {
        if (!(selection->folding.flags[id] & HPA_IS_WRAPPER))
            continue;
        ptrdiff_t index = hpa_wrapper_of(wrappers, selection->traits, &selection->frames.items[id])
                          - wrappers->all.items;
        is_here[index] = true;
        weights[index] += of_frame[id];
    }
    /* The others were folded in another input of the command. */
    for (size_t index = 0; index < wrappers->all.count; index++)
        weights[index] += !is_here[index] && wrappers->all.items[index].verdict >= HPA_WRAPPER;
    hpa_ranking ranking = hpa_rank(scratch, weights, wrappers->all.count);
    HPA_EACH (ranked, ranking)
        HPA_PUSH(pool, list, &wrappers->all.items[ranked->id]);
    hpa_pool_free(scratch);
    return list;
}

const hpa_frame *hpa_folded_nameless_frame(const hpa_selection *selection, const hpa_row *row)
{
    if (!row->has_nameless_code)
        return NULL;
    const hpa_frame *found = NULL;
    for (uint32_t level = 0; level < row->folded; level++) {
        const hpa_record *stack = &selection->profile->records.items[row->record];
        unsigned flags = selection->folding.flags[stack->frames[level]];
        if (flags & (HPA_IS_ALLOCATOR | HPA_IS_NAMED_ALLOCATOR | HPA_IS_WRAPPER))
            found = NULL;
        else if (!found && (flags & (HPA_IS_NAMELESS | HPA_IS_HIDDEN)) == HPA_IS_NAMELESS
                 && !hpa_is_plumbing(selection->traits, stack, level))
            found = &selection->frames.items[stack->frames[level]];
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a row has a frame. */
    return selection->frames.items[row->frames[0]].kind == HPA_FRAME_CODE ? found : NULL;
}
