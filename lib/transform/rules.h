/* What is allocator plumbing, and what lies outside a program's own code. All are lists of
 * patterns for hpa_matches_any, tested on bare names. */
#pragma once

/* Rule 1: by name. Also tested without the prefixes of glibc: "__GI___strdup" as "strdup". */
extern const char HPA_ALLOCATOR_NAMES[]; /* all that these call is folded with them */
extern const char HPA_LIBRARY_NAMES[];   /* these may call back into the program */
extern const char HPA_RUST_LIBRARY_NAMES[];
extern const char HPA_RUST_COLLECTING_IMPLS[]; /* tested on the clean name, which has the trait */
extern const char HPA_CONTAINER_CLASSES[];     /* tested on a class template's own name */
extern const char HPA_GO_LIBRARY_DIRECTORIES[];

/* Rule 2: by file. Inlined frames have no namespace, and mostly no directory. */
extern const char HPA_LIBRARY_PATHS[];
extern const char HPA_LIBRARY_FILES[];
/* For an unqualified name in a C++ program. A header without an extension counts too. */
extern const char HPA_CXX_HEADERS[];
/* The files of Rust's library, for which Valgrind gives no directory. A program may have files
 * with the generic names too, so those count only where they are inlined around an alloc file. */
extern const char HPA_RUST_ALLOC_FILES[];
extern const char HPA_RUST_GENERIC_FILES[];
extern const char HPA_HASHBROWN_FILES[];   /* in a Rust program */
extern const char HPA_HASHBROWN_FACADES[]; /* only where they call the files above */

/* Rule 3: by the module's base name. Rule 4, by address, needs no list. */
extern const char HPA_ALLOCATOR_MODULES[]; /* like HPA_ALLOCATOR_NAMES */
extern const char HPA_PROFILER_MODULES[];
extern const char HPA_LIBRARY_MODULES[];

extern const char HPA_MAIN_NAMES[];
extern const char HPA_THREAD_ENTRY_NAMES[];
extern const char HPA_RUNTIME_NAMES[]; /* these call main, or a thread's function */
extern const char HPA_LOADER_NAMES[];
extern const char HPA_LOADER_START_NAMES[]; /* what these call is the loader's own code */
extern const char HPA_LOADER_FILES[];
extern const char HPA_LOADER_MODULES[];

/* Where a distribution installs its libraries. */
extern const char HPA_SYSTEM_LIBRARY_PATHS[];

extern const char HPA_PLACEHOLDER_NAMES[]; /* what profilers write for a frame without a name */
extern const char HPA_PLAIN_ALLOCATORS[];  /* too ordinary to mention under "Through" */
extern const char HPA_REGROWERS[];         /* these move a block to a larger one */

/* Whole words of a function's name, in lower case, for name_words.c. */
extern const char HPA_FILLER_WORDS[];       /* name no kind of object */
extern const char HPA_MANAGER_WORDS[];      /* name memory, or what hands it out */
extern const char HPA_STORAGE_WORDS[];      /* name a piece of memory of any type */
extern const char HPA_ARRAY_WORDS[];        /* do so too, but only beside "alloc" */
extern const char HPA_TYPE_WORDS[];         /* name a kind of object in any program */
extern const char HPA_CONSTRUCTING_WORDS[]; /* say that the function makes something */
extern const char HPA_TESTING_WORDS[];      /* test_malloc is no allocator */

/* Patterns for the letters of a file's name before its extension, in lower case. */
extern const char HPA_MEMORY_FILES[];
extern const char HPA_NOT_MEMORY_FILES[];

/* What a folded frame says about the container. Ends with a row of NULLs. */
typedef struct {
    const char *container, *names, *files;
} hpa_container_rule;

extern const hpa_container_rule HPA_CONTAINERS[];

/* The libraries of the C and C++ runtimes, whose nameless frames are not the program's. */
extern const char HPA_RUNTIME_MODULES[];
