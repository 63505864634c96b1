#include "transform/part.h"

/* ---- Incomplete stacks ---- */

enum { ENTRY_POINTS = HPA_IS_MAIN | HPA_IS_RUNTIME | HPA_IS_LOADER | HPA_IS_CRATE_MAIN };

/* Without the root that names a merged input. */
static hpa_record own_stack(const hpa_profile *profile, hpa_stack_id record)
{
    hpa_record stack = profile->records.items[record];
    if (stack.depth && profile->frames.items[stack.frames[stack.depth - 1]].kind == HPA_FRAME_INPUT)
        stack.depth--;
    return stack;
}

static hpa_gap gap_of(const hpa_profile *profile, const uint8_t *landmarks, hpa_record stack)
{
    if (!stack.depth)
        return HPA_GAP_NO_STACK;
    hpa_frame_id outermost = stack.frames[stack.depth - 1];
    if (profile->frames.items[outermost].kind == HPA_FRAME_THRESHOLD)
        return HPA_GAP_THRESHOLD;
    if (profile->frames.items[outermost].kind == HPA_FRAME_REMAINDER)
        return HPA_GAP_NO_STACK;
    if (!hpa_may_be_cut(profile, &stack) || (landmarks[outermost] & HPA_IS_IN_LOADER_MODULE))
        return HPA_NO_GAP;
    for (uint32_t level = 0; level < stack.depth; level++)
        if (landmarks[stack.frames[level]] & ENTRY_POINTS)
            return HPA_NO_GAP;
    return HPA_GAP_DEPTH;
}

/* A profiler's limit counts a function and those inlined into it, which share an address, once. */
static uint32_t unwound_depth(const hpa_profile *profile, hpa_record stack)
{
    uint32_t depth = 0;
    uint64_t callee = 0;
    for (uint32_t level = 0; level < stack.depth; level++) {
        uint64_t address = profile->frames.items[stack.frames[level]].address;
        depth += !address || address != callee;
        callee = address;
    }
    return depth;
}

/* Where no stack reaches an entry point, the program may just have none that is known. Then only
 * the deepest stacks can have met the profiler's limit, and only if that is a likely limit. */
static void trust_shallow_stacks(const hpa_profile *profile, uint8_t *gaps)
{
    enum { LEAST_LIKELY_LIMIT = 4 };
    if (hpa_find(hpa_text_of(profile->properties[HPA_PROPERTY_DESCRIPTION]), "--depth=")
        || profile->coverage.depth)
        return;
    uint32_t limit = LEAST_LIKELY_LIMIT;
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        limit = HPA_MAX(limit, unwound_depth(profile, own_stack(profile, record)));
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        if (gaps[record] == HPA_GAP_DEPTH
            && unwound_depth(profile, own_stack(profile, record)) < limit)
            gaps[record] = HPA_NO_GAP;
}

static uint8_t *gaps_of_records(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    uint8_t *landmarks = HPA_NEW(pool, uint8_t, profile->frames.count),
            *gaps = HPA_NEW(pool, uint8_t, profile->records.count);
    for (size_t id = 0; id < profile->frames.count; id++)
        landmarks[id] = hpa_frame_landmarks(selection->traits, &profile->frames.items[id]);
    bool has_whole_stack = false;
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        gaps[record] = (uint8_t)gap_of(profile, landmarks, own_stack(profile, record));
        has_whole_stack = has_whole_stack || gaps[record] == HPA_NO_GAP;
    }
    if (!has_whole_stack)
        trust_shallow_stacks(profile, gaps);
    return gaps;
}

/* ---- Membership ---- */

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
                     .gaps = gaps_of_records(pool, selection),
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
