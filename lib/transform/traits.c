#include "transform/traits.h"

#include "base/wildcards.h"
#include "model/mapping.h"
#include "transform/clean_name.h"
#include "transform/go_name.h"
#include "transform/rules.h"
#include "transform/short_name.h"

/* The lists of rules.c that a string is on, above the landmarks of traits.h. */
enum {
    LIBRARY = 1 << 8,
    RUST_LIBRARY = 1 << 9,
    CXX_HEADER = 1 << 10,
    HASHBROWN = 1 << 11,
    HASHBROWN_FACADE = 1 << 12,
    PLAIN = 1 << 13,
    REGROWER = 1 << 14,
    CXX_SIGN = 1 << 15,
    RUST_SIGN = 1 << 16,
    GO_SIGN = 1 << 17,
    RUST_ALLOC_FILE = 1 << 18,
    RUST_GENERIC_FILE = 1 << 19,
    RUNTIME_MODULE = 1 << 20,
    LANDMARKS = LIBRARY - 1,
    ALSO_FOR_ALIASES = HPA_IS_ALLOCATOR | LIBRARY | PLAIN | REGROWER
};

/* Which string of a frame a list is for. */
typedef enum { BARE_NAME, PATH, FILE_NAME, MODULE_NAME, SUBJECTS } rule_subject;

static const struct {
    rule_subject subject;
    uint32_t tags;
    const char *patterns;
} RULES[] = {
    {BARE_NAME, LIBRARY | HPA_IS_ALLOCATOR, HPA_ALLOCATOR_NAMES},
    {BARE_NAME, LIBRARY, HPA_LIBRARY_NAMES},
    {BARE_NAME, RUST_LIBRARY, HPA_RUST_LIBRARY_NAMES},
    {BARE_NAME, HASHBROWN, "hashbrown::*"},
    {BARE_NAME, HPA_IS_MAIN, HPA_MAIN_NAMES},
    {BARE_NAME, HPA_IS_RUNTIME, HPA_RUNTIME_NAMES},
    {BARE_NAME, HPA_IS_LOADER, HPA_LOADER_NAMES},
    {BARE_NAME, HPA_IS_NAMELESS, HPA_PLACEHOLDER_NAMES},
    {BARE_NAME, PLAIN, HPA_PLAIN_ALLOCATORS},
    {BARE_NAME, REGROWER, HPA_REGROWERS},
    {PATH, LIBRARY, HPA_LIBRARY_PATHS},
    {PATH, RUST_ALLOC_FILE, HPA_RUST_ALLOC_FILES},
    {PATH, RUST_GENERIC_FILE, HPA_RUST_GENERIC_FILES},
    {PATH, HASHBROWN, HPA_HASHBROWN_FILES},
    {PATH, HASHBROWN_FACADE, HPA_HASHBROWN_FACADES},
    {FILE_NAME, LIBRARY, HPA_LIBRARY_FILES},
    {FILE_NAME, CXX_HEADER, HPA_CXX_HEADERS},
    {FILE_NAME, HPA_IS_LOADER, HPA_LOADER_FILES},
    {FILE_NAME, CXX_SIGN, HPA_CXX_SIGNS},
    {FILE_NAME, RUST_SIGN, HPA_RUST_SIGNS},
    {FILE_NAME, GO_SIGN, HPA_GO_SIGNS},
    {MODULE_NAME, RUNTIME_MODULE, HPA_RUNTIME_MODULES},
    {MODULE_NAME, LIBRARY | RUNTIME_MODULE | PLAIN | HPA_IS_ALLOCATOR, HPA_ALLOCATOR_MODULES},
    {MODULE_NAME, LIBRARY | RUNTIME_MODULE, HPA_PROFILER_MODULES},
    {MODULE_NAME, LIBRARY, HPA_LIBRARY_MODULES},
    {MODULE_NAME, HPA_IS_IN_LOADER_MODULE, HPA_LOADER_MODULES},
};

