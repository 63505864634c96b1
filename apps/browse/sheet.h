/* A document as lines that scroll, with a cursor on the rows of its tables. The text renderers lay
 * it out, and a row is only written when it is drawn. */
#pragma once

#include "browse/display.h"
#include "render/text_table.h"

/* A screen with fewer columns leaves out what matters less. */
enum { WIDE_SCREEN = 120 };

/* The rows of the screen that a page has. */
typedef struct {
    size_t top, rows, columns;
} area;

typedef struct {
    const hpa_table *table; /* NULL for a line that is no row */
    const hpa_table_layout *layout;
    size_t row;
    hpa_text text;        /* of a line that is no row */
    size_t header;        /* the line of its table's header; SIZE_MAX for none */
    hpa_symbol_id symbol; /* the function that it names, or HPA_SYMBOL_ROOT */
    bool is_remainder;
} sheet_line;

/* Both are indexes of lines. */
typedef struct {
    size_t top, cursor;
} sheet_position;

typedef struct {
    hpa_pool *pool;
    area place;
    HPA_VEC(sheet_line) lines;
    sheet_position position;
    size_t first_cursor;
    bool has_no_cursor;
} sheet;

/* Rows name the functions of `selection`. The cursor starts on the first that names one, or
 * if that does not show, on the first of all. */
sheet *lay_out_sheet(hpa_pool *pool, const hpa_document *document, const hpa_selection *selection,
                     area place);

/* NULL if the sheet has no cursor, or that has scrolled out of sight. */
const sheet_line *line_at_cursor(const sheet *self);

/* Puts the cursor on the row that is nearest to that line, and scrolls until it shows. */
void move_cursor_to(sheet *self, size_t line);

/* Scrolls the line to the top, or as far as it goes, and puts the cursor on the next row. */
void jump_to(sheet *self, size_t line);

/* Returns false for a key that does not move. */
bool move_in_sheet(sheet *self, int key);

void draw_sheet(const sheet *self, const display *screen);
