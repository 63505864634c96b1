#include "transform/traits.h"

#include "transform/clean_name.h"
#include "transform/rules.h"
#include "transform/short_name.h"

typedef struct {
    bool is_known;
    bool is_plumbing, is_named_allocator, is_regrower;
    bool is_hashbrown, is_hashbrown_facade;
    bool is_rust_library, is_precompiled_rust;
    const char *container; /* or else the function's name, if that is worth telling */
    bool names_container;
} frame_traits;

struct hpa_traits {
    hpa_pool *pool;
    const hpa_profile *profile;
    hpa_strings alloc_fns;
    bool is_cxx, is_rust;
    frame_traits *frames;
    hpa_map names_by_function;
    HPA_VEC(hpa_names) names;

    /* The last group of frames with one address, so that a long one is scanned once. */
    const hpa_frame_id *group_start, *group_last;
};

hpa_traits *hpa_traits_new(hpa_pool *pool, const hpa_profile *profile, const hpa_strings *alloc_fns)
{
    hpa_traits *traits = HPA_NEW(pool, hpa_traits, 1);
    *traits = (hpa_traits){.pool = pool,
                           .profile = profile,
                           .alloc_fns = *alloc_fns,
                           .frames = HPA_NEW(pool, frame_traits, profile->frames.count)};
    /* A C project may have a hashtable.h of its own. */
    HPA_EACH (frame, profile->frames) {
        const char *file = hpa_base_name(frame->file);
        traits->is_cxx = traits->is_cxx || hpa_matches_any(HPA_CXX_SIGNS, file)
                         || hpa_matches_any(HPA_CXX_SIGNS, frame->function);
        traits->is_rust = traits->is_rust || hpa_matches_any(HPA_RUST_SIGNS, file);
    }
    return traits;
}

hpa_names hpa_frame_names(hpa_traits *traits, const hpa_frame *frame)
{
    if (!frame->function)
        return (hpa_names){0};
    uint32_t id = hpa_map_put(traits->pool, &traits->names_by_function, (uintptr_t)frame->function,
                              (uint32_t)traits->names.count);
    if (id == traits->names.count) {
        const char *clean = hpa_clean_name(traits->pool, frame->function);
        HPA_PUSH(traits->pool, traits->names,
                 (hpa_names){clean, hpa_short_name(traits->pool, clean, HPA_BARE)});
    }
    return traits->names.items[id];
}

static const char *without_alias_prefix(const char *name)
{
    hpa_text rest = hpa_text_of(name);
    hpa_take(&rest, "__GI_");
    if (!hpa_take(&rest, "__libc_") && hpa_take(&rest, "__"))
        hpa_take(&rest, "_");
    return rest.data;
}

bool hpa_name_matches(const char *patterns, const char *bare_name)
{
    if (!bare_name)
        return false;
    return hpa_matches_any(patterns, bare_name)
           || (bare_name[0] == '_' && hpa_matches_any(patterns, without_alias_prefix(bare_name)));
}

uint8_t hpa_frame_landmarks(hpa_traits *traits, const hpa_frame *frame)
{
    const char *name = hpa_frame_names(traits, frame).bare;
    const char *file = hpa_base_name(frame->file);
    bool is_thread_start = hpa_same(name, "clone") && (!file || hpa_same(file, "clone.S"));
    bool is_crate_main = traits->is_rust && name && hpa_ends(hpa_text_of(name), "::main");
    return (uint8_t)((hpa_matches_any(HPA_MAIN_NAMES, name) ? HPA_IS_MAIN : 0)
                     | (is_thread_start || hpa_matches_any(HPA_RUNTIME_NAMES, name) ? HPA_IS_RUNTIME
                                                                                    : 0)
                     | (hpa_matches_any(HPA_LOADER_NAMES, name)
                                || hpa_matches_any(HPA_LOADER_FILES, file)
                            ? HPA_IS_LOADER
                            : 0)
                     | (hpa_matches_any(HPA_LOADER_MODULES, hpa_base_name(frame->module))
                            ? HPA_IS_IN_LOADER_MODULE
                            : 0)
                     | (is_crate_main ? HPA_IS_CRATE_MAIN : 0));
}

static bool is_library_header(const hpa_traits *traits, const hpa_frame *frame, hpa_names names)
{
    const char *file = hpa_base_name(frame->file);
    if (!traits->is_cxx || !file || (names.bare && hpa_last_component(names.bare) != names.bare))
        return false;
    /* Without inline information, a function's own frame can carry the line of a header that it
     * inlined. Valgrind prints the arguments of real functions only. */
    if (names.clean
        && (hpa_matches_any(HPA_MAIN_NAMES, names.clean) || hpa_ends(hpa_text_of(names.clean), ")"))
        && !hpa_starts(hpa_text_of(names.clean), "operator"))
        return false;
    return !strchr(file, '.') || hpa_matches_any(HPA_CXX_HEADERS, file)
           || hpa_matches_any(HPA_QT_HEADERS, file);
}

/* "<u8 as alloc::slice::ConvertVec>::to_vec" is the library's; "<shop::Order as ...>" is not. */
static bool is_library_trait_on_builtin(hpa_names names)
{
    const char *trait = names.clean && names.clean[0] == '<' ? strstr(names.clean, " as ") : NULL;
    return trait && !memchr(names.clean, ':', (size_t)(trait - names.clean))
           && hpa_matches_any(HPA_RUST_LIBRARY_NAMES, trait + strlen(" as "));
}

