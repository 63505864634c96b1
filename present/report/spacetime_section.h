/* The spacetime of heap, overhead and stacks. */
#pragma once

#include "report/page.h"

void hpa_write_spacetime(const hpa_page *page);