typedef struct {
    bool is_known, is_plumbing, is_regrower;
    bool is_hashbrown, is_hashbrown_facade, is_precompiled_rust;
    bool is_in_rust_alloc_file, may_be_rust_generic;
    bool is_interceptor, has_role;
    hpa_library_role role;
} frame_traits;

struct hpa_traits {
    hpa_pool *pool;
    const hpa_profile *profile;
    bool is_cxx, is_rust, is_go;
    frame_traits *frames;
    hpa_wildcards rules[SUBJECTS];
    hpa_wildcards container_names, container_files; /* a tag is a row of HPA_CONTAINERS */

    /* By the address of a frame's string, since equal ones are one pointer. */
    hpa_map names_by_function, tags_by_file, tags_by_module;
    HPA_VEC(hpa_names) names;
    hpa_ids name_tags;

    /* The last group of frames with one address, so that a long one is scanned once. */
    const hpa_frame_id *group_start, *group_last;
};

static uint32_t tags_of(hpa_traits *traits, rule_subject subject, const char *string)
{
    return (uint32_t)hpa_matching_tags(&traits->rules[subject], string);
}

static uint32_t file_tags(hpa_traits *traits, const char *file)
{
    uint32_t tags = file ? hpa_map_get(&traits->tags_by_file, (uintptr_t)file) : 0;
    if (tags != HPA_NONE)
        return tags;
    const char *name = hpa_base_name(file);
    return hpa_map_put(traits->pool, &traits->tags_by_file, (uintptr_t)file,
                       tags_of(traits, PATH, file) | tags_of(traits, FILE_NAME, name)
                           | (strchr(name, '.') ? 0 : CXX_HEADER));
}

