/* A line for each of several profiles, above the summary of one of them. */
#pragma once

#include "views/parts.h"

/* The most lines of the screen that such a list takes, with its remark and without its command. */
enum { HPA_INPUT_LIST_LINES = 10 };

typedef struct {
    hpa_table *table;
    hpa_numbers values; /* each profile's total in the chosen measure */
    const char *measure_name, *first_path;
} hpa_input_list;

/* `noun` heads the first column: "Process" or "Run". Keeps nothing that points into the input.
 * Fails if the input does not measure what those before it do. */
void hpa_list_input(hpa_pool *pool, hpa_input_list *list, const char *noun, const hpa_input *input,
                    const hpa_measure_choice *choice);

/* Puts the lines before the summary, and in JSON under `key`. `remark` says which one is shown;
 * `command`, which may be NULL, is what to do with all of them. */
void hpa_prepend_input_list(hpa_document *summary, const hpa_input_list *list, const char *key,
                            const char *remark, const char *command);
