/* The few figures that describe a whole profile. */
#pragma once

#include "measure/selection_peak.h"
#include "views/parts.h"

/* Three columns: a label such as "Peak", its figure, and a remark. `heap_admin` is the overhead to
 * estimate for each block. `own_peak` and `spacetime` are those of the input's selection. */
hpa_table *hpa_headline_table(const hpa_input *input, hpa_setting heap_admin,
                              const hpa_selection_peak *own_peak, hpa_spacetime spacetime);
