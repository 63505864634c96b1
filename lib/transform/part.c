#include "transform/part.h"

#include "transform/frame_pattern.h"

static bool all_name_libraries(hpa_pool *pool, const hpa_profile *profile, hpa_strings patterns)
{
    HPA_EACH (pattern, patterns)
        if (!hpa_pattern_names_library(pool, profile, *pattern))
            return false;
    return true;
}

static bool is_about_libraries(hpa_pool *pool, const hpa_selection *selection, const char *pattern)
{
    const hpa_select_options *options = &selection->options;
    return (pattern || options->focus.count || options->ignore.count)
           && (!pattern || hpa_pattern_names_library(pool, selection->profile, pattern))
           && all_name_libraries(pool, selection->profile, options->focus)
           && all_name_libraries(pool, selection->profile, options->ignore);
}

static bool has_match(const hpa_record *stack, const bool *matches)
{
    for (uint32_t level = 0; matches && level < stack->depth; level++)
        if (matches[stack->frames[level]])
            return true;
    return false;
}

hpa_part hpa_part_of(hpa_pool *pool, const hpa_selection *selection, const char *pattern)
{
    const hpa_profile *profile = selection->profile;
    hpa_part part = {.selection = selection,
                     .unfocused = selection,
                     .memberships = HPA_NEW(pool, uint8_t, profile->records.count),
                     .gaps = hpa_stack_gaps(pool, profile, selection->traits,
                                            is_about_libraries(pool, selection, pattern)),
                     .is_whole = !pattern && !selection->is_filtered && !profile->coverage.filter};
    if (selection->options.focus.count) {
        hpa_select_options options = selection->options;
        options.focus = (hpa_strings){0};
        part.unfocused = hpa_select(pool, profile, &options);
    }
    const bool *matches =
        pattern ? hpa_matching_frames(pool, selection, pattern, "the budget's pattern") : NULL;
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        if (part.unfocused->row_of_record[record] == HPA_NONE)
            continue;
        bool is_complete = part.gaps[record] == HPA_NO_GAP;
        hpa_membership membership = is_complete ? HPA_OUTSIDE : HPA_PERHAPS_MATCHED;
        if (selection->row_of_record[record] != HPA_NONE
            && (!pattern || has_match(&profile->records.items[record], matches)))
            membership =
                is_complete || !selection->options.ignore.count ? HPA_INSIDE : HPA_PERHAPS_IGNORED;
        part.memberships[record] = (uint8_t)membership;
        part.is_found = part.is_found || membership >= HPA_PERHAPS_IGNORED;
        part.has_doubt = part.has_doubt || (membership != HPA_OUTSIDE && membership != HPA_INSIDE);
    }
    return part;
}

uint32_t *hpa_part_as_group(hpa_pool *pool, const hpa_part *part, hpa_membership least)
{
    size_t count = part->selection->profile->records.count;
    uint32_t *groups = HPA_NEW(pool, uint32_t, count);
    for (size_t record = 0; record < count; record++)
        groups[record] = part->memberships[record] >= least ? 0 : HPA_NONE;
    return groups;
}
