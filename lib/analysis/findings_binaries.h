/* The finding that a binary was missing, of another build or stripped, and so hides a site. */
#pragma once

#include "analysis/finder.h"
#include "measure/measure.h"

/* Whether it added one. */
bool hpa_find_lacking_binary(hpa_finder *finder, const hpa_measure *measure);
