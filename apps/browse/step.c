#include "browse/step.h"

#include "model/column.h"
#include "transform/redact.h"

/* Undoing this many steps costs nothing. Older steps give back the memory of their results. */
enum { STEPS_WITH_RESULTS = 4 };

/* ---- Options ---- */

const char *given_value(const step *self, const char *name)
{
    const char *value = NULL;
    HPA_EACH (option, self->given)
        if (hpa_same(option->name, name))
            value = option->value;
    return value;
}

static void free_options(void *options)
{
    hpa_options_free(options);
}

hpa_options *options_from(hpa_pool *pool, const browsed *subject, const hpa_named_options *given)
{
    const hpa_options *first = subject->job->options;
    job setter = {.pool = pool, .options = hpa_own(pool, hpa_options_new(NULL), free_options)};
    HPA_EACH (option, *given) {
        /* A file of suppressions may have been a pipe, so it is not read again. */
        if (hpa_same(option->name, "suppressions"))
            HPA_PUSH(setter.options->pool, setter.options->given, *option);
        else
            set_library_option(&setter, option->name,
                               first->redacts && option->value
                                   ? hpa_without_homes(pool, option->value)
                                   : option->value);
    }
    HPA_EACH (pattern, first->selecting.suppressions)
        HPA_PUSH(setter.options->pool, setter.options->selecting.suppressions, *pattern);
    return setter.options;
}

static void drop_options(step *self, const char *names)
{
    size_t kept = 0;
    HPA_EACH (option, self->given)
        if (!names || !hpa_matches_any(names, option->name))
            self->given.items[kept++] = *option;
    self->given.count = kept;
}

/* The metric is always named. Left out, it would be the peak of the selected stacks for the sites,
 * and that of the heap for the tree, so that the tabs would disagree. */
static void settle_metric(step *self)
{
    const hpa_profile *profile = self->input.profile;
    const char *name = given_value(self, "metric");
    if (given_value(self, "snapshot") || given_value(self, "at"))
        return;
    bool is_chosen_now = self->previous && !hpa_same(name, given_value(self->previous, "metric"));
    if (name && (is_chosen_now || !self->previous || !self->previous->has_usual_metric)) {
        hpa_metric metric = hpa_find_column(profile, hpa_text_of(name));
        /* A span or another file may lack the metric of the step before. */
        if (!self->previous || (metric != HPA_NO_METRIC && hpa_has(profile, metric)))
            return;
    }
    drop_options(self, "metric");
    self->has_usual_metric = true;
    hpa_pool *scratch = hpa_pool_new(self->pool);
    hpa_metric metric =
        self->baseline.profile
            ? hpa_shared_metric(scratch, self->baseline.profile, profile, NULL)
            : hpa_measure_chosen(scratch, self->input.selection, &(hpa_measure_choice){0}).metric;
    hpa_pool_free(scratch);
    HPA_PUSH(self->pool, self->given,
             (hpa_named_option){"metric", hpa_metric_of(profile, metric)->name});
    set_library_option(&self->job, "metric", HPA_LAST(self->given).value);
}

/* ---- Making a step ---- */

static const hpa_profile *with_events(const job *work, browsed_file *file)
{
    if (file->trace_path && !file->with_events) {
        hpa_options options = *work->options;
        options.reading.keeps_events = true;
        options.reading.progress = NULL;
        job reading = *work;
        reading.options = &options;
        file->with_events = read_silently(&reading, work->pool, file->trace_path);
    }
    return file->with_events ? file->with_events : file->input.profile;
}

static hpa_input span_of(const step *self, browsed_file *file)
{
    hpa_input input = file->input;
    hpa_error error;
    if (self->job.options->has_span)
        input.profile = own_profile(
            self->pool,
            hpa_profile_span(with_events(self->subject->job, file), self->job.options, &error),
            &error);
    return input;
}

