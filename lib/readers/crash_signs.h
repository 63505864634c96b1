/* The lines of a log which show that a process did not reach its leak check. Each function returns
 * a clause for a message, or NULL if there is no such sign. */
#pragma once

#include "base/text.h"

/* A sanitizer's own fatal errors and failures to start. `text` may have several lines. */
const char *hpa_sanitizer_failure(hpa_text text);

/* An index of the signs, with which the two functions below pass quickly over ordinary lines. */
typedef struct hpa_crash_finder hpa_crash_finder;

hpa_crash_finder *hpa_crash_finder_new(hpa_pool *pool);

/* A shell's or a test runner's report that a process crashed, was killed or did not start. */
const char *hpa_reported_crash(const hpa_crash_finder *finder, hpa_text line);

/* Either of the two kinds of sign. */
const char *hpa_failure_in_line(const hpa_crash_finder *finder, hpa_text line);
