/* Demangles the names of a profile's frames, and applies the rules of their languages. */
#pragma once

#include "base/wildcards.h"
#include "transform/languages.h"

/* NULL for a language that has only the common rules. */
extern const hpa_language_table *const hpa_language_tables[HPA_LANGUAGES];

typedef struct {
    hpa_names names;
    hpa_frame_flags flags; /* what the name alone says */
    bool is_qualified;
    hpa_digest clean_digest, bare_digest; /* of a qualified name, so that no selection reads it */
} hpa_name_class;

typedef struct {
    uint32_t function; /* an index of `functions`, or HPA_NONE for a frame without a symbol */
    hpa_frame_flags flags;
} hpa_frame_class;

/* The rules for the frames of one language, with their results so far. */
typedef struct {
    bool is_ready;
    const hpa_language_table *managed; /* NULL unless the language is one of model/managed.h */
    uint32_t languages;                /* a bit for each whose table applies */
    hpa_wildcards rules[HPA_RULE_SUBJECTS];
    /* The key is the address of a frame's string, since equal strings are one pointer. */
    hpa_map index_of_function, flags_of_file, flags_of_module;
    hpa_map index_of_placed_name; /* by a hash of the function, the file and the line */
} hpa_rulebook;

typedef struct {
    hpa_pool *pool;
    uint32_t inferred_languages; /* for the frames whose language is unknown */
    hpa_rulebook rulebooks[HPA_LANGUAGES];
    HPA_VEC(hpa_name_class) functions;
    size_t code_functions;   /* these come first; the rest name remainders and merged inputs */
    hpa_frame_class *frames; /* of each frame of the profile */
} hpa_classifier;

/* Classifies every frame of the profile. */
hpa_classifier *hpa_classify_profile(hpa_pool *pool, const hpa_profile *profile);

/* Classifies one more frame. This changes the classifier, so threads must not share it. */
hpa_frame_class hpa_classify_frame(hpa_classifier *classifier, const hpa_frame *frame);

/* "strdup" for "__GI___strdup", which is one of glibc's internal aliases. */
const char *hpa_without_alias_prefix(const char *name);

/* A class template that is named like a container is taken for one, whoever wrote it. Returns the
 * class with its namespace, such as "llvm::SmallVector", or NULL for any other function. */
const char *hpa_generic_container_of(hpa_pool *pool, hpa_names names);
