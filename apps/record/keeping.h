/* What `run -o` keeps of a recording: its profiles, or a report. */
#pragma once

#include "record/destination.h"
#include "record/repeats.h"
#include "views/diff.h"
#include "writers/writer.h"

typedef struct {
    enum { KEEPS_NOTHING, KEEPS_PROFILE, KEEPS_REPORT } kind;
    destination place;
    const hpa_writable *format; /* of the profiles */
    bool is_hpz;
    const hpa_labels *labels;
    bool has_interim; /* --every has written the file, so the earlier recording is gone */
} keeping;

/* Finds out what -o names, and fails now if that could not be written later. Unless it is the
 * result itself, the job's result goes to standard output. */
keeping plan_keeping(job *self, const hpa_labels *labels, size_t repeats);

/* Fails if the format is known to have no place for what this profiler records. */
void require_fitting_format(const job *self, const keeping *kept, const profiler *tool);

/* Fails unless -o names a single file that --every can rewrite. */
void require_rewritable(const job *self, const keeping *kept);

/* Rewrites that file with the run so far. `context` is the keeping. */
void keep_interim(job *self, whole_runs *so_far, void *context);

/* Writes the files, and narrows the runs to --between: after profiles are stored, but before a
 * report is made. If a file cannot be written, it saves the runs elsewhere and fails. */
void keep_runs(job *self, keeping *kept, whole_runs *runs);

/* The runs as inputs of a comparison, which have a profile but no selection yet. */
hpa_runs inputs_of_runs(const job *self, const whole_runs *runs);
