/* The documents and tables of the views, as HTML. */
#pragma once

#include "report/page.h"

/* An absent cell if the table has no such column. */
const hpa_cell *hpa_keyed_cell(const hpa_table *table, size_t row, const char *key);

/* Opens a region that scrolls sideways on a small screen, and a table in it. */
void hpa_open_table(const hpa_page *page, const char *class);
void hpa_close_table(const hpa_page *page);

/* A whole td. `class` may be NULL. */
void hpa_write_figure(const hpa_page *page, const char *class, hpa_cell cell);

void hpa_write_table(const hpa_page *page, const hpa_table *table);

/* All but its title, which the caller places. */
void hpa_write_document(const hpa_page *page, const hpa_document *document);

/* NULL if it has none. */
const hpa_block *hpa_title_block(const hpa_document *document);
