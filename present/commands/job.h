/* What every command does to get its input and place its output. */
#pragma once

#include "base/output.h"
#include "commands/request.h"

typedef struct {
    hpa_pool *pool;
    const hpa_request *request; /* its format is never HPA_AS_DEFAULT */
    hpa_notes warnings;         /* of all inputs so far */
    bool budget_is_exceeded;
} hpa_job;

/* Reads into `pool`, tells the profile's warnings, and under --strict fails on the first. */
hpa_profile *hpa_job_read(hpa_job *job, hpa_pool *pool, const char *path);

/* A remark on standard error that is no warning, such as what a conversion left out. */
void hpa_job_remark(const hpa_job *job, const char *message);

/* Fails if `path` is one of the files that the job reads. */
void hpa_job_protect_inputs(const hpa_job *job, const char *path);

/* Standard output for NULL. A name ending in .gz or .zst is compressed, unless the content
 * `is_compressed` already. The caller finishes it with hpa_output_finish. */
hpa_output *hpa_job_output(const hpa_job *job, const char *path, bool is_compressed);