static void select_stacks(step *self)
{
    hpa_input *sides[] = {&self->input, &self->baseline};
    size_t count = self->subject->baseline ? HPA_SIDES : 1;
    hpa_error error;
    for (size_t i = 0; count > 1 && i < count; i++)
        require_success(self->pool,
                        hpa_options_learn_allocators(self->job.options, sides[i]->profile, &error),
                        &error);
    for (size_t i = 0; i < count; i++) {
        hpa_input selected =
            select_input(&self->job, self->pool, sides[i]->path, sides[i]->profile);
        sides[i]->selection = selected.selection;
        sides[i]->repeated = selected.repeated;
    }
}

static void forget_results(step *self)
{
    if (self->job.pool != self->pool)
        hpa_pool_free(self->job.pool);
    self->results = (step_results){0};
    self->job.pool = self->pool;
    self->job.pool = self->input.pool = self->baseline.pool = hpa_pool_new(self->pool);
}

static void complete_step(step *self, bool keeps_profiles, bool keeps_stacks)
{
    const browsed *subject = self->subject;
    self->job = *subject->job;
    self->job.pool = self->pool;
    self->job.format = AS_TEXT;
    self->job.is_comparing = true; /* so that it prints no warning over the screen */
    self->job.options = options_from(self->pool, subject, &self->given);
    if (keeps_profiles) {
        self->input = self->previous->input;
        self->baseline = self->previous->baseline;
    } else {
        self->input = span_of(self, &subject->files.items[self->file]);
        if (subject->baseline)
            self->baseline = span_of(self, subject->baseline);
    }
    if (!keeps_stacks)
        select_stacks(self);
    settle_metric(self);
    forget_results(self);
    measure_of(self);
}

static step *start_step(hpa_pool *parent, const browsed *subject, const hpa_named_options *given)
{
    hpa_pool *pool = hpa_pool_new(parent);
    step *self = HPA_NEW(pool, step, 1);
    *self = (step){.subject = subject, .pool = pool};
    HPA_EACH (option, *given)
        HPA_PUSH(pool, self->given, *option);
    return self;
}

step *first_step(hpa_pool *pool, const browsed *subject, size_t file)
{
    step *self = start_step(pool, subject, &subject->job->options->given);
    self->file = file;
    complete_step(self, false, false);
    return self;
}

typedef struct {
    step *self;
    step_change change;
} step_task;

static void apply_change(hpa_pool *pool, void *argument)
{
    step *self = ((step_task *)argument)->self;
    step_change change = ((step_task *)argument)->change;
    hpa_named_option added = change.added;
    self->file = change.file;
    drop_options(self, change.dropped);
    if (added.name)
        HPA_PUSH(self->pool, self->given,
                 (hpa_named_option){added.name, hpa_copy(self->pool, hpa_text_of(added.value))});
    bool keeps_profiles =
        self->file == self->previous->file
        && hpa_same(given_value(self, "between"), given_value(self->previous, "between"));
    complete_step(self, keeps_profiles,
                  keeps_profiles && hpa_matches_any(MEASURE_OPTIONS, added.name));
    HPA_EACH (unmatched, self->input.selection->unmatched)
        if (hpa_same(unmatched->option, added.name) && hpa_same(unmatched->pattern, added.value))
            hpa_fail(pool, HPA_UNSUPPORTED, "%s", unmatched->message);
}

step *next_step(step *previous, step_change change)
{
    step *self = start_step(previous->pool, previous->subject, &previous->given), *old = previous;
    self->previous = previous;
    if (!hpa_attempt(previous->pool, apply_change, &(step_task){self, change})) {
        hpa_pool_free(self->pool);
        hpa_fail_again(previous->pool);
    }
    for (size_t age = 1; old && age < STEPS_WITH_RESULTS; age++)
        old = old->previous;
    if (old)
        forget_results(old);
    return self;
}

step *undo_step(step *self)
{
    step *previous = self->previous;
    hpa_pool_free(self->pool);
    return previous;
}

/* ---- Results ---- */

const hpa_measure *measure_of(step *self)
{
    if (!self->results.measure)
        self->results.measure =
            hpa_kept_measure(self->job.pool, self->input.selection, self->job.options->choices);
    return self->results.measure;
}

