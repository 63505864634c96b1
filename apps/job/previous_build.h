/*
 * Finds the build before a new one in a history. That is a folder of recordings whose names start
 * with their build's number: 41.hpz, 42.hpz, and 42.2.hpz for a repeat of build 42.
 *
 * A build must never be compared with itself, or a second try of a failed job would pass. So the
 * search starts below the lowest number that the new build or its commit has there.
 */
#pragma once

#include "job/job.h"
#include "job/option.h"
#include "views/review.h"

// clang-format off
#define OPTION_HISTORY(field) \
    {"history", 0, "DIR", HPA_OPTION_IS_PATH, hpa_set_string, field, \
     "A folder of earlier builds, named 1.hpz, 2.hpz and so on; shows what changed since the previous one"}
// clang-format on

/* What is known of the new build besides its profiles. */
typedef struct {
    hpa_strings paths;  /* of its files, if it has any */
    const char *commit; /* NULL: the label of its first run, if that has one */
} new_build;

typedef struct {
    hpa_runs runs;           /* read, but not selected; empty if there is no previous build */
    const char *note;        /* why there is none, or which builds were passed over; may be NULL */
    const char *why_no_step; /* why --max-step cannot be judged; NULL if it can */
} previous_build;

/* `history` may be NULL. A history is often a cache, so nothing that is wrong with it is an error.
 */
previous_build find_previous_build(job *self, const char *history, const hpa_runs *newer,
                                   new_build build);

/* The runs of the baseline, the new build and the previous build stand in one array. */
enum { PREVIOUS = HPA_SIDES, BUILDS };

/* Compares them, once they are selected. */
hpa_review *review_of(const job *self, const hpa_runs builds[BUILDS],
                      const previous_build *previous);

/* What the report says of the job's one input and the build before it. NULL without a history.
 * `baseline` may be NULL. */
const hpa_document *previous_build_section(job *self, const char *history, const hpa_input *input,
                                           const hpa_input *baseline);
