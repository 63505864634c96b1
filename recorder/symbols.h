/* The dynamic symbol tables of the loaded modules, where dlsym does not serve. */
#pragma once

#include "basics.h"

#include <link.h>

/* Whether a module after `self` may define the name. dlsym allocates a message when it finds
 * nothing, and our caller may be an allocator in the middle of its own start. */
bool may_be_defined_after(const struct link_map *self, const char *name);

/* Takes symbols out of the module's table, so that later lookups pass over them. */
void withdraw_symbols(const struct link_map *self, bool (*is_needless)(const char *name));
