#include "transform/stack_coverage.h"

typedef struct {
    const hpa_profile *profile;
    hpa_traits *traits;
    uint8_t *landmarks;     /* by frame */
    const bool *is_unknown; /* by frame: a pattern cannot be tested on it */
} survey;

static const hpa_frame *frame_at(const survey *self, hpa_record stack, uint32_t level)
{
    return &self->profile->frames.items[stack.frames[level]];
}

/* The record without the root that names a merged input. */
static hpa_record own_stack(const survey *self, hpa_stack_id record)
{
    hpa_record stack = self->profile->records.items[record];
    if (stack.depth && frame_at(self, stack, stack.depth - 1)->kind == HPA_FRAME_INPUT)
        stack.depth--;
    return stack;
}

/* The level of the innermost entry point, such as main. The depth if there is none. */
static uint32_t entry_level(const survey *self, hpa_record stack)
{
    uint32_t level = 0;
    while (level < stack.depth && !(self->landmarks[stack.frames[level]] & HPA_ENTRY_POINTS))
        level++;
    return level;
}

/* ---- Whether a stack is whole ---- */

/* A C library without symbols starts a thread in two nameless frames: clone and start_thread. */
static bool starts_as_a_thread(const survey *self, hpa_record stack)
{
    enum { STARTING_FRAMES = 2 };
    uint32_t level = stack.depth;
    while (level && !frame_at(self, stack, level - 1)->function
           && hpa_is_in_runtime_library(self->traits, frame_at(self, stack, level - 1)))
        level--;
    return level && stack.depth - level == STARTING_FRAMES;
}

/* An unwinder that follows frame pointers can jump over functions that have none. The sign is that
 * it reaches the code that calls main, and has not met main. */
static bool skips_main(const survey *self, hpa_record stack, uint32_t entry)
{
    return !hpa_shows(&self->profile->coverage, HPA_SHOWS_UNWINDING)
           && hpa_starts(hpa_text_of(frame_at(self, stack, entry)->function), "__libc_start_");
}

static hpa_gap missing_frames_of(const survey *self, hpa_record stack)
{
    if (!stack.depth)
        return HPA_GAP_NO_STACK;
    uint32_t outermost = stack.depth - 1, entry = entry_level(self, stack);
    if (frame_at(self, stack, outermost)->kind == HPA_FRAME_THRESHOLD)
        return HPA_GAP_THRESHOLD;
    if (frame_at(self, stack, outermost)->kind == HPA_FRAME_REMAINDER)
        return HPA_GAP_NO_STACK;
    if (!hpa_may_be_cut(self->profile, &stack)
        || (self->landmarks[stack.frames[outermost]] & HPA_IS_IN_LOADER_MODULE))
        return HPA_NO_GAP;
    bool is_whole =
        entry < stack.depth ? !skips_main(self, stack, entry) : starts_as_a_thread(self, stack);
    return is_whole ? HPA_NO_GAP : HPA_GAP_DEPTH;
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

/* Where no stack reaches an entry point, the program may just have none that we know. If the
 * unwinder is reliable, only the deepest stacks can then have met the profiler's limit, and only if
 * that is a likely limit. */
static void trust_shallow_stacks(const survey *self, uint8_t *gaps)
{
    enum { LEAST_LIKELY_LIMIT = 4 };
    const hpa_profile *profile = self->profile;
    if (!hpa_shows(&profile->coverage, HPA_SHOWS_UNWINDING) || profile->coverage.depth
        || hpa_find(hpa_text_of(profile->properties[HPA_PROPERTY_DESCRIPTION]), "--depth="))
        return;
    uint32_t limit = LEAST_LIKELY_LIMIT;
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        limit = HPA_MAX(limit, unwound_depth(profile, own_stack(self, record)));
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        if (gaps[record] == HPA_GAP_DEPTH
            && unwound_depth(profile, own_stack(self, record)) < limit)
            gaps[record] = HPA_NO_GAP;
}

/* ---- Whether a stack is named ---- */

/* The allocator's own frames, and those that call the entry point, are not the program's. */
static bool has_unknown_frame(const survey *self, hpa_record stack)
{
    uint32_t end = entry_level(self, stack), first = 0;
    while (first < end && !self->is_unknown[stack.frames[first]])
        first++;
    if (first == end)
        return false;
    uint32_t level = 0;
    while (level < end && hpa_is_plumbing(self->traits, &stack, level))
        level++;
    while (level < end && !self->is_unknown[stack.frames[level]])
        level++;
    return level < end;
}

uint8_t *hpa_stack_gaps(hpa_pool *pool, const hpa_profile *profile, hpa_traits *traits,
                        const bool *may_match)
{
    uint8_t *gaps = HPA_NEW(pool, uint8_t, profile->records.count);
    hpa_pool *scratch = hpa_pool_new(pool);
    survey self = {profile, traits, HPA_NEW(scratch, uint8_t, profile->frames.count), may_match};
    for (size_t id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        self.landmarks[id] = hpa_frame_landmarks(traits, frame);
    }
    bool has_whole_stack = false;
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        gaps[record] = (uint8_t)missing_frames_of(&self, own_stack(&self, record));
        has_whole_stack = has_whole_stack || gaps[record] == HPA_NO_GAP;
    }
    if (!has_whole_stack)
        trust_shallow_stacks(&self, gaps);
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        if ((gaps[record] == HPA_NO_GAP || gaps[record] == HPA_GAP_DEPTH)
            && has_unknown_frame(&self, own_stack(&self, record)))
            gaps[record] = HPA_GAP_NAMELESS;
        else if (gaps[record] == HPA_NO_GAP && profile->coverage.lacks_frames)
            gaps[record] = HPA_GAP_DROPPED_FRAMES;
        else if (gaps[record] == HPA_NO_GAP && profile->coverage.has_unsure_names)
            gaps[record] = HPA_GAP_UNSURE_NAMES;
    hpa_pool_free(scratch);
    return gaps;
}
