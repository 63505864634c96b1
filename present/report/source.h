/* Where a "file:line" links to: the page's own listing, or the repository. */
#pragma once

#include "views/source_root.h"

typedef struct hpa_sources hpa_sources;

/* NULL if there is neither a root nor a URL. Fails if either is unusable. */
hpa_sources *hpa_sources_new(hpa_pool *pool, const char *root, const char *url);

/* NULL if there is no template, no line, or a root that lacks the file. Any argument may be absent.
 */
const char *hpa_source_url(hpa_sources *self, const char *file, uint32_t line);

/* NULL if there is none. */
hpa_source_root *hpa_root_of_sources(const hpa_sources *self);

/* Notes that the page shows a line of a file below the root. Returns the id for its row, or NULL if
 * another row has it already. */
const char *hpa_embed_line(hpa_sources *self, const char *file, uint32_t line);
void hpa_forget_embedded_lines(hpa_sources *self);

/* To the line in the page if it is there, and else as hpa_source_url. */
const char *hpa_place_link(hpa_sources *self, const char *file, uint32_t line);

/* A path for use in a URL: all but unreserved characters and slashes are percent-encoded. */
const char *hpa_url_path(hpa_pool *pool, const char *path);
