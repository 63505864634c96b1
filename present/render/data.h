/* Output for programs: JSON and CSV. Figures are exact and names are full. */
#pragma once

#include "render/document.h"

void hpa_render_json(hpa_output *output, const hpa_document *document, const hpa_notes *warnings);
void hpa_render_csv(hpa_output *output, const hpa_table *table);

/* For a document's `write_json`. */
void hpa_json_cell(hpa_json *json, const char *key, hpa_cell cell);
void hpa_json_row(hpa_json *json, const hpa_table *table, size_t row); /* into the open object */
void hpa_json_table(hpa_json *json, const char *key, const hpa_table *table);
