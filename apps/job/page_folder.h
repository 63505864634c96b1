/* Where the pages of a report are written: one file, or a directory. */
#pragma once

#include "job/job.h"

typedef struct {
    job *job;
    const char *directory; /* ends in a slash; NULL for a single file */
    hpa_interner page_names;
} page_folder;

/* The output lives in `pool`, so that its file is closed with it. */
hpa_output *open_page(const page_folder *self, hpa_pool *pool, const char *name);

void write_asset(const page_folder *self, const char *name, hpa_text content);

/* A file name for the page of an input, which no earlier page has. */
const char *page_name(page_folder *self, const char *input);
