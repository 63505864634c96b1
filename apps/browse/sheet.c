#include "browse/sheet.h"

#include "render/text.h"

/* ---- Laying out ---- */

static hpa_terminal terminal_in(hpa_pool *pool, area place)
{
    return (hpa_terminal){.output = hpa_output_to_memory(pool),
                          .columns = place.columns,
                          .clips = true,
                          .is_coloured = true};
}

static void add_text(sheet *self, const hpa_terminal *terminal)
{
    for (hpa_text rest = hpa_buffer_text(&terminal->output->pending), line;
         hpa_take_field(&rest, "\n", &line);)
        HPA_PUSH(self->pool, self->lines, (sheet_line){.text = line, .header = SIZE_MAX});
}

static bool has_prose(const hpa_table *table)
{
    HPA_EACH (column, table->columns)
        if (column->flags & HPA_WRAPPED)
            return true;
    return false;
}

/* Whether a column says no more than the lines under the page do of the row with the cursor: it is
 * an aside, or a place that is only a library. */
static bool is_in_details(const hpa_table *table, size_t column)
{
    bool has_places = false;
    for (size_t row = 0; row < table->row_count; row++) {
        const hpa_cell *cell = hpa_cell_at(table, row, column);
        if (cell->role == HPA_IS_PLACE && cell->place->file)
            return false;
        has_places |= cell->role == HPA_IS_PLACE;
    }
    return has_places || (table->columns.items[column].flags & HPA_ASIDE);
}

/* On a narrow screen, the names get the room of such columns. */
static const hpa_table *without_details(const sheet *self, const hpa_table *table)
{
    if (self->place.columns >= WIDE_SCREEN)
        return table;
    hpa_table *narrow = hpa_table_new(self->pool);
    HPA_EACH (column, table->columns) {
        HPA_PUSH(self->pool, narrow->columns, *column);
        if (is_in_details(table, narrow->columns.count - 1))
            HPA_LAST(narrow->columns).title = NULL;
    }
    narrow->cells.items = table->cells.items;
    narrow->row_count = table->row_count;
    return narrow;
}

static void add_rows(sheet *self, const hpa_table *table, const hpa_selection *selection)
{
    hpa_terminal terminal = terminal_in(self->pool, self->place);
    hpa_table_layout *layout = HPA_NEW(self->pool, hpa_table_layout, 1);
    *layout = hpa_lay_out_table(&terminal, without_details(self, table));
    size_t header = table->has_no_header ? SIZE_MAX : self->lines.count;
    if (!table->has_no_header)
        hpa_put_table_header(layout);
    add_text(self, &terminal);
    layout->terminal = NULL;
    for (size_t row = 0; row < table->row_count; row++) {
        sheet_line line = {.table = table, .layout = layout, .row = row, .header = header};
        for (size_t column = 0; column < table->columns.count; column++) {
            const hpa_cell *cell = hpa_cell_at(table, row, column);
            line.is_remainder |= cell->role == HPA_IS_REMAINDER;
            /* A cell may also name a function of another selection, such as the baseline's. */
            if (!line.symbol && cell->link && cell->link < selection->symbols.count
                && cell->data == selection->symbols.items[cell->link].name)
                line.symbol = cell->link;
        }
        HPA_PUSH(self->pool, self->lines, line);
    }
}

sheet *lay_out_sheet(hpa_pool *pool, const hpa_document *document, const hpa_selection *selection,
                     area place)
{
    sheet *self = HPA_NEW(pool, sheet, 1);
    *self = (sheet){.pool = pool, .place = place};
    const hpa_block *previous = NULL;
    HPA_EACH (block, document->blocks) {
        /* The top of the screen says what a title would. */
        if (block->kind == HPA_BLOCK_TITLE
            || (block->kind == HPA_BLOCK_TABLE && !block->table->row_count))
            continue;
        if (previous && hpa_needs_blank_line(previous, block))
            HPA_PUSH(pool, self->lines, (sheet_line){.text = hpa_text_of(""), .header = SIZE_MAX});
        previous = block;
        if (block->kind == HPA_BLOCK_TABLE && !has_prose(block->table)) {
            add_rows(self, block->table, selection);
            continue;
        }
        hpa_terminal terminal = terminal_in(pool, place);
        hpa_render_text(&terminal, &(hpa_document){.blocks = {block, 1, 0}});
        add_text(self, &terminal);
    }
    size_t visible = HPA_MIN(self->lines.count, place.rows), named = 0;
    while (named < visible && !self->lines.items[named].symbol)
        named++;
    move_cursor_to(self, named < visible ? named : 0);
    self->first_cursor = self->position.cursor;
    self->position.top = 0;
    return self;
}

