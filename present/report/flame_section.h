/* The flame graph in a page. It hangs from its root, which is where a reader scrolls from. */
#pragma once

#include "report/page.h"

void hpa_write_flames(const hpa_page *page);
