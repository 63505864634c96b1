/*
 * CI hosts obey lines of a build's log: GitHub those that start with "::", and it, Azure and
 * TeamCity any that hold "##[" or "##WORD[". Text from a profile must not become one.
 */
#pragma once

#include "base/output.h"

/* Passes lines on to `output`, with one character of each such mark spelt out: as "\x5b", or in
 * JSON as "\u005b". Finishing it finishes `output`. */
hpa_output *guard_log(hpa_output *output, bool is_json);
