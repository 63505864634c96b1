/* One run of a command: what all commands share, and how they get input and place output. */
#pragma once

#include "api/options.h"
#include "job/console.h"
#include "job/output_format.h"
#include "job/privacy.h"
#include "job/published.h"
#include "measure/cutoff.h"
#include "views/input.h"

enum { EXIT_DONE, EXIT_OVER_BUDGET, EXIT_USAGE, EXIT_BAD_DATA, EXIT_PROGRAM_FAILED };

typedef struct {
    hpa_pool *pool;
    hpa_strings inputs;
    hpa_strings other_files; /* read for an option, and so never to be written over */
    const char *output_path; /* NULL: standard output */
    hpa_strings other_outputs;
    output_format format;
    hpa_options *options; /* the library's */
    console console;
    bool is_strict;
    bool hides_folders; /* --redact was given, so any output names files as a page does */
    const whole_patterns
        *whole_patterns; /* NULL unless it redacts and has patterns; see privacy.h */
    bool is_comparing;   /* so an unmatched pattern is told once, for all inputs */

    hpa_notes warnings; /* of all inputs so far */
    int exit_status;    /* if the command does not fail */
} job;

/* Fails with the error of a call to the library, unless the call `has_succeeded`. */
void require_success(hpa_pool *pool, bool has_succeeded, const hpa_error *error);

void set_library_option(const job *self, const char *name, const char *value);

/* What a call to the library returned, to be freed with `pool`. Fails with `error` for NULL. */
hpa_profile *own_profile(hpa_pool *pool, hpa_profile *profile, const hpa_error *error);

/* The profile is freed with `pool`. Nothing is said of its warnings. */
hpa_profile *read_silently(const job *self, hpa_pool *pool, const char *path);

/* Whether the input can be read only once. */
bool is_pipe(const char *path);

/* Decides whether the job redacts its inputs, once its options and its format are known. With
 * neither --redact nor --no-redact, it does if it writes anything but text, JSON, CSV or a copy of
 * a profile. A job that records a program does so in any format, so that its baselines and
 * patterns fit its recording. */
void settle_privacy(job *self, bool records_program);

/* How the job's output names its files. */
publication publication_of(const job *self);

/* Tells a warning and keeps it for the output, or under --strict fails with it. */
void warn(job *self, const char *code, const char *message);
void tell_warnings(job *self, const hpa_profile *profile);

/* Reads, and tells the warnings. */
hpa_profile *read_profile(job *self, hpa_pool *pool, const char *path);

/* Applies the options that select stacks. The result is freed with `pool`. */
hpa_input select_input(job *self, hpa_pool *pool, const char *path, const hpa_profile *profile);

/* Reads and selects, into the job's own pool. */
hpa_input read_input(job *self, const char *path);

/* A remark on standard error that is no warning, such as what a conversion left out. */
void remark(const job *self, const char *message);

/* --threshold and --top. Programs get every row unless they ask for fewer. */
hpa_row_limits row_limits(const job *self);

/* Fails if `path`, or standard output for NULL, is one of the files that the job reads. */
void protect_inputs(const job *self, const char *path);

/* The same for each output that the options name, which must also be files of their own. */
void check_outputs(const job *self);

/* Standard output for NULL. A name ending in .gz or .zst is compressed. The file is closed with
 * `pool`, and appears once the caller has called hpa_output_finish. */
hpa_output *open_output(const job *self, hpa_pool *pool, const char *path);
