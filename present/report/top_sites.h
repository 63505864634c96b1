/* The largest sites under each metric, with their source. */
#pragma once

#include "report/page.h"

void hpa_write_top_sites(const hpa_page *page);
