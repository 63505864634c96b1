/* The radix tree as nested folds. */
#pragma once

#include "api/findings.h"
#include "report/page.h"

/* A tree for each metric. `with_orders` adds those of DHAT's viewer that the profile allows, and
 * one for each of `findings` that counts only some stacks. */
void hpa_write_trees(const hpa_page *page, bool with_orders, const hpa_findings *findings);
