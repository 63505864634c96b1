/* The finding that memory was lost. */
#pragma once

#include "analysis/finder.h"

void hpa_find_leaks(hpa_finder *finder);
