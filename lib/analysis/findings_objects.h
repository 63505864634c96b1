/* Findings about objects that take several blocks where one would do. */
#pragma once

#include "analysis/row_groups.h"

/* `lines` come from hpa_group_by_line. */
void hpa_find_split_objects(hpa_finder *finder, hpa_row_groups lines);
