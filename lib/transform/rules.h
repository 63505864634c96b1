/* What is allocator plumbing, and what lies outside a program's own code. All are lists of
 * patterns for hpa_matches_any, tested on bare names. */
#pragma once

/* Rule 1: by name. */
extern const char HPA_ALLOCATOR_NAMES[];
extern const char HPA_RUST_LIBRARY_NAMES[];

/* Rule 2: by file. Inlined frames have no namespace, and mostly no directory. */
extern const char HPA_LIBRARY_PATHS[];
extern const char HPA_CXX_HEADERS[];       /* for an unqualified name, in a C++ program */
extern const char HPA_QT_HEADERS[];        /* likewise */
extern const char HPA_HASHBROWN_FILES[];   /* in a Rust program */
extern const char HPA_HASHBROWN_FACADES[]; /* only where they call the files above */

/* Rule 3: by the module's base name. Rule 4, by address, needs no list. */
extern const char HPA_LIBRARY_MODULES[];

extern const char HPA_CXX_SIGNS[]; /* names, files and modules that show a program's language */
extern const char HPA_RUST_SIGNS[];

extern const char HPA_MAIN_NAMES[];
extern const char HPA_RUNTIME_NAMES[]; /* these call main, or a thread's function */
extern const char HPA_LOADER_NAMES[];
extern const char HPA_LOADER_FILES[];
extern const char HPA_LOADER_MODULES[];

extern const char HPA_PLAIN_ALLOCATORS[]; /* too ordinary to mention under "Through" */
extern const char HPA_REGROWERS[];        /* these move a block to a larger one */

/* What a folded frame says about the container. Ends with a row of NULLs. */
typedef struct {
    const char *container, *names, *files;
} hpa_container_rule;

extern const hpa_container_rule HPA_CONTAINERS[];
