/* The allocator wrappers that were folded into their callers. */
#pragma once

#include "report/page.h"

/* A fold that names them, and opens to the reasons. Nothing if there are none. */
void hpa_write_wrappers(const hpa_page *page);
