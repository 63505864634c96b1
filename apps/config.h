/* A file of options, kept in a repository so that laptops and CI agree. */
#pragma once

#include "options.h"

/* Each line is "name = value" or a flag's name. Options of other commands are passed over. */
void apply_config(invocation *self, const char *path);
