/*
 * Only hpz has a place for a profile's coverage. In other formats, the parts of it that matter to
 * a gate go at the end of the profiled command: "./app [hpanalyze: cut-off, selected, merged 3]".
 */
#pragma once

#include "model/profile.h"

#define HPA_SUFFIX_OPENING "[hpanalyze: "

/* "cut-off, selected, merged 3". NULL for a whole recording of one process. */
const char *hpa_coverage_words(hpa_pool *pool, const hpa_profile *profile);

/* The profile's command, followed by those words if there are any. A file's format is taken to name
 * its recorder, so the suffix also has "from heaptrack" unless that is `assumed_recorder`. It has
 * the sampling period too, unless the format `keeps_sampling` itself. */
const char *hpa_command_with_suffix(hpa_pool *pool, const hpa_profile *profile,
                                    const char *assumed_recorder, bool keeps_sampling);

/* Moves the suffix from the command into the coverage, for a profile read from the file `name`. */
void hpa_take_command_suffix(hpa_profile *profile, const char *name);
