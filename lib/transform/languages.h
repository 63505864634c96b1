/* The rules that hold for one programming language only. To add a language, write its table in
 * languages.c or managed_languages.c, and list it in classifier.c. */
#pragma once

#include "model/profile.h"

/* The two forms of a function's name. */
typedef struct {
    const char *clean;     /* demangled */
    const char *bare;      /* also without arguments, template arguments and package directories */
    bool has_package_path; /* as "net/http.Serve" has; patterns then see the clean name too */
} hpa_names;

/* A set of the bits below, or of landmarks and the bits of folding.h. */
typedef uint32_t hpa_frame_flags;

/* Landmarks say where in a program a frame stands. */
enum {
    HPA_IS_MAIN = 1 << 0,
    HPA_IS_RUNTIME = 1 << 1, /* calls main, or a thread's function */
    HPA_IS_LOADER = 1 << 2,
    HPA_IS_IN_LOADER_MODULE = 1 << 3,
    HPA_IS_CRATE_MAIN = 1 << 4,
    HPA_IS_ALLOCATOR = 1 << 5, /* such as malloc: all that it calls is plumbing too */
    HPA_IS_NAMELESS = 1 << 6,
    HPA_IS_GO_LIBRARY = 1 << 7,
    HPA_LANDMARKS = (1 << 12) - 1
};

/* Tags are what else the rules say about a frame. Other files ask for them through traits.h. */
enum {
    HPA_TAG_LIBRARY = 1 << 12, /* the frame only passes an allocation on */
    HPA_TAG_RUNTIME_LIBRARY = 1 << 13,
    HPA_TAG_PLAIN_ALLOCATOR = 1 << 14,
    HPA_TAG_REGROWER = 1 << 15,
    HPA_TAG_CXX_HEADER = 1 << 16,
    HPA_TAG_RUST = 1 << 17, /* the frames that share its address may make it plumbing */
    HPA_TAG_RUST_LIBRARY = 1 << 18,
    HPA_TAG_RUST_PRECOMPILED = 1 << 19,
    HPA_TAG_RUST_ALLOC_FILE = 1 << 20,
    HPA_TAG_RUST_GENERIC_FILE = 1 << 21,
    HPA_TAG_HASHBROWN = 1 << 22,
    HPA_TAG_HASHBROWN_FILE = 1 << 23,
    HPA_TAG_HASHBROWN_FACADE = 1 << 24,
    HPA_TAG_DEPENDENCY = 1 << 25 /* plumbing if the program's own code is among its callers */
};

/* The string of a frame that a rule is tested on. */
typedef enum {
    HPA_ON_NAME,
    HPA_ON_PATH,
    HPA_ON_FILE_NAME,
    HPA_ON_MODULE_NAME,
    HPA_RULE_SUBJECTS
} hpa_rule_subject;

/* A frame whose subject matches one of the wildcard patterns gets the flags. */
typedef struct {
    hpa_rule_subject subject;
    hpa_frame_flags flags;
    const char *patterns;
} hpa_rule;

/* What a frame of plumbing is called under "Through". */
typedef struct {
    /* Its container or package, or else its function; NULL if too ordinary to mention. */
    const char *name;
    bool is_container;
} hpa_library_role;

/* Any field may be left out. */
typedef struct {
    /* Where the reader does not give a frame's language, the frame gets the rules of every language
     * that the profile shows a sign of: a source file or a function's name. */
    const char *source_files;
    bool ignores_library_files; /* a library's source file is no sign */
    bool (*is_typical_name)(const char *function);

    const hpa_rule *rules; /* ends with a row of zeros */

    /* For names with a package path: returns the bare name, or NULL if `clean` is not such a name.
     */
    const char *(*shorten)(hpa_pool *pool, const char *clean);

    /* For what patterns cannot express: returns `flags` with bits added or removed. */
    hpa_frame_flags (*refine)(const hpa_frame *frame, hpa_names names, hpa_frame_flags flags);

    /* For a frame of the runtime or of a dependency. Only the managed languages have this. Their
     * names are not demangled, and the common rules, which are for native code, do not apply. */
    hpa_library_role (*role)(hpa_pool *pool, const hpa_frame *frame, hpa_names names);
} hpa_language_table;

extern const hpa_language_table hpa_cxx_table, hpa_rust_table, hpa_go_table;

/* The rules for all frames, ending with a row of zeros. They include the names that no other
 * language would use, such as "hashbrown::*", since many profiles have no sign of a language. */
extern const hpa_rule hpa_common_rules[];

/* Whether the bare name has a namespace or a class. */
bool hpa_is_qualified(hpa_names names);
