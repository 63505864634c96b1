/* Markdown, ours or the user's, through cmark. */
#pragma once

#include "report/page.h"

/* Raw HTML is dropped, images become links, and headings go below those of the page's sections. */
void hpa_write_prose(const hpa_page *page, hpa_text markdown);
