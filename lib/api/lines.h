/* The memory of each source line. */
#pragma once

#include "measure/line_pairs.h"

/* The entries of hpa_lines_new, by symbol. They live in the measure's pool. */
const hpa_function_lines *hpa_list_lines(const hpa_measure *measure);
