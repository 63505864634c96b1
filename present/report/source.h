/* From a profile's file names to the user's source files, and to their repository. */
#pragma once

#include "views/source_root.h"

typedef struct hpa_sources hpa_sources;

/* NULL if there is neither a root nor a URL. Fails if either is unusable. */
hpa_sources *hpa_sources_new(hpa_pool *pool, const char *root, const char *url);

/* NULL if there is no template, no line, or a root that lacks the file. Any argument may be absent.
 */
const char *hpa_source_url(hpa_sources *self, const char *file, uint32_t line);

typedef struct {
    uint32_t first_line;
    hpa_strings lines; /* none if the root has no such file or line */
} hpa_excerpt;

hpa_excerpt hpa_source_excerpt(hpa_sources *self, const char *file, uint32_t line);

/* A path for use in a URL: all but unreserved characters and slashes are percent-encoded. */
const char *hpa_url_path(hpa_pool *pool, const char *path);
