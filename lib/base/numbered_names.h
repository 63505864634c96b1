/* File names that belong to one numbered series. */
#pragma once

#include <stdbool.h>

/* Whether two names are equal apart from the value of their numbers, as "app.9.heap" and
 * "app.10.heap" are. With `may_lack_numbers`, "old.hpz" and "old2.hpz" are alike too. */
bool hpa_differ_only_in_numbers(const char *a, const char *b, bool may_lack_numbers);
