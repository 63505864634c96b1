/* The callers of a site in a table. */
#pragma once

#include "report/page.h"

/* The nearest few as links, then the whole stack in a fold, with the frames folded into its site.
 */
void hpa_write_callers(const hpa_page *page, const hpa_callers *callers);

/* By site: the ids of the functions that have a link and are in any of its stacks with unfreed
 * memory, as "3 17 20". NULL for a site without any. */
const char *const *hpa_leaking_callers(const hpa_page *page, const hpa_table *leaks);
