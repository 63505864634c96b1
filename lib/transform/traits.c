#include "transform/traits.h"

#include "model/managed.h"
#include "model/mapping.h"
#include "transform/rules.h"

typedef struct {
    hpa_wildcards container_names, container_files; /* a tag is a row of HPA_CONTAINERS */
    struct {
        bool is_known;
        hpa_library_role role;
    } * of_frame;
} library_roles;

struct hpa_traits {
    hpa_pool *pool;
    const hpa_profile *profile;
    const hpa_classifier *shared; /* other threads may be reading it */
    hpa_classifier own;           /* for frames that a selection makes up */
    library_roles *roles;         /* NULL until one is asked for */

    /* The last group of frames with one address, so that a long one is scanned once. */
    const hpa_frame_id *group_start, *group_last;

    /* Likewise the last stack with a dependency, and the level of its outermost own frame. */
    hpa_record scanned;
    uint32_t outermost_own;
};

hpa_traits *hpa_traits_new(hpa_pool *pool, const hpa_profile *profile,
                           const hpa_classifier *classifier)
{
    hpa_traits *traits = HPA_NEW(pool, hpa_traits, 1);
    traits->pool = traits->own.pool = pool;
    traits->profile = profile;
    traits->shared = classifier;
    traits->own.inferred_languages = classifier->inferred_languages;
    return traits;
}

const hpa_classifier *hpa_classifier_of(const hpa_traits *traits)
{
    return traits->shared;
}

/* The class of a frame in the profile's own array, or NULL for a copy or a made-up frame. */
static const hpa_frame_class *stored_class(const hpa_traits *traits, const hpa_frame *frame)
{
    size_t id = ((uintptr_t)frame - (uintptr_t)traits->profile->frames.items) / sizeof *frame;
    return id < traits->profile->frames.count ? &traits->shared->frames[id] : NULL;
}

static hpa_frame_flags flags_of(hpa_traits *traits, const hpa_frame *frame)
{
    const hpa_frame_class *stored = stored_class(traits, frame);
    return stored ? stored->flags : hpa_classify_frame(&traits->own, frame).flags;
}

static hpa_name_class function_of(hpa_traits *traits, const hpa_frame *frame)
{
    if (!frame->function)
        return (hpa_name_class){.flags = HPA_IS_NAMELESS};
    const hpa_frame_class *stored = stored_class(traits, frame);
    uint32_t index = stored ? stored->function : HPA_NONE;
    /* The name of a managed frame may depend on its file. */
    if (!stored && !hpa_is_managed(frame))
        index = hpa_map_get(&traits->shared->rulebooks[frame->language].index_of_function,
                            (uintptr_t)frame->function);
    if (index != HPA_NONE)
        return traits->shared->functions.items[index];
    index = hpa_classify_frame(&traits->own, frame).function;
    return traits->own.functions.items[index];
}

hpa_names hpa_frame_names(hpa_traits *traits, const hpa_frame *frame)
{
    return function_of(traits, frame).names;
}

bool hpa_name_matches(const char *patterns, const char *bare_name)
{
    if (!bare_name)
        return false;
    return hpa_matches_any(patterns, bare_name)
           || (bare_name[0] == '_'
               && hpa_matches_any(patterns, hpa_without_alias_prefix(bare_name)));
}

bool hpa_is_nameless(hpa_traits *traits, const hpa_frame *frame)
{
    return frame->kind == HPA_FRAME_CODE && (function_of(traits, frame).flags & HPA_IS_NAMELESS);
}