static uint32_t module_tags(hpa_traits *traits, const char *module)
{
    uint32_t tags = module ? hpa_map_get(&traits->tags_by_module, (uintptr_t)module) : 0;
    return tags != HPA_NONE ? tags
                            : hpa_map_put(traits->pool, &traits->tags_by_module, (uintptr_t)module,
                                          tags_of(traits, MODULE_NAME, hpa_base_name(module)));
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

static bool is_qualified(hpa_names names)
{
    return names.bare && hpa_last_component(names.bare) != names.bare;
}

static const char *start_of_component(const char *name, const char *end)
{
    while (end > name && end[-1] != ':')
        end--;
    return end;
}

/* A template that is named as a container holds whatever its user puts in, whoever wrote it.
 * Returns the class with its namespace, "llvm::SmallVector", or NULL for any other function. */
static const char *generic_container_of(hpa_pool *pool, hpa_names names)
{
    if (!is_qualified(names) || !strchr(names.clean, '<'))
        return NULL;
    const char *end = hpa_last_component(names.bare) - strlen("::"),
               *start = start_of_component(names.bare, end),
               *class = hpa_copy(pool, hpa_between(start, end));
    if (!hpa_matches_any(HPA_CONTAINER_CLASSES, class)
        || !strstr(names.clean, hpa_format(pool, "%s<", class)))
        return NULL;
    if (start - names.bare > (ptrdiff_t)strlen("::"))
        start = start_of_component(names.bare, start - strlen("::"));
    return hpa_copy(pool, hpa_between(start, end));
}

static uint32_t name_index(hpa_traits *traits, const char *function)
{
    uint32_t index = hpa_map_put(traits->pool, &traits->names_by_function, (uintptr_t)function,
                                 (uint32_t)traits->names.count);
    if (index < traits->names.count)
        return index;
    hpa_names names = {.clean = hpa_clean_name(traits->pool, function)};
    names.is_go = traits->is_go && hpa_go_package(names.clean).length && !strstr(names.clean, "::")
                  && !strstr(names.clean, "+0x");
    names.bare = names.is_go ? hpa_short_go_name(traits->pool, names.clean)
                             : hpa_short_name(traits->pool, names.clean, HPA_BARE);
    uint32_t tags = tags_of(traits, BARE_NAME, names.is_go ? names.clean : names.bare);
    if (names.bare[0] == '_')
        tags |= tags_of(traits, BARE_NAME, without_alias_prefix(names.bare)) & ALSO_FOR_ALIASES;
    if (generic_container_of(traits->pool, names))
        tags |= LIBRARY;
    HPA_PUSH(traits->pool, traits->names, names);
    HPA_PUSH(traits->pool, traits->name_tags,
             names.is_go ? tags & (HPA_IS_MAIN | HPA_IS_RUNTIME | PLAIN) : tags);
    return index;
}

static uint32_t name_tags(hpa_traits *traits, const hpa_frame *frame)
{
    if (!frame->function)
        return HPA_IS_NAMELESS;
    uint32_t index = name_index(traits, frame->function);
    return traits->name_tags.items[index];
}

/* For a profile without files. */
static uint32_t signs_in_name(const char *function)
{
    if (!function)
        return 0;
    hpa_text name = hpa_text_of(function);
    if (hpa_starts(name, "_Z") || hpa_starts(name, "operator new") || strstr(function, "std::"))
        return CXX_SIGN;
    return strstr(function, ".(*") || hpa_equals(name, "runtime.main")
                   || hpa_equals(name, "runtime.goexit") || hpa_equals(name, "runtime.mallocgc")
               ? GO_SIGN
               : 0;
}

/* A sanitizer's stack starts in its own malloc, which Clang links into the program. */
static void mark_interceptors(hpa_traits *traits)
{
    const hpa_profile *profile = traits->profile;
    if (!hpa_same(profile->properties[HPA_PROPERTY_PROFILER], "LeakSanitizer"))
        return;
    HPA_EACH (record, profile->records)
        if (record->depth > 1 && !profile->frames.items[record->frames[0]].function)
            traits->frames[record->frames[0]].is_interceptor = true;
}

hpa_traits *hpa_traits_new(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_traits *traits = HPA_NEW(pool, hpa_traits, 1);
    traits->pool = pool;
    traits->profile = profile;
    traits->frames = HPA_NEW(pool, frame_traits, profile->frames.count);
    for (size_t i = 0; i < HPA_COUNT(RULES); i++)
        hpa_add_wildcards(pool, &traits->rules[RULES[i].subject], RULES[i].patterns, RULES[i].tags);
    for (size_t row = 0; HPA_CONTAINERS[row].container; row++) {
        hpa_add_wildcards(pool, &traits->container_names, HPA_CONTAINERS[row].names, 1ULL << row);
        hpa_add_wildcards(pool, &traits->container_files, HPA_CONTAINERS[row].files, 1ULL << row);
    }
    /* The language decides which rules hold: a C project may have a hashtable.h of its own. A
     * sanitizer's runtime is written in C++, whatever the program is. */
    uint32_t signs = 0;
    HPA_EACH (frame, profile->frames) {
        uint32_t of_file = file_tags(traits, frame->file);
        /* Mangled names are long to search, and their start says all. */
        bool is_mangled = frame->function && strncmp(frame->function, "_Z", 2) == 0;
        signs |= (of_file & LIBRARY ? of_file & ~(uint32_t)CXX_SIGN : of_file)
                 | (is_mangled ? CXX_SIGN : signs_in_name(frame->function));
    }
    traits->is_cxx = signs & CXX_SIGN;
    traits->is_rust = signs & RUST_SIGN;
    traits->is_go = signs & GO_SIGN;
    mark_interceptors(traits);
    HPA_EACH (frame, profile->frames)
        if (frame->kind == HPA_FRAME_CODE && frame->function)
            name_index(traits, frame->function);
    return traits;
}

hpa_names hpa_frame_names(hpa_traits *traits, const hpa_frame *frame)
{
    if (!frame->function)
        return (hpa_names){0};
    uint32_t index = name_index(traits, frame->function);
    return traits->names.items[index];
}

const hpa_names *hpa_all_names(hpa_traits *traits, size_t *count)
{
    *count = traits->names.count;
    return traits->names.items;
}

bool hpa_is_nameless(hpa_traits *traits, const hpa_frame *frame)
{
    return frame->kind == HPA_FRAME_CODE && (name_tags(traits, frame) & HPA_IS_NAMELESS);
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
    if (frame->kind != HPA_FRAME_CODE)
        return 0;
    hpa_names names = hpa_frame_names(traits, frame);
    uint32_t tags = name_tags(traits, frame) | file_tags(traits, frame->file)
                    | module_tags(traits, frame->module);
    if (hpa_same(names.bare, "clone")
        && (!frame->file || hpa_same(hpa_base_name(frame->file), "clone.S")))
        tags |= HPA_IS_RUNTIME;
    if (traits->is_rust && names.bare && hpa_ends(hpa_text_of(names.bare), "::main"))
        tags |= HPA_IS_CRATE_MAIN;
    if (names.is_go && hpa_is_go_library(names.clean, frame->file))
        tags |= HPA_IS_GO_LIBRARY;
    return (uint8_t)(tags & LANDMARKS);
}

bool hpa_is_in_runtime_library(hpa_traits *traits, const hpa_frame *frame)
{
    return (module_tags(traits, frame->module) & (RUNTIME_MODULE | HPA_IS_IN_LOADER_MODULE))
           || (file_tags(traits, frame->file) & (LIBRARY | (traits->is_cxx ? CXX_HEADER : 0)));
}

/* Without inline information, a function's own frame can carry the line of a header that it
 * inlined. Valgrind prints the arguments of real functions only. */
static bool may_be_inlined(hpa_names names)
{
    return !is_qualified(names)
           && (!names.clean || !hpa_ends(hpa_text_of(names.clean), ")")
               || hpa_starts(hpa_text_of(names.clean), "operator"));
}

/* "<u8 as alloc::slice::ConvertVec>::to_vec" is the library's; "<shop::Order as ...>" is not. */
static bool is_library_trait_on_builtin(hpa_names names)
{
    const char *trait = names.clean && names.clean[0] == '<' ? strstr(names.clean, " as ") : NULL;
    return trait && !memchr(names.clean, ':', (size_t)(trait - names.clean))
           && hpa_matches_any(HPA_RUST_LIBRARY_NAMES, trait + strlen(" as "));
}

/* Whatever implements Extend or FromIterator is a collection; a closure in it is not. */
static bool collects(hpa_names names)
{
    return names.clean != names.bare && strchr(names.clean, '<') && strstr(names.clean, "::")
           && hpa_matches_any("*extend*|*from_iter|*from_par_iter|*alloc*",
                              hpa_last_component(names.bare))
           && hpa_matches_any(HPA_RUST_COLLECTING_IMPLS, names.clean);
}

/* Only the compiler's own library may use such names. */
static bool is_reserved_in_header(hpa_names names, const char *file)
{
    return names.bare && names.bare[0] == '_' && may_be_inlined(names)
           && hpa_matches_any("__*|_M_*|_S_*", names.bare) && hpa_ends(hpa_text_of(file), ".h");
}

static const frame_traits *traits_of(hpa_traits *traits, hpa_frame_id id)
{
    frame_traits *result = &traits->frames[id];
    const hpa_frame *frame = &traits->profile->frames.items[id];
    if (result->is_known || frame->kind != HPA_FRAME_CODE)
        return result;
    result->is_known = true;

    hpa_names names = hpa_frame_names(traits, frame);
    uint32_t name = name_tags(traits, frame), file = file_tags(traits, frame->file);
    if (name & HPA_IS_MAIN)
        return result;
    bool is_rust_library = (name & RUST_LIBRARY) || is_library_trait_on_builtin(names);
    result->is_precompiled_rust =
        traits->is_rust && is_rust_library && hpa_base_name(frame->file) == frame->file;
    result->is_hashbrown =
        (name & HASHBROWN) || (traits->is_rust && (file & HASHBROWN) && !is_qualified(names));
    result->is_hashbrown_facade = (file & HASHBROWN_FACADE) && !is_qualified(names);
    result->is_plumbing = ((name | file | module_tags(traits, frame->module)) & LIBRARY)
                          || result->is_interceptor || result->is_hashbrown || is_rust_library
                          || collects(names)
                          || (traits->is_cxx && is_reserved_in_header(names, frame->file))
                          || (traits->is_cxx && (file & CXX_HEADER) && may_be_inlined(names))
                          || (names.is_go && hpa_is_go_library(names.clean, frame->file));
    result->is_in_rust_alloc_file = (file & RUST_ALLOC_FILE) && !is_qualified(names);
    result->may_be_rust_generic = (file & RUST_GENERIC_FILE) && !is_qualified(names)
                                  && ((name & HPA_IS_NAMELESS) || strchr(names.clean, '<'));
    result->is_regrower = name & REGROWER;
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

/* Whether the frame is among those of Rust's library that are inlined around a call of the
 * allocator: "push<u8> (mod.rs:1993)" around "grow_one (raw_vec.rs:355)". */
static bool is_inlined_rust_library(hpa_traits *traits, const hpa_record *stack, uint32_t level)
{
    enum { DEEPEST_INLINING = 16 };
    const hpa_frame *frames = traits->profile->frames.items;
    for (uint32_t at = level; level - at < DEEPEST_INLINING; at--) {
        const frame_traits *own = traits_of(traits, stack->frames[at]);
        if (own->is_in_rust_alloc_file || (at < level && own->is_precompiled_rust))
            return true;
        if (!own->may_be_rust_generic || !at
            || frames[stack->frames[at]].address != frames[stack->frames[level]].address)
            break;
    }
    return false;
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
           && (traits_of(traits, physical_frame(traits, stack, level))->is_precompiled_rust
               || is_inlined_rust_library(traits, stack, level));
}

bool hpa_is_plumbing_settled(hpa_traits *traits, hpa_frame_id frame)
{
    const frame_traits *own = traits_of(traits, frame);
    return own->is_plumbing
           || (!traits->is_rust && !own->is_hashbrown_facade
               && traits->profile->frames.items[frame].function);
}

bool hpa_is_regrower(hpa_traits *traits, hpa_frame_id frame)
{
    return traits_of(traits, frame)->is_regrower;
}

static hpa_library_role find_role(hpa_traits *traits, const hpa_frame *frame)
{
    const char *bare = hpa_frame_names(traits, frame).bare;
    const char *name =
        bare && hpa_starts(hpa_text_of(bare), "__") ? without_alias_prefix(bare) : bare;
    uint64_t rows = hpa_matching_tags(&traits->container_names, bare)
                    | (name == bare ? 0 : hpa_matching_tags(&traits->container_names, name));
    if (!rows)
        rows = hpa_matching_tags(&traits->container_files, hpa_base_name(frame->file))
               | hpa_matching_tags(&traits->container_files, frame->file);
    if (rows)
        return (hpa_library_role){HPA_CONTAINERS[__builtin_ctzll(rows)].container, true};
    const char *container = generic_container_of(traits->pool, hpa_frame_names(traits, frame));
    if (container)
        return (hpa_library_role){container, true};
    if ((name_tags(traits, frame) | module_tags(traits, frame->module)) & (PLAIN | HPA_IS_NAMELESS))
        return (hpa_library_role){0};
    hpa_text intercepted = hpa_text_of(name);
    hpa_take(&intercepted, "interceptor_");
    return (hpa_library_role){intercepted.data, false};
}

hpa_library_role hpa_role_in_library(hpa_traits *traits, hpa_frame_id frame)
{
    frame_traits *known = &traits->frames[frame];
    if (!known->has_role)
        known->role = find_role(traits, &traits->profile->frames.items[frame]);
    known->has_role = true;
    return known->role;
}
