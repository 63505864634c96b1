/* Every call that POSIX lacks. A port changes platform.c, and record/family.c, which reads /proc.
 */
#pragma once

#include "base/text.h"

/* The last `byte` in `text`, or NULL. */
const char *hpa_find_last(hpa_text text, char byte);

/* Orders "a.9" before "a.10". */
int hpa_compare_versions(const char *left, const char *right);

void hpa_sort_with(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *, void *context), void *context);

/* Those that this process may run on. */
uint32_t hpa_processor_count(void);

/* NULL in a set-user-ID program, whose environment is not to be trusted. */
const char *hpa_trusted_variable(const char *name);

/* mkstemp, for a descriptor that other programs do not inherit. */
int hpa_make_temporary_file(char *path_template);

/* Lets large blocks grow in place and go back to the system when they are freed. */
void hpa_map_large_blocks(void);

/* Makes this process the parent of any descendant whose own parent ends. */
void hpa_adopt_orphans(void);

char **hpa_environment(void);
