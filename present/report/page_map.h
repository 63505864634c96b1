/* Draws the pages of the heap in the order of their addresses, by how full they are. */
#pragma once

#include "report/page.h"

void hpa_write_page_map(const hpa_page *page, const hpa_page_map *map);