static bool is_in_library_path(const hpa_frame *frame, hpa_names names)
{
    return hpa_matches_any(HPA_LIBRARY_PATHS, frame->file)
           && !hpa_matches_any(HPA_MAIN_NAMES, names.bare);
}

static void find_container(frame_traits *result, const hpa_frame *frame, hpa_names names)
{
    for (const hpa_container_rule *rule = HPA_CONTAINERS; rule->container && !result->container;
         rule++)
        if (hpa_name_matches(rule->names, names.bare))
            result->container = rule->container;
    for (const hpa_container_rule *rule = HPA_CONTAINERS; rule->container && !result->container;
         rule++)
        if (hpa_matches_any(rule->files, hpa_base_name(frame->file))
            || hpa_matches_any(rule->files, frame->file))
            result->container = rule->container;
    result->names_container = result->container != NULL;
    if (!result->container && names.bare && !hpa_name_matches(HPA_PLAIN_ALLOCATORS, names.bare)
        && !hpa_same(names.bare, "UnknownInlinedFun"))
        result->container = hpa_starts(hpa_text_of(names.bare), "__")
                                ? without_alias_prefix(names.bare)
                                : names.bare;
}

static const frame_traits *traits_of(hpa_traits *traits, hpa_frame_id id)
{
    frame_traits *result = &traits->frames[id];
    const hpa_frame *frame = &traits->profile->frames.items[id];
    if (result->is_known || frame->kind != HPA_FRAME_CODE)
        return result;
    result->is_known = true;

    hpa_names names = hpa_frame_names(traits, frame);
    HPA_EACH (pattern, traits->alloc_fns)
        result->is_named_allocator = result->is_named_allocator
                                     || (names.bare
                                         && (hpa_wildcard_match(*pattern, names.bare)
                                             || hpa_wildcard_match(*pattern, names.clean)
                                             || hpa_wildcard_match(*pattern, frame->function)));
    bool is_qualified = names.bare && hpa_last_component(names.bare) != names.bare;
    result->is_rust_library =
        hpa_matches_any(HPA_RUST_LIBRARY_NAMES, names.bare) || is_library_trait_on_builtin(names);
    result->is_precompiled_rust =
        traits->is_rust && result->is_rust_library && hpa_base_name(frame->file) == frame->file;
    result->is_hashbrown =
        hpa_matches_any("hashbrown::*", names.bare)
        || (traits->is_rust && !is_qualified && hpa_matches_any(HPA_HASHBROWN_FILES, frame->file));
    result->is_hashbrown_facade =
        !is_qualified && hpa_matches_any(HPA_HASHBROWN_FACADES, frame->file);
    result->is_plumbing =
        result->is_named_allocator || result->is_hashbrown || result->is_rust_library
        || hpa_name_matches(HPA_ALLOCATOR_NAMES, names.bare) || is_in_library_path(frame, names)
        || is_library_header(traits, frame, names)
        || hpa_matches_any(HPA_LIBRARY_MODULES, hpa_base_name(frame->module));
    result->is_regrower = hpa_name_matches(HPA_REGROWERS, names.bare);
    find_container(result, frame, names);
    return result;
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

bool hpa_is_plumbing(hpa_traits *traits, const hpa_record *stack, uint32_t level)
{
    const hpa_frame *frame = &traits->profile->frames.items[stack->frames[level]];
    const frame_traits *own = traits_of(traits, stack->frames[level]);
    if (own->is_plumbing || frame->kind != HPA_FRAME_CODE)
        return own->is_plumbing;
    if (own->is_hashbrown_facade && level) {
        const frame_traits *callee = traits_of(traits, stack->frames[level - 1]);
        if (callee->is_hashbrown || callee->is_hashbrown_facade)
            return true;
    }
    if (!frame->function && level + 1 < stack->depth) {
        const char *caller =
            hpa_frame_names(traits, &traits->profile->frames.items[stack->frames[level + 1]]).bare;
        if (hpa_matches_any("alloc::*|hashbrown::*", caller))
            return true;
    }
    /* Rust's precompiled library prints as "allocate (alloc.rs:429)", like any user's file. */
    return traits->is_rust
           && traits_of(traits, physical_frame(traits, stack, level))->is_precompiled_rust;
}

bool hpa_is_named_allocator(hpa_traits *traits, hpa_frame_id frame)
{
    return traits_of(traits, frame)->is_named_allocator;
}

bool hpa_is_regrower(hpa_traits *traits, hpa_frame_id frame)
{
    return traits_of(traits, frame)->is_regrower;
}

const char *hpa_folded_container(hpa_traits *traits, const hpa_record *stack, uint32_t folded)
{
    const char *innermost = NULL, *outermost = NULL, *function = NULL;
    for (uint32_t level = 0; level < folded; level++) {
        const frame_traits *frame = traits_of(traits, stack->frames[level]);
        if (frame->is_named_allocator)
            return hpa_frame_names(traits,
                                   &traits->profile->frames.items[stack->frames[folded - 1]])
                .bare;
        if (frame->names_container)
            outermost = frame->container;
        else if (frame->container)
            function = frame->container;
        innermost = innermost ? innermost : outermost;
    }
    if (!outermost)
        return function;
    bool holds_strings = hpa_matches_any("std::string|QString", innermost) && innermost != outermost
                         && !hpa_matches_any("*tring*", outermost);
    if (!holds_strings)
        return outermost;
    hpa_text plain = hpa_text_of(outermost);
    hpa_take(&plain, "std::");
    return hpa_format(traits->pool, "%s in %s", innermost, plain.data);
}
