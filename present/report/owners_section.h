/* The owners of the memory, on the report's first screen. */
#pragma once

#include "report/page.h"

/* Writes nothing where the sites say it all. */
void hpa_write_owners(const hpa_page *page);