/* ---- Moving ---- */

/* The first row from `line` on, up or down. SIZE_MAX if there is none. */
static size_t find_row(const sheet *self, size_t line, bool is_upward)
{
    while (line < self->lines.count && !self->lines.items[line].layout)
        line += is_upward ? SIZE_MAX : 1;
    return line < self->lines.count ? line : SIZE_MAX;
}

static size_t last_top(const sheet *self)
{
    return self->lines.count - HPA_MIN(self->lines.count, self->place.rows);
}

const sheet_line *line_at_cursor(const sheet *self)
{
    sheet_position at = self->position;
    bool is_visible = at.cursor >= at.top && at.cursor < at.top + self->place.rows
                      && at.cursor < self->lines.count;
    return is_visible && !self->has_no_cursor && self->lines.items[at.cursor].table
               ? &self->lines.items[at.cursor]
               : NULL;
}

void move_cursor_to(sheet *self, size_t line)
{
    sheet_position *at = &self->position;
    size_t row = find_row(self, line, false);
    row = row != SIZE_MAX ? row : find_row(self, HPA_MIN(line, self->lines.count - 1), true);
    at->top = HPA_MIN(at->top, last_top(self));
    if (row == SIZE_MAX)
        return;
    at->cursor = row;
    /* The top line is kept for the table's header. */
    at->top = HPA_MIN(at->top, row - (row > 0));
    at->top = HPA_MAX(at->top, row + 1 - HPA_MIN(row + 1, self->place.rows));
}

void jump_to(sheet *self, size_t line)
{
    size_t top = self->position.top = HPA_MIN(line, last_top(self));
    move_cursor_to(self, line + (line > 0));
    self->position.top = top;
}

/* Text between two rows scrolls by a line at a time, so that none of it is skipped. */
static void step_line(sheet *self, bool is_upward)
{
    sheet_position *at = &self->position;
    size_t row = find_row(self, is_upward ? at->cursor - 1 : at->cursor + 1, is_upward);
    bool is_ahead = is_upward ? at->cursor < at->top : at->cursor >= at->top + self->place.rows;
    if (row != SIZE_MAX && !is_ahead && !self->has_no_cursor
        && (is_upward ? row >= at->top : row <= at->top + self->place.rows)) {
        move_cursor_to(self, row);
        return;
    }
    at->top = is_upward ? at->top - (at->top > 0) : HPA_MIN(at->top + 1, last_top(self));
}

bool move_in_sheet(sheet *self, int key)
{
    size_t steps = key == PRESSED_UP || key == PRESSED_DOWN ? 1 : self->place.rows - 1;
    switch (key) {
    case PRESSED_UP:
    case PRESSED_DOWN:
    case PRESSED_PAGE_UP:
    case PRESSED_PAGE_DOWN:
        for (size_t i = 0; i < steps; i++)
            step_line(self, key == PRESSED_UP || key == PRESSED_PAGE_UP);
        return true;
    case PRESSED_HOME:
        jump_to(self, 0);
        return true;
    case PRESSED_END:
        jump_to(self, self->lines.count);
        return true;
    default:
        return false;
    }
}

/* ---- Drawing ---- */

static hpa_text text_of_line(hpa_pool *pool, const sheet *self, const sheet_line *line)
{
    if (!line->layout)
        return line->text;
    hpa_terminal terminal = terminal_in(pool, self->place);
    hpa_table_layout layout = *line->layout;
    layout.terminal = &terminal;
    hpa_put_table_row(&layout, line->row);
    hpa_text text = hpa_buffer_text(&terminal.output->pending);
    return (hpa_text){text.data, text.length - strlen("\n")};
}

void draw_sheet(const sheet *self, const display *screen)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    size_t top = self->position.top;
    for (size_t i = 0; i < self->place.rows && top + i < self->lines.count; i++) {
        const sheet_line *line = &self->lines.items[top + i];
        /* A table that has scrolled keeps its header, for as long as a row is left under it. */
        if (!i && line->header != SIZE_MAX && line->row + 1 < line->table->row_count
            && line != line_at_cursor(self))
            line = &self->lines.items[line->header];
        put_toned_line(screen, self->place.top + i, text_of_line(scratch, self, line));
        if (line == line_at_cursor(self))
            restyle(screen, (spot){self->place.top + i, 0}, STYLE_CURSOR, self->place.columns);
    }
    hpa_pool_free(scratch);
}
