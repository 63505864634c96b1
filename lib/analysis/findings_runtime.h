/* The finding for a recording of malloc in Python, Node, Java or Go. */
#pragma once

#include "analysis/finder.h"

/* If a language's runtime has a notable part of the memory, and the stacks lack the functions of
 * that language, it adds a finding that says how to record them. Returns whether it did. */
bool hpa_find_missing_language(hpa_finder *finder, const hpa_measure *measure);
