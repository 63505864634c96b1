/* The files below a directory, by their base names. */
#pragma once

#include "base/hash.h"

/* A directory with more entries than this is not searched: what half a search finds would depend
 * on the order of the entries. */
enum { HPA_MOST_SEARCHED_ENTRIES = 200000 };

typedef struct {
    hpa_interner names;
    HPA_VEC(hpa_strings) paths; /* for each name */
    bool is_too_large;
} hpa_file_tree;

/* Lists regular files. Leaves out hidden entries, and follows no symbolic link. */
hpa_file_tree *hpa_file_tree_of(hpa_pool *pool, const char *directory);

/* Paths relative to the directory, in alphabetical order. */
hpa_strings hpa_files_named(const hpa_file_tree *tree, const char *name);

bool hpa_is_regular_file(const char *path);
bool hpa_is_directory(const char *path);
