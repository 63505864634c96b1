/* What is selected: the library's options by name, and the results under them. A step never
 * changes. The next one is made from it, so undoing is going back to it, and its options are also
 * those of the command line that gives the same figures. */
#pragma once

#include "job/results.h"
#include "report/baseline.h"
#include "views/listing.h"

/* A whole run, or a series of dumps. */
typedef struct {
    hpa_input input; /* needs no selection */
    /* Keeping the events of a trace can make it several times slower to read, and only a span needs
     * them. So the first span reads this path again; NULL if there is no need. */
    const char *trace_path;
    const hpa_profile *with_events;
} browsed_file;
typedef HPA_VEC(browsed_file) browsed_files;

/* What is being browsed. */
typedef struct {
    job *job;
    browsed_files files;     /* one is shown at a time */
    browsed_file *baseline;  /* NULL for none */
    const char *source_root; /* NULL for the working directory */
} browsed;

/* Each is NULL until it is first asked for. */
typedef struct {
    const hpa_measure *measure;
    const hpa_sites_result *sites;
    size_t most_sites;
    const hpa_blame_result *blame;
    const hpa_tree_result *trees[2]; /* bottom-up, and top-down */
    const hpa_breakdown *changes;
    const hpa_annotator *annotator;
    const hpa_selection *whole_run;
} step_results;

typedef struct step {
    struct step *previous; /* NULL for the first */
    const browsed *subject;
    size_t file;
    hpa_pool *pool;
    hpa_named_options given;
    bool has_usual_metric; /* the user has chosen none, so `given` names the profile's default */
    job job; /* with those options. Its pool, which is also the inputs', holds the results */
    hpa_input input, baseline;
    step_results results;
} step;

/* How a step differs from the one before. */
typedef struct {
    const char *dropped;    /* the names of options, separated by "|"; may be NULL */
    hpa_named_option added; /* may be zeroed */
    size_t file;
} step_change;

/* The options that choose what is measured, and leave the stacks as they are. */
#define MEASURE_OPTIONS "metric|snapshot|at"

step *first_step(hpa_pool *pool, const browsed *subject, size_t file);

/* Fails, and leaves nothing behind, if the profile cannot answer or a new pattern matches nothing.
 */
step *next_step(step *previous, step_change change);

/* Frees the step, and returns the one before. */
step *undo_step(step *self);

/* The last value of an option, or NULL. */
const char *given_value(const step *self, const char *name);

/* The library's options for these, to be freed with `pool`. */
hpa_options *options_from(hpa_pool *pool, const browsed *subject, const hpa_named_options *given);

const hpa_measure *measure_of(step *self);
const hpa_sites_result *sites_of(step *self, size_t most);
const hpa_blame_result *blame_of(step *self);
const hpa_tree_result *tree_of(step *self, bool is_top_down);
const hpa_annotator *annotator_of(step *self);

/* Its `diff` is NULL without a baseline, and at a moment, which two runs do not share. */
const hpa_breakdown *changes_of(step *self);

/* Works out one result that a next key is likely to need. Returns false if all are there, or if it
 * fails, which that key will then tell. */
bool work_ahead(step *self);

/* The same stacks, but of the whole run even if a span is selected. */
const hpa_selection *whole_run_of(step *self);

/* Ids differ from one selection to the next, so a function is remembered by its key. Returns
 * HPA_SYMBOL_ROOT if the step has no such function. */
hpa_symbol_id symbol_with_key(const step *self, const char *key);

/* A time as --at and --between take it, exact to the tick: "2.13s", or "46100200" instructions. */
const char *time_operand(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks);
