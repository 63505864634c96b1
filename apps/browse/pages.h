/* The kinds of page. */
#pragma once

#include "browse/page.h"

/* function_pages.c. The subject of the second is a function's key, and of the third a part of a
 * name. */
extern const page_kind sites_page, function_page, search_page;

extern const page_kind tree_page, flame_page, timeline_page;

/* command_pages.c: these show what a command prints. */
extern const page_kind growth_page, sizes_page, rss_page, summary_page, changes_page;

/* text_pages.c. The subject of the second is a command line. */
extern const page_kind help_page, command_line_page;
