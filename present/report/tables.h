/* The documents and tables of the views, as HTML. */
#pragma once

#include "report/page.h"

/* An absent cell if the table has no such column. */
const hpa_cell *hpa_keyed_cell(const hpa_table *table, size_t row, const char *key);

/* The function that a row is about; the root if none. */
hpa_symbol_id hpa_function_of_row(const hpa_table *table, size_t row);

/* Opens a region that scrolls sideways on a small screen, and a table in it. */
void hpa_open_table(const hpa_page *page, const char *class);
void hpa_close_table(const hpa_page *page);

/* The attribute by which the script sorts, if the cell has a figure. */
void hpa_write_value(const hpa_page *page, const hpa_cell *cell);

/* A whole td. `class` may be NULL. */
void hpa_write_figure(const hpa_page *page, const char *class, hpa_cell cell);

typedef struct {
    const char *part;           /* makes its rows targets in that part; or NULL */
    const char *const *callers; /* by symbol: those in the site's stacks, for search; or NULL */
} hpa_table_options;

void hpa_write_table_with(const hpa_page *page, const hpa_table *table, hpa_table_options options);
void hpa_write_table(const hpa_page *page, const hpa_table *table);

/* All but its title, which the caller places. */
void hpa_write_document(const hpa_page *page, const hpa_document *document,
                        hpa_table_options options);

/* NULL if it has none. */
const hpa_block *hpa_title_block(const hpa_document *document);
