/* Makes the bytes of a profile safe to show, and measures them on a terminal. */
#pragma once

#include "base/text.h"

/*
 * Valid UTF-8 that holds no control or direction character: each of those, and each stray byte,
 * is spelt out, as in "\x1b". Returns `string` itself when nothing had to change.
 */
const char *hpa_printable(hpa_pool *pool, const char *string);

/* Valid UTF-8 with the controls kept, for JSON, which has escapes of its own for them. */
const char *hpa_valid_utf8(hpa_pool *pool, const char *string);

/* The columns that printable text takes. */
size_t hpa_columns(hpa_text text);

/* Cuts printable text to `columns` with an ellipsis: in the middle, or else at the end. */
const char *hpa_clip(hpa_pool *pool, const char *string, size_t columns, bool in_middle);

/* Consumes as much printable text as fits `columns`, but at least one character. */
hpa_text hpa_take_columns(hpa_text *text, size_t columns);
