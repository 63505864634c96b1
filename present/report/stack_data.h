/* The table of stacks as JSON in the page. templates/script/stack_table.js describes and reads it.
 */
#pragma once

#include "report/page.h"

/* Takes what the page's `sections` leave of `largest_page` bytes. Writes nothing unless the page
 * has Blame, or if its figures are too large for the script to count exactly. */
void hpa_write_stack_data(const hpa_page *page, const hpa_text *sections, size_t count,
                          size_t largest_page);
