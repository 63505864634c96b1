/* The state of the browser, which frame.c draws and keys.c changes. */
#pragma once

#include "browse/page.h"

typedef enum { NO_PROMPT, ASKS_FOR_SEARCH, ASKS_FOR_REPORT, ASKS_TO_REPLACE } prompt_kind;

typedef struct {
    hpa_pool *pool;
    const display *screen;
    step *step;
    HPA_VEC(page *) tabs;
    size_t tab;
    page *page; /* that tab, or the last page that was opened on top of it */

    /* The last line shows the first of these that there is: a prompt, a message, or the keys. */
    prompt_kind prompt;
    hpa_buffer typed, message;
    bool is_refusal; /* the message says why a key did nothing */

    hpa_strings farewell; /* the lines to print once the terminal is given back */
    bool is_done;
} browser;