const char *hpa_shown_name(hpa_pool *pool, hpa_traits *traits, const hpa_frame *frame)
{
    const char *bare = hpa_frame_names(traits, frame).bare;
    if (hpa_same(bare, "UnknownInlinedFun"))
        return hpa_format(pool, "(inlined) %s:%" PRIu32,
                          frame->file ? hpa_base_name(frame->file) : "", frame->line);
    /* TraceMalloc's name for every frame without a symbol; only the offset tells them apart. */
    if (hpa_same(bare, "UNKNOWN"))
        return hpa_format(pool, "UNKNOWN+%" PRIu64, frame->offset);
    if (bare)
        return bare;
    if (hpa_has_module_offset(frame))
        return hpa_format(pool, "%s+0x%" PRIX64, hpa_base_name(frame->module), frame->offset);
    if (frame->label && !strchr(frame->label, ' ')) /* mpatrol's label is the bare address */
        return frame->label;
    return hpa_format(pool, "??? (0x%" PRIX64 ")", frame->address ? frame->address : frame->offset);
}

uint8_t hpa_frame_landmarks(hpa_traits *traits, const hpa_frame *frame)
{
    return (uint8_t)flags_of(traits, frame);
}

bool hpa_is_in_runtime_library(hpa_traits *traits, const hpa_frame *frame)
{
    return flags_of(traits, frame) & HPA_TAG_RUNTIME_LIBRARY;
}

static bool has_tag(const hpa_traits *traits, hpa_frame_id frame, hpa_frame_flags tags)
{
    return traits->shared->frames[frame].flags & tags;
}

/* Neighbouring frames with one address are inlined into the last of them. */
static hpa_frame_id physical_frame(hpa_traits *traits, const hpa_record *stack, uint32_t level)
{
    const hpa_frame_id *at = stack->frames + level;
    if ((uintptr_t)at < (uintptr_t)traits->group_start
        || (uintptr_t)at > (uintptr_t)traits->group_last) {
        const hpa_frame *frames = traits->profile->frames.items;
        traits->group_start = at;
        while (frames[*at].address && at + 1 < stack->frames + stack->depth
               && frames[at[1]].address == frames[*at].address)
            at++;
        traits->group_last = at;
    }
    return *traits->group_last;
}

/* Whether the frame is among those of Rust's library that are inlined around a call of the
 * allocator: "push<u8> (mod.rs:1993)" around "grow_one (raw_vec.rs:355)". */
static bool is_inlined_rust_library(hpa_traits *traits, const hpa_record *stack, uint32_t level)
{
    enum { DEEPEST_INLINING = 16 };
    const hpa_frame *frames = traits->profile->frames.items;
    for (uint32_t at = level; level - at < DEEPEST_INLINING; at--) {
        hpa_frame_id id = stack->frames[at];
        if (has_tag(traits, id, HPA_TAG_RUST_ALLOC_FILE)
            || (at < level && has_tag(traits, id, HPA_TAG_RUST_PRECOMPILED)))
            return true;
        if (!has_tag(traits, id, HPA_TAG_RUST_GENERIC_FILE) || !at
            || frames[id].address != frames[stack->frames[level]].address)
            break;
    }
    return false;
}

/* Whether the program's own code calls the frame, directly or not. */
static bool has_own_caller(hpa_traits *traits, const hpa_record *stack, uint32_t level)
{
    if (traits->scanned.frames != stack->frames || traits->scanned.depth != stack->depth) {
        traits->scanned = *stack;
        traits->outermost_own = 0;
        for (uint32_t at = 0;
             at < stack->depth && !has_tag(traits, stack->frames[at], HPA_IS_RUNTIME); at++)
            if (hpa_is_managed(&traits->profile->frames.items[stack->frames[at]])
                && !has_tag(traits, stack->frames[at], HPA_TAG_LIBRARY | HPA_TAG_DEPENDENCY))
                traits->outermost_own = at;
    }
    return level < traits->outermost_own;
}

