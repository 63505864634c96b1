/* Where a report's pages and their index are written: one file, or a directory. */
#pragma once

#include "job/job.h"
#include "report/index.h"

typedef struct {
    job *job;
    const hpa_report_options *options;
    const char *directory; /* ends in a slash; NULL for a single file */
    hpa_index_page *index; /* NULL for a single profile */
    hpa_interner page_names;
} page_folder;

/* At the job's output path. */
page_folder start_pages(job *work, const hpa_report_options *options);

/* Writes a profile's page, if there is a place for it, and lists it in the index. `path` is that of
 * the input, and `baseline` may be NULL. */
void write_page(page_folder *self, const char *path, const hpa_input *input,
                const hpa_input *baseline);

/* Lists the job's last failure in the index, and returns it. Fails again if there is no index, or
 * if the profile at `path` is not to blame. */
hpa_error list_failure(const page_folder *self, const char *path);

/* Writes the stylesheet, the script and the index. */
void finish_pages(const page_folder *self);