const hpa_sites_result *sites_of(step *self, size_t most)
{
    if (!self->results.sites || self->results.most_sites != most) {
        /* Unlike hpa_sites_new, this does not go through a trace's events for the own peak. */
        self->results.sites = hpa_list_sites(measure_of(self), hpa_rank_sites(measure_of(self)),
                                             (hpa_row_limits){.top = {true, (double)most}});
        self->results.most_sites = most;
    }
    return self->results.sites;
}

const hpa_blame_result *blame_of(step *self)
{
    if (!self->results.blame)
        self->results.blame = find_blame(&self->job, &self->input);
    return self->results.blame;
}

const hpa_tree_result *tree_of(step *self, bool is_top_down)
{
    static const hpa_setting FINE_THRESHOLD = {true, 0.1};
    if (!self->results.trees[is_top_down]) {
        hpa_options options = *self->job.options;
        options.top_down = is_top_down;
        options.threshold = options.threshold.is_given ? options.threshold : FINE_THRESHOLD;
        self->results.trees[is_top_down] = find_tree(&(job){.options = &options}, &self->input);
    }
    return self->results.trees[is_top_down];
}

const hpa_breakdown *changes_of(step *self)
{
    if (!self->results.changes) {
        hpa_pool *pool = self->job.pool;
        hpa_analyses *pair = HPA_NEW(pool, hpa_analyses, 1);
        *pair = (hpa_analyses){.pool = pool,
                               .input = &self->input,
                               .baseline = &self->baseline,
                               .matchings = hpa_matchings_new(pool)};
        if (self->baseline.profile)
            hpa_fill_breakdown(pair, pair->breakdowns, *measure_of(self));
        self->results.changes = pair->breakdowns;
    }
    return self->results.changes;
}

const hpa_annotator *annotator_of(step *self)
{
    if (!self->results.annotator) {
        const char *root = self->subject->source_root;
        hpa_annotator *annotator = HPA_NEW(self->job.pool, hpa_annotator, 1);
        *annotator = hpa_annotator_of(measure_of(self), changes_of(self)->diff,
                                      hpa_source_root_new(self->job.pool, root ? root : "."));
        self->results.annotator = annotator;
    }
    return self->results.annotator;
}

static void work_out_next(hpa_pool *pool, void *argument)
{
    (void)pool;
    step *self = argument;
    if (!self->results.blame)
        blame_of(self);
    else if (!self->results.annotator)
        annotator_of(self);
    else
        tree_of(self, !self->results.trees[true]);
}

bool work_ahead(step *self)
{
    const step_results *known = &self->results;
    return !(known->blame && known->annotator && known->trees[true] && known->trees[false])
           && hpa_attempt(self->pool, work_out_next, self);
}

const hpa_selection *whole_run_of(step *self)
{
    const hpa_input *whole = &self->subject->files.items[self->file].input;
    if (self->input.profile == whole->profile)
        return self->input.selection;
    if (!self->results.whole_run)
        self->results.whole_run =
            select_input(&self->job, self->job.pool, whole->path, whole->profile).selection;
    return self->results.whole_run;
}

hpa_symbol_id symbol_with_key(const step *self, const char *key)
{
    const hpa_selection *selection = self->input.selection;
    for (hpa_symbol_id id = 0; key && id < selection->symbols.count; id++)
        if (hpa_same(selection->symbols.items[id].key, key))
            return id;
    return HPA_SYMBOL_ROOT;
}

const char *time_operand(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks)
{
    const char *unit = profile->properties[HPA_PROPERTY_TIME_UNIT];
    hpa_text number =
        hpa_text_of(hpa_format(pool, "%.9f", hpa_time_in_units(profile, (double)ticks)));
    while (hpa_ends(number, "0"))
        number.length--;
    number.length -= hpa_ends(number, ".");
    return hpa_format(pool, "%s%s", hpa_copy(pool, number),
                      hpa_matches_any("s|ms", unit) ? unit : "");
}
