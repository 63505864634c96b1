#include "transform/part.h"

#include "transform/near_match.h"

static uint8_t *gaps_under_patterns(hpa_pool *pool, const hpa_selection *selection,
                                    const char *pattern)
{
    bool *may_match = HPA_NEW(pool, bool, selection->profile->frames.count);
    if (pattern)
        hpa_find_near_matches(selection, pattern, may_match);
    HPA_EACH (focus, selection->options.focus)
        hpa_find_near_matches(selection, *focus, may_match);
    HPA_EACH (ignore, selection->options.ignore)
        hpa_find_near_matches(selection, *ignore, may_match);
    return hpa_stack_gaps(pool, selection->profile, selection->traits, may_match);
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
                     .gaps = gaps_under_patterns(pool, selection, pattern),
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
        part.is_ambiguous =
            part.is_ambiguous || (membership != HPA_OUTSIDE && membership != HPA_INSIDE);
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