bool hpa_is_plumbing(hpa_traits *traits, const hpa_record *stack, uint32_t level)
{
    hpa_frame_id id = stack->frames[level];
    if (has_tag(traits, id, HPA_TAG_LIBRARY))
        return true;
    if (has_tag(traits, id, HPA_TAG_DEPENDENCY))
        return has_own_caller(traits, stack, level);
    if (has_tag(traits, id, HPA_TAG_HASHBROWN_FACADE) && level
        && has_tag(traits, stack->frames[level - 1], HPA_TAG_HASHBROWN | HPA_TAG_HASHBROWN_FACADE))
        return true;
    const hpa_frame *frames = traits->profile->frames.items;
    if (has_tag(traits, id, HPA_IS_NAMELESS) && !frames[id].function && level + 1 < stack->depth
        && hpa_matches_any("alloc::*|hashbrown::*",
                           hpa_frame_names(traits, &frames[stack->frames[level + 1]]).bare))
        return true;
    /* Rust's precompiled library prints as "allocate (alloc.rs:429)", like any user's file. */
    return has_tag(traits, id, HPA_TAG_RUST)
           && (has_tag(traits, physical_frame(traits, stack, level), HPA_TAG_RUST_PRECOMPILED)
               || is_inlined_rust_library(traits, stack, level));
}

bool hpa_is_plumbing_settled(hpa_traits *traits, hpa_frame_id frame)
{
    return has_tag(traits, frame, HPA_TAG_LIBRARY)
           || (!has_tag(traits, frame, HPA_TAG_RUST | HPA_TAG_HASHBROWN_FACADE | HPA_TAG_DEPENDENCY)
               && traits->shared->frames[frame].function != HPA_NONE);
}

bool hpa_is_regrower(hpa_traits *traits, hpa_frame_id frame)
{
    return has_tag(traits, frame, HPA_TAG_REGROWER);
}

static library_roles *library_roles_new(hpa_pool *pool, size_t frames)
{
    library_roles *roles = HPA_NEW(pool, library_roles, 1);
    roles->of_frame = hpa_alloc(pool, frames, sizeof *roles->of_frame);
    for (size_t row = 0; HPA_CONTAINERS[row].container; row++) {
        hpa_add_wildcards(pool, &roles->container_names, HPA_CONTAINERS[row].names, 1ULL << row);
        hpa_add_wildcards(pool, &roles->container_files, HPA_CONTAINERS[row].files, 1ULL << row);
    }
    return roles;
}

static hpa_library_role find_role(hpa_traits *traits, const hpa_frame *frame)
{
    if (hpa_is_managed(frame))
        return frame->function && (flags_of(traits, frame) & (HPA_TAG_LIBRARY | HPA_TAG_DEPENDENCY))
                   ? hpa_language_tables[frame->language]->role(traits->pool, frame,
                                                                hpa_frame_names(traits, frame))
                   : (hpa_library_role){0};
    const char *bare = hpa_frame_names(traits, frame).bare;
    const char *name =
        bare && hpa_starts(hpa_text_of(bare), "__") ? hpa_without_alias_prefix(bare) : bare;
    uint64_t rows = hpa_matching_tags(&traits->roles->container_names, bare)
                    | (name == bare ? 0 : hpa_matching_tags(&traits->roles->container_names, name));
    if (!rows)
        rows = hpa_matching_tags(&traits->roles->container_files, hpa_base_name(frame->file))
               | hpa_matching_tags(&traits->roles->container_files, frame->file);
    if (rows)
        return (hpa_library_role){HPA_CONTAINERS[__builtin_ctzll(rows)].container, true};
    const char *container = hpa_generic_container_of(traits->pool, hpa_frame_names(traits, frame));
    if (container)
        return (hpa_library_role){container, true};
    if (flags_of(traits, frame) & (HPA_TAG_PLAIN_ALLOCATOR | HPA_IS_NAMELESS))
        return (hpa_library_role){0};
    hpa_text intercepted = hpa_text_of(name);
    hpa_take(&intercepted, "interceptor_");
    return (hpa_library_role){intercepted.data, false};
}

hpa_library_role hpa_role_in_library(hpa_traits *traits, hpa_frame_id frame)
{
    if (!traits->roles)
        traits->roles = library_roles_new(traits->pool, traits->profile->frames.count);
    library_roles *roles = traits->roles;
    if (!roles->of_frame[frame].is_known)
        roles->of_frame[frame].role = find_role(traits, &traits->profile->frames.items[frame]);
    roles->of_frame[frame].is_known = true;
    return roles->of_frame[frame].role;
}
