#include "transform/languages.h"

#include "transform/go_name.h"
#include "transform/rules.h"
#include "transform/short_name.h"

enum { RUNTIME_PLUMBING = HPA_TAG_LIBRARY | HPA_TAG_RUNTIME_LIBRARY };

const hpa_rule hpa_common_rules[] = {
    {HPA_ON_NAME, HPA_TAG_LIBRARY | HPA_IS_ALLOCATOR, HPA_ALLOCATOR_NAMES},
    {HPA_ON_NAME, HPA_TAG_LIBRARY, HPA_LIBRARY_NAMES},
    {HPA_ON_NAME, HPA_TAG_RUST_LIBRARY, HPA_RUST_LIBRARY_NAMES},
    {HPA_ON_NAME, HPA_TAG_HASHBROWN, "hashbrown::*"},
    {HPA_ON_NAME, HPA_IS_MAIN, HPA_MAIN_NAMES},
    {HPA_ON_NAME, HPA_IS_RUNTIME, HPA_RUNTIME_NAMES},
    {HPA_ON_NAME, HPA_IS_LOADER, HPA_LOADER_NAMES},
    {HPA_ON_NAME, HPA_IS_NAMELESS, HPA_PLACEHOLDER_NAMES},
    {HPA_ON_NAME, HPA_TAG_PLAIN_ALLOCATOR, HPA_PLAIN_ALLOCATORS},
    {HPA_ON_NAME, HPA_TAG_REGROWER, HPA_REGROWERS},
    {HPA_ON_PATH, RUNTIME_PLUMBING, HPA_LIBRARY_PATHS},
    {HPA_ON_PATH, HPA_TAG_HASHBROWN_FACADE, HPA_HASHBROWN_FACADES},
    {HPA_ON_FILE_NAME, RUNTIME_PLUMBING, HPA_LIBRARY_FILES},
    {HPA_ON_FILE_NAME, HPA_IS_LOADER, HPA_LOADER_FILES},
    {HPA_ON_MODULE_NAME, HPA_TAG_RUNTIME_LIBRARY, HPA_RUNTIME_MODULES},
    {HPA_ON_MODULE_NAME, RUNTIME_PLUMBING | HPA_TAG_PLAIN_ALLOCATOR | HPA_IS_ALLOCATOR,
     HPA_ALLOCATOR_MODULES},
    {HPA_ON_MODULE_NAME, RUNTIME_PLUMBING, HPA_PROFILER_MODULES},
    {HPA_ON_MODULE_NAME, HPA_TAG_LIBRARY, HPA_LIBRARY_MODULES},
    {HPA_ON_MODULE_NAME, HPA_TAG_RUNTIME_LIBRARY | HPA_IS_IN_LOADER_MODULE, HPA_LOADER_MODULES},
    {0},
};

bool hpa_is_qualified(hpa_names names)
{
    return names.bare && hpa_last_component(names.bare) != names.bare;
}

/* ---- C++ ---- */

static bool is_cxx_name(const char *function)
{
    return strncmp(function, "_Z", 2) == 0 || hpa_starts(hpa_text_of(function), "operator new")
           || strstr(function, "std::");
}

/* Without inline information, a function's own frame can carry the line of a header that it
 * inlined. Valgrind prints the arguments of real functions only. */
static bool may_be_inlined(hpa_names names)
{
    return !hpa_is_qualified(names)
           && (!names.clean || !hpa_ends(hpa_text_of(names.clean), ")")
               || hpa_starts(hpa_text_of(names.clean), "operator"));
}

