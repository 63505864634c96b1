/* The pages that only have something to read: the keys, and a command line. */
#include "browse/pages.h"

#include "base/shell.h"
#include "base/unicode.h"

/* A row without a description is a heading. */
typedef struct {
    const char *keys, *does;
} help_row;

enum { HELP_ROWS = 17, HELP_COLUMNS = 2 };

static const help_row HELP[HELP_COLUMNS][HELP_ROWS] = {{{"Move", NULL},
                                                        {"↑↓←→ kjhl", "Move the cursor"},
                                                        {"PgUp PgDn", "A page; also Ctrl-B, F"},
                                                        {"Home End", "First, last; also g G"},
                                                        {"1-9 Tab", "Go to a tab"},
                                                        {"Enter", "Open the function"},
                                                        {"Backspace", "Go back; also Escape"},
                                                        {"/", "Search all functions"},
                                                        {"s", "Its hottest source line"},
                                                        {"t", "Turn a tree over"},
                                                        {"Space", "Open a branch, or zoom"},
                                                        {"< >", "Another of several files"},
                                                        {"", ""},
                                                        {"Leave", NULL},
                                                        {"p", "Print the command line"},
                                                        {"w", "Write a report"},
                                                        {"q", "Quit"}},
                                                       {{"Select", NULL},
                                                        {"m M", "Next, previous metric"},
                                                        {"c", "Count blocks, or bytes"},
                                                        {"f", "Focus on the function"},
                                                        {"x", "Count it in its caller"},
                                                        {"i", "Ignore all that it holds"},
                                                        {"F X I", "The same for its library"},
                                                        {"a", "Treat it as an allocator"},
                                                        {"u U", "Undo a step, or all"},
                                                        {"", ""},
                                                        {"Timeline", NULL},
                                                        {"Enter", "Pick this moment"},
                                                        {"[ ]", "Start, end a span here"},
                                                        {"↑↓", "Move ten columns"},
                                                        {"", ""},
                                                        {"", ""},
                                                        {"", ""}}};

static void add_help_cells(hpa_table *table, const help_row *row)
{
    hpa_add_cell(table, NULL, "Key", 0,
                 hpa_toned(row->does ? HPA_STRONG : HPA_FAINT, hpa_text_cell(row->keys)));
    hpa_add_cell(table, NULL, "Action", 0, hpa_text_cell(row->does));
}

static const hpa_document *build_help(page *self)
{
    enum { ROOM_FOR_BOTH = 76 };
    size_t across = self->place.columns >= ROOM_FOR_BOTH ? HELP_COLUMNS : 1;
    hpa_table *table = hpa_table_new(self->pool);
    table->has_no_header = true;
    for (size_t first = 0; first < HELP_COLUMNS; first += across) {
        for (size_t row = 0; row < HELP_ROWS; row++) {
            hpa_begin_row(table);
            for (size_t column = first; column < first + across; column++)
                add_help_cells(table, &HELP[column][row]);
        }
    }
    hpa_document *document = hpa_document_new(self->pool);
    hpa_add_table(document, table);
    return document;
}

static void hide_cursor(page *self)
{
    self->sheet->has_no_cursor = true;
}

const page_kind help_page = {.keys = "Escape close", .build = build_help, .arrange = hide_cursor};

static const hpa_document *build_command_line(page *self)
{
    hpa_document *document = hpa_document_new(self->pool);
    hpa_add_paragraph(document, HPA_PLAIN,
                      "This command gives the same figures. It is printed again when you quit.");
    /* Rows end with a backslash, so that they can be pasted. A word that is wider than the screen
     * is cut, where a paragraph would clip it. */
    hpa_table *table = hpa_table_new(self->pool);
    table->has_no_header = true;
    for (hpa_text rest = hpa_text_of(self->subject); rest.length;) {
        hpa_text words = rest, row = hpa_take_columns(&rest, self->place.columns - strlen("\\"));
        for (hpa_take_shell_word(&words); words.length && words.data <= hpa_end(row) && rest.length;
             hpa_take_shell_word(&words))
            rest = words;
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Command", 0,
                     hpa_toned(HPA_STRONG, hpa_text_cell(hpa_format(
                                               self->pool, "%.*s%s", (int)(rest.data - row.data),
                                               row.data, rest.length ? "\\" : ""))));
    }
    hpa_add_table(document, table);
    return document;
}

const page_kind command_line_page = {
    .keys = "Escape close", .build = build_command_line, .arrange = hide_cursor};
