/* HTML, SVG and XML through libxml2's streaming writer. All text is made printable and escaped. */
#pragma once

#include "base/output.h"

typedef struct hpa_markup hpa_markup;

hpa_markup *hpa_markup_new(hpa_output *output);

/* Hands the output all that is written so far. Call it before finishing the output. */
void hpa_markup_flush(hpa_markup *markup);

void hpa_open_element(hpa_markup *markup, const char *name);

/* Writes nothing for a NULL value. */
void hpa_attribute(hpa_markup *markup, const char *name, const char *value);
void hpa_markup_text(hpa_markup *markup, const char *text);

/* Our own markup, style or script, unchecked. Never text from a profile. */
void hpa_markup_raw(hpa_markup *markup, hpa_text raw);

/* HTML needs an end tag even for an empty element; the second is for void elements and XML. */
void hpa_close_element(hpa_markup *markup);
void hpa_close_empty_element(hpa_markup *markup);
