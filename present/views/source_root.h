/* From a profile's file names to the user's source files. A report embeds what this finds, so it
 * finds nothing outside the root, nothing hidden, and nothing that does not look like source. */
#pragma once

#include "base/text.h"

typedef struct hpa_source_root hpa_source_root;

typedef struct {
    const char *path;  /* below the root */
    hpa_strings lines; /* with spaces for tabs; none if it cannot be read as text */
} hpa_source_file;

/* Fails unless it is a directory. */
hpa_source_root *hpa_source_root_new(hpa_pool *pool, const char *directory);

/* `recorded` lists the files of one profile, each once. Where two of them, such as a/util.c and
 * b/util.c, lead to one file, only the likelier is found from then on. `self` may be NULL. */
void hpa_tell_files_apart(hpa_source_root *self, const hpa_strings *recorded);

/* The path below the root of a file as a profile names it, or NULL. Either argument may be NULL. */
const char *hpa_source_path(hpa_source_root *self, const char *recorded);

/* The same file with its text, or NULL. Each is read once. */
const hpa_source_file *hpa_source_file_of(hpa_source_root *self, const char *recorded);

/* Tabs become spaces, so that they are not spelt out as control characters. */
const char *hpa_without_tabs(hpa_pool *pool, hpa_text line);
