/* The radix tree as nested folds. */
#pragma once

#include "report/page.h"

/* A tree for each metric; `with_orders` adds those of DHAT's viewer that the profile allows. */
void hpa_write_trees(const hpa_page *page, bool with_orders);
