/* The page that lists several profiles. */
#pragma once

#include "views/views.h"

typedef struct hpa_index_page hpa_index_page;

hpa_index_page *hpa_index_page_new(hpa_pool *pool, const hpa_request *request);

/* Copies what it needs, so the scene can be freed. `baseline` and `page_name` may be NULL. */
void hpa_add_to_index(hpa_index_page *index, const hpa_scene *scene, const hpa_scene *baseline,
                      const char *page_name);

void hpa_write_index(hpa_output *output, const hpa_index_page *index, const hpa_notes *warnings,
                     bool has_separate_assets);
