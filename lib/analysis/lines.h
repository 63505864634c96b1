/* What each source line allocates itself, and what all calls from it do. */
#pragma once

#include "measure/line_pairs.h"

/* By symbol. A stack counts once for a line and once for a function, however it recurses. */
hpa_function_lines *hpa_lines_of(const hpa_measure *measure);
