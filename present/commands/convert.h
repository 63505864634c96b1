/* The steps of `convert`, which `merge` takes too. */
#pragma once

#include "commands/job.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "writers/formats.h"

/* By --to, or else the output's name, or else `otherwise`, which may be NULL. Also makes the
 * checks of the output that need no input, so that they do not wait for a long read. */
const hpa_writable *hpa_target_format(const hpa_job *job, const char *otherwise);

/* An input with every frame and name, except as the options ask. It lives in `pool`. */
const hpa_profile *hpa_read_selected(hpa_job *job, hpa_pool *pool, const char *path);

/* Writes and finishes the output, then remarks on what the format could not hold. */
void hpa_write_target(const hpa_job *job, const hpa_profile *profile, const hpa_writable *format);
