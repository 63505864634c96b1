/* Output for a terminal. Nothing from a profile reaches it as a control character. */
#pragma once

#include "render/document.h"

typedef struct {
    hpa_output *output;
    size_t columns; /* prose is wrapped to this, and charts fill it */
    bool clips;     /* tables are made to fit it too */
    bool is_coloured;
    size_t squeeze; /* from 0 to 2: charts get lower, and fewer rows get a second line */
} hpa_terminal;

enum { HPA_USUAL_COLUMNS = 100 };

/* `text` is printable already. */
void hpa_put_toned(const hpa_terminal *terminal, hpa_tone tone, hpa_text text);

/* The reverse: consumes what hpa_put_toned wrote, up to the next change of tone. */
hpa_text hpa_take_toned(hpa_text *line, hpa_tone *tone);

/* Continues a line that is `indent` columns in, and ends it. */
void hpa_put_wrapped(const hpa_terminal *terminal, hpa_tone tone, const char *text, size_t indent);

/* A bar of block characters that is `length` columns long. */
const char *hpa_text_bar(hpa_pool *pool, double length);
