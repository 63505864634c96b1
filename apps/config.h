/* A file of options, kept in a repository so that laptops and CI agree. */
#pragma once

#include "options.h"

/* Each line is "name = value" or a flag's name. Options of other commands are passed over. */
void apply_config(invocation *self, const char *path);

/* Looks for .hpanalyze.conf from the working directory up to the repository's root. Returns the
 * path of the one that it applied, or NULL. Of that file, `convert` and `merge` follow only
 * `redact`, so that it never strips what they store. */
const char *apply_found_config(invocation *self);
