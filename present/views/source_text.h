/* Reading source as a person skims it: by indentation, which works for any language. Lines are
 * numbered from 1. */
#pragma once

#include "views/source_root.h"

typedef struct {
    uint32_t first, last;
    bool is_function; /* or else just some lines around the one that was asked for */
    bool is_macro;    /* a macro opens it, as in TEST(a, b), so its name is not in the text */
} hpa_extent;

/* The identifier that a function's definition must spell, from its short name. Empty for one that
 * has none, such as a lambda or an operator. `file` is its source file, or NULL. */
hpa_text hpa_defined_name(const char *name, const char *file);

/* The function around a line of the file. `name` may be empty. */
hpa_extent hpa_extent_around(const hpa_source_file *file, uint32_t line, hpa_text name);

bool hpa_mentions(const hpa_source_file *file, uint32_t first, uint32_t last, hpa_text name);

/* Why there can be no call on that line, as in "is blank"; NULL if there can. */
const char *hpa_why_no_call(const hpa_source_file *file, uint32_t line);
