/* The page that lists several profiles. */
#pragma once

#include "report/options.h"

typedef struct hpa_index_page hpa_index_page;

hpa_index_page *hpa_index_page_new(hpa_pool *pool, const hpa_report_options *options);

/* Copies what it needs, so the input can be freed. `baseline` and `page_name` may be NULL. */
void hpa_add_to_index(hpa_index_page *index, const hpa_input *input, const hpa_input *baseline,
                      const char *page_name);

/* Lists a profile that got no report, with the reason. */
void hpa_add_failure_to_index(hpa_index_page *index, const char *path, const char *message);

void hpa_write_index(hpa_output *output, const hpa_index_page *index, const hpa_notes *warnings,
                     bool has_separate_assets);
