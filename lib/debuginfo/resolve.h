/* Gives bare addresses their functions, files and lines, from the binaries that they lie in. */
#pragma once

#include "debuginfo/options.h"
#include "model/profile.h"

/*
 * Changes frames and stacks only: every record keeps its id and its figures. Each mapping learns
 * what became of the search for its binary. Fails only if an option is unusable.
 */
void hpa_resolve_addresses(hpa_pool *parent, hpa_profile *profile,
                           const hpa_debuginfo_options *options);
