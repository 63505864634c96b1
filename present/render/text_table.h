/* A table in columns of text. */
#pragma once

#include "render/terminal.h"

void hpa_render_text_table(const hpa_terminal *terminal, const hpa_table *table);

/* The widths of a table's columns, for a caller that writes only some of its rows. */
typedef struct {
    const hpa_terminal *terminal; /* may be changed for another of the same width */
    const hpa_table *table;
    size_t *widths; /* 0 for a column that is left out */
    bool has_asides_below;
} hpa_table_layout;

hpa_table_layout hpa_lay_out_table(const hpa_terminal *terminal, const hpa_table *table);
void hpa_put_table_header(const hpa_table_layout *self);
void hpa_put_table_row(const hpa_table_layout *self, size_t row);

/* A row's columns that have HPA_ASIDE, printable: "through std::vector, called from main". */
const char *hpa_asides_text(hpa_pool *pool, const hpa_table *table, size_t row);

/* Clips a printable name. It gives up whole namespaces first, then the middle of its arguments, and
 * last its own middle. */
const char *hpa_clipped_name(hpa_pool *pool, const char *name, size_t columns);
