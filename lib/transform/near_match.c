#include "transform/near_match.h"

#include "transform/frame_pattern.h"
#include "transform/short_name.h"

/* ---- Inlined functions without their class ---- */

/* Valgrind calls an inlined Cache::insert just "insert". It prints the arguments of real functions.
 */
static bool lacks_qualifier(hpa_traits *traits, const hpa_frame *frame)
{
    hpa_names names = hpa_frame_names(traits, frame);
    return frame->kind == HPA_FRAME_CODE && frame->file && names.bare
           && hpa_last_component(names.bare) == names.bare
           && (!hpa_ends(hpa_text_of(names.clean), ")") || hpa_same(names.clean, "operator()"))
           && !(hpa_frame_landmarks(traits, frame) & HPA_ENTRY_POINTS)
           && !hpa_is_in_runtime_library(traits, frame);
}

/* "cache" for both src/cache.cpp and include/cache.h. */
static hpa_text stem_of(const char *file)
{
    const char *name = hpa_base_name(file);
    return (hpa_text){name, strcspn(name, ".")};
}

/* Such a function may be a member of a class that the pattern matches if the pattern has its name,
 * or if it comes from the same source file as another member, or from that file's header. */
static void find_inlined_members(hpa_pool *pool, const hpa_selection *selection,
                                 const char *pattern, const bool *matches, bool *may_match)
{
    const hpa_profile *profile = selection->profile;
    hpa_interner stems = {0};
    for (size_t id = 0; matches && id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        const char *name = matches[id] ? hpa_frame_names(selection->traits, frame).bare : NULL;
        /* A pattern that has the function's own name would have matched it when inlined, too. */
        if (name && frame->file && hpa_last_component(name) != name
            && !strstr(pattern, hpa_last_component(name)))
            hpa_intern(pool, &stems, stem_of(frame->file));
    }
    if (!stems.keys.count && !strstr(pattern, "::"))
        return;
    for (size_t id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        if (!lacks_qualifier(selection->traits, frame))
            continue;
        const char *member =
            hpa_format(pool, "::%s", hpa_frame_names(selection->traits, frame).bare);
        may_match[id] |=
            strstr(pattern, member) || hpa_interner_find(&stems, stem_of(frame->file)) != HPA_NONE;
    }
}

/* ---- Frames of a library without its name ---- */

/* Valgrind names the source file of a frame that has one, in place of its library. Such a frame may
 * be in a library that the pattern matches if their addresses are close. */
static void find_neighbours_in_library(const hpa_selection *selection, const bool *matches,
                                       bool *may_match)
{
    enum { USUAL_LIBRARY_BYTES = 16 << 20 };
    const hpa_profile *profile = selection->profile;
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t id = 0; matches && id < profile->frames.count; id++) {
        uint64_t address = matches[id] ? profile->frames.items[id].address : 0;
        lowest = address ? HPA_MIN(lowest, address) : lowest;
        highest = HPA_MAX(highest, address);
    }
    lowest -= HPA_MIN(lowest, USUAL_LIBRARY_BYTES);
    highest += HPA_MIN(UINT64_MAX - highest, USUAL_LIBRARY_BYTES);
    for (size_t id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        may_match[id] |=
            frame->kind == HPA_FRAME_CODE && !frame->module
            && (!frame->address || (frame->address >= lowest && frame->address <= highest))
            && !hpa_is_in_runtime_library(selection->traits, frame);
    }
}

void hpa_find_near_matches(const hpa_selection *selection, const char *pattern, bool *may_match)
{
    hpa_pool *scratch = hpa_pool_new(selection->pool);
    const hpa_profile *profile = selection->profile;
    const bool *matches = hpa_matching_frames(scratch, selection, pattern, "the pattern");
    bool names_library = hpa_pattern_names_library(scratch, profile, pattern);
    if (names_library)
        find_neighbours_in_library(selection, matches, may_match);
    else
        find_inlined_members(scratch, selection, pattern, matches, may_match);
    /* A nameless frame may be any function. It is in a library only if it has no other module. */
    for (size_t id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        may_match[id] |= hpa_is_nameless(selection->traits, frame)
                         && !hpa_is_in_runtime_library(selection->traits, frame)
                         && (!names_library || !(frame->module || frame->file));
    }
    hpa_pool_free(scratch);
}
