/* Parsers of an option's value. Each fails with what the option takes. */
#pragma once

#include "base/option_name.h"

enum { HPA_LARGEST_COUNT = 1000000000 };

noreturn void hpa_reject_option(hpa_pool *pool, hpa_named_option option, const char *wanted);

uint64_t hpa_option_number(hpa_pool *pool, hpa_named_option option, uint64_t least, uint64_t most);

/* The value's place among `choices`, which are separated by "|", in any letter case. */
unsigned hpa_option_choice(hpa_pool *pool, hpa_named_option option, const char *choices);

/* A copy of a value that is not empty. */
const char *hpa_option_string(hpa_pool *pool, hpa_named_option option);

/* True without a value, or for "true"; false for "false". */
bool hpa_option_flag(hpa_pool *pool, hpa_named_option option);