static hpa_frame_flags refine_cxx(const hpa_frame *frame, hpa_names names, hpa_frame_flags flags)
{
    /* The standard headers, such as <vector>, have no extension. */
    if ((flags & HPA_TAG_CXX_HEADER) || (frame->file && !strchr(hpa_base_name(frame->file), '.')))
        flags |= may_be_inlined(names) ? RUNTIME_PLUMBING : HPA_TAG_RUNTIME_LIBRARY;
    /* Names such as _M_insert are reserved for the compiler's own library. */
    if (names.bare && names.bare[0] == '_' && may_be_inlined(names)
        && hpa_matches_any("__*|_M_*|_S_*", names.bare) && hpa_ends(hpa_text_of(frame->file), ".h"))
        flags |= HPA_TAG_LIBRARY;
    return flags;
}

const hpa_language_table hpa_cxx_table = {
    .source_files = "*.cpp|*.cc|*.cxx|*.C|*.tcc|stl_*.h|new_allocator.h",
    .ignores_library_files = true, /* a sanitizer's runtime is C++, whatever the program is */
    .is_typical_name = is_cxx_name,
    /* These hold only in C++, because a C project may have a hashtable.h of its own. */
    .rules = (const hpa_rule[]){{HPA_ON_FILE_NAME, HPA_TAG_CXX_HEADER, HPA_CXX_HEADERS}, {0}},
    .refine = refine_cxx,
};

/* ---- Rust ---- */

static hpa_frame_flags refine_rust(const hpa_frame *frame, hpa_names names, hpa_frame_flags flags)
{
    /* A file's name counts only for an inlined function, which has no path in its name. */
    const hpa_frame_flags by_file =
        HPA_TAG_RUST_ALLOC_FILE | HPA_TAG_RUST_GENERIC_FILE | HPA_TAG_HASHBROWN_FILE;
    if ((flags & by_file) && hpa_is_qualified(names))
        flags &= ~by_file;
    if (!(flags & HPA_IS_NAMELESS) && !strchr(names.clean, '<'))
        flags &= ~(hpa_frame_flags)HPA_TAG_RUST_GENERIC_FILE;
    if (flags & HPA_TAG_HASHBROWN_FILE)
        flags |= HPA_TAG_HASHBROWN;
    if ((flags & HPA_TAG_RUST_LIBRARY) && hpa_base_name(frame->file) == frame->file)
        flags |= HPA_TAG_RUST_PRECOMPILED;
    if (names.bare && hpa_ends(hpa_text_of(names.bare), "::main"))
        flags |= HPA_IS_CRATE_MAIN;
    return flags | HPA_TAG_RUST;
}

const hpa_language_table hpa_rust_table = {
    .source_files = "*.rs",
    .rules = (const hpa_rule[]){{HPA_ON_PATH, HPA_TAG_RUST_ALLOC_FILE, HPA_RUST_ALLOC_FILES},
                                {HPA_ON_PATH, HPA_TAG_RUST_GENERIC_FILE, HPA_RUST_GENERIC_FILES},
                                {HPA_ON_PATH, HPA_TAG_HASHBROWN_FILE, HPA_HASHBROWN_FILES},
                                {0}},
    .refine = refine_rust,
};

/* ---- Go ---- */

static bool is_go_name(const char *function)
{
    return strstr(function, ".(*")
           || (function[0] == 'r'
               && hpa_matches_any("runtime.main|runtime.goexit|runtime.mallocgc", function));
}

/* A Go program that uses cgo also has names from C and C++, and ones such as "libc.so+0x10". */
static const char *shorten_go(hpa_pool *pool, const char *clean)
{
    return hpa_go_package(clean).length && !strstr(clean, "::") && !strstr(clean, "+0x")
               ? hpa_short_go_name(pool, clean)
               : NULL;
}

static hpa_frame_flags refine_go(const hpa_frame *frame, hpa_names names, hpa_frame_flags flags)
{
    return names.has_package_path && hpa_is_go_library(names.clean, frame->file)
               ? flags | HPA_IS_GO_LIBRARY | HPA_TAG_LIBRARY
               : flags;
}

const hpa_language_table hpa_go_table = {
    .source_files = "*.go",
    .is_typical_name = is_go_name,
    .shorten = shorten_go,
    .refine = refine_go,
};
