/* The lines of a log which show that a process did not reach its leak check. Each function returns
 * a clause for a message, or NULL if there is no such sign. */
#pragma once

#include "base/text.h"

/* A sanitizer's own fatal errors and failures to start. `text` may have several lines. */
const char *hpa_sanitizer_failure(hpa_text text);

/* A crash as a shell, a test runner or the C library reports it. */
const char *hpa_reported_crash(hpa_text line);
