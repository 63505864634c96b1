/* A page fills the middle of the screen. A tab is a page, and others open on top of it. */
#pragma once

#include "browse/sheet.h"
#include "browse/step.h"

typedef struct page page;

/* A command that prints what a page shows. */
typedef struct {
    const char *name;
    const char *operand;  /* after the file; may be NULL */
    const char *left_out; /* the options of the step that it does not take, separated by "|" */
    hpa_named_option options[2];
    bool takes_series; /* of dumps */
} page_command;

/* What a key on a page asks of the browser. A zeroed one says that the page has no use for it. */
typedef struct {
    enum { KEY_UNUSED, KEY_USED, NEEDS_BUILDING, NEEDS_STEP } kind;
    step_change change;
    const char *message; /* may be NULL */
} page_answer;

/* The kind of a page. Only `build` is required. */
typedef struct {
    const char *title;
    const char *keys; /* for the last line: "Enter open|t turn over" */
    /* Returns the document that the sheet shows. If it fails, the page says why. */
    const hpa_document *(*build)(page *self);
    /* Is called once the sheet is laid out. */
    void (*arrange)(page *self);
    /* Draws over the sheet. */
    void (*draw)(const page *self, const display *screen);
    page_answer (*press)(page *self, int key);
    page_command (*command)(page *self);
    bool can_turn; /* it has a second form, and `is_turned` chooses that */
} page_kind;

struct page {
    const page_kind *kind;
    page *below;         /* the page to which Backspace returns; NULL for a tab */
    hpa_pool *lasting;   /* holds the page, and what it remembers from one step to the next */
    const char *subject; /* the key of its function, or its text */
    bool is_turned;
    unsigned expansions; /* how often the user has asked for more rows */
    void *memory;        /* whatever else its kind remembers */
    sheet_position position;
    const char
        *cursor_key; /* the function under the cursor, which is looked for in the next step */

    /* The rest is made anew whenever the step or the size of the screen changes. */
    hpa_pool *pool; /* NULL until it is built */
    step *step;
    area place;
    sheet *sheet;
    void *content;
    bool has_failed;
    hpa_symbol_id symbol; /* what keys act on where the cursor's row names no function */
    const char *remark;   /* on that function; may be NULL */
};

page *new_page(hpa_pool *parent, const page_kind *kind, const char *subject);

/* Does nothing if the page is built for that step and place. */
void build_page(page *self, step *shown, area place);

/* Frees what was built. It must be called before the step is freed. */
void unbuild_page(page *self);

/* How many rows a list that starts with `usual` has by now. */
size_t expanded_rows(const page *self, size_t usual);

/* HPA_SYMBOL_ROOT for none. */
hpa_symbol_id symbol_at_cursor(const page *self);

page_answer press_on_page(page *self, int key);
void draw_page(const page *self, const display *screen);
