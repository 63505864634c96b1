/* The terminal as a grid of characters, and its keys. Only this module knows of curses. */
#pragma once

#include "job/console.h"
#include "render/document.h"

typedef struct display display;

/* The first styles are the tones of a document. */
typedef enum {
    STYLE_PLAIN = HPA_PLAIN,
    STYLE_STRONG = HPA_STRONG,
    STYLE_FAINT = HPA_FAINT,
    STYLE_BAD = HPA_BAD,
    STYLE_GOOD = HPA_GOOD,
    STYLE_ACCENT, /* keys, filters and the selected span */
    STYLE_MARK,   /* the cursor in a chart */
    STYLE_CURSOR,
    STYLE_TAB,
    STYLE_FLAME, /* the first of the fills of a flame graph, which is for what is no function */
    FLAME_STYLES = 7,
    STYLES = STYLE_FLAME + FLAME_STYLES
} style;

#define CONTROL(letter) (0x1f & (letter))

/* A key is a byte or one of these. */
enum {
    PRESSED_ESCAPE = 27,
    PRESSED_UP = 256,
    PRESSED_DOWN,
    PRESSED_LEFT,
    PRESSED_RIGHT,
    PRESSED_PAGE_UP,
    PRESSED_PAGE_DOWN,
    PRESSED_HOME,
    PRESSED_END,
    PRESSED_ENTER,
    PRESSED_BACKSPACE,
    PRESSED_BACK_TAB,
    PRESSED_OTHER,
    NO_KEY,
    WAS_RESIZED,
    WAS_CLOSED /* the terminal has gone */
};

typedef struct {
    size_t row, column;
} spot;

/* Fails unless standard output is a terminal that can be drawn on. `advice` ends the message. */
void require_terminal(hpa_pool *pool, const char *advice);

/* Takes over the terminal until `pool` ends, or a signal ends the process. */
display *open_display(hpa_pool *pool, const console *settings);

size_t display_rows(const display *self);
size_t display_columns(const display *self);

/* Whether the flame styles differ from each other, and from plain text. */
bool has_fills(const display *self);

void clear_display(const display *self);

/* Draws as much of the UTF-8 text as fits the row, and returns the column after it. */
size_t put_text(const display *self, spot at, style look, hpa_text text);
size_t put_string(const display *self, spot at, style look, const char *string);
void put_repeated(const display *self, spot at, style look, const char *character, size_t times);

/* Draws a line that a text renderer wrote in colour. */
void put_toned_line(const display *self, size_t row, hpa_text line);

/* Changes the style of what is drawn there already. */
void restyle(const display *self, spot at, style look, size_t columns);
bool is_blank_at(const display *self, spot at);

/* Shows what was drawn. `caret` is where typed text goes, or NULL. */
void show_display(const display *self, const spot *caret);

/* Returns NO_KEY after so many milliseconds, unless that number is negative. */
int wait_for_key(const display *self, int patience);
