#include "job/comparison.h"

#include "transform/frame_pattern.h"

typedef struct {
    const job *job;
    const char *path;
    const hpa_profile *profile;
} reading;

struct comparison {
    job *job;
    HPA_VEC(reading) pipes;
    bool has_selected;
    hpa_interner unmatched; /* by every selection so far: an option and its pattern */
    hpa_strings messages;   /* of those; NULL once a pattern has matched */
};

comparison *start_comparison(job *work)
{
    comparison *self = HPA_NEW(work->pool, comparison, 1);
    self->job = work;
    work->is_comparing = true;
    return self;
}

void include_profile(comparison *self, const hpa_profile *profile)
{
    hpa_error error;
    bool has_learnt = hpa_options_learn_allocators(self->job->options, profile, &error);
    require_success(self->job->pool, has_learnt, &error);
}

static void read_first(hpa_pool *pool, void *argument)
{
    reading *first = argument;
    first->profile = read_silently(first->job, pool, first->path);
}

const hpa_profile *include_and_read(comparison *self, hpa_pool *scratch, const char *path)
{
    hpa_pool *pool = self->job->pool;
    reading first = {self->job, path, NULL};
    if (is_pipe(path)) {
        read_first(pool, &first);
        HPA_PUSH(pool, self->pipes, first);
    } else {
        hpa_attempt(scratch, read_first, &first);
    }
    if (first.profile && !self->job->options->selecting.keep_allocators)
        include_profile(self, first.profile);
    return first.profile;
}

void include_file(comparison *self, const char *path)
{
    if (self->job->options->selecting.keep_allocators && !is_pipe(path))
        return;
    hpa_pool *scratch = hpa_pool_new(self->job->pool);
    include_and_read(self, scratch, path);
    hpa_pool_free(scratch);
}

comparison *compare_all_inputs(job *work)
{
    comparison *self = start_comparison(work);
    HPA_EACH (path, work->inputs)
        include_file(self, *path);
    return self;
}

const hpa_profile *read_included(const comparison *self, hpa_pool *pool, const char *path)
{
    HPA_EACH (pipe, self->pipes)
        if (hpa_same(pipe->path, path))
            return pipe->profile;
    return read_silently(self->job, pool, path);
}

static void keep_still_unmatched(comparison *self, const hpa_selection *selection)
{
    hpa_pool *pool = self->job->pool;
    bool *is_unmatched = HPA_NEW(selection->pool, bool, self->messages.count);
    HPA_EACH (unmatched, selection->unmatched) {
        hpa_text key = hpa_text_of(
            hpa_format(selection->pool, "%s %s", unmatched->option, unmatched->pattern));
        uint32_t index = hpa_interner_find(&self->unmatched, key);
        if (self->has_selected && index != HPA_NONE) {
            is_unmatched[index] = true;
        } else if (!self->has_selected && index == HPA_NONE) {
            hpa_intern(pool, &self->unmatched, key);
            HPA_PUSH(pool, self->messages, hpa_copy(pool, hpa_text_of(unmatched->message)));
        }
    }
    for (size_t index = 0; self->has_selected && index < self->messages.count; index++)
        if (!is_unmatched[index])
            self->messages.items[index] = NULL;
    self->has_selected = true;
}

hpa_input select_included(comparison *self, hpa_pool *pool, const char *path,
                          const hpa_profile *profile)
{
    hpa_input input = select_input(self->job, pool, path, profile);
    keep_still_unmatched(self, input.selection);
    return input;
}

hpa_input read_included_input(comparison *self, hpa_pool *pool, const char *path)
{
    const hpa_profile *profile = read_included(self, pool, path);
    tell_warnings(self->job, profile);
    return select_included(self, pool, path, profile);
}

void finish_comparison(const comparison *self)
{
    HPA_EACH (message, self->messages)
        if (*message)
            warn(self->job, HPA_UNMATCHED_PATTERN, *message);
}

void read_pair(job *work, const char *old_path, const char *new_path, hpa_input *old,
               hpa_input *newer)
{
    const hpa_profile *old_profile = read_profile(work, work->pool, old_path),
                      *new_profile = read_profile(work, work->pool, new_path);
    comparison *self = start_comparison(work);
    include_profile(self, old_profile);
    include_profile(self, new_profile);
    *old = select_included(self, work->pool, old_path, old_profile);
    *newer = select_included(self, work->pool, new_path, new_profile);
    finish_comparison(self);
}
