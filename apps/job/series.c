#include "job/series.h"

#include "base/shell.h"
#include "transform/dump_series.h"

#include <glob.h>

/* The paths as one pattern, "jeprof.7.*.heap": what they share at either end, around a star. */
static void find_shared_ends(const hpa_strings *paths, hpa_text *front, hpa_text *back)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a series has a file. */
    *front = *back = hpa_text_of(paths->items[0]);
    size_t shortest = front->length;
    HPA_EACH (path, *paths) {
        hpa_text own = hpa_text_of(*path);
        shortest = HPA_MIN(shortest, own.length);
        while (front->length > own.length || memcmp(own.data, front->data, front->length) != 0)
            front->length--;
        while (!hpa_ends(own, back->data))
            *back = hpa_after(*back, 1);
    }
    while (front->length && hpa_is_digit(front->data[front->length - 1]))
        front->length--;
    while (back->length && (front->length + back->length > shortest || hpa_is_digit(*back->data)))
        *back = hpa_after(*back, 1);
}

void name_by_pattern(const job *self, const hpa_strings *paths, hpa_input *input)
{
    hpa_pool *pool = self->pool;
    hpa_text front, back;
    find_shared_ends(paths, &front, &back);
    const char *pattern = hpa_format(pool, "%s*%s", hpa_copy(pool, front), back.data);
    glob_t matches = {0};
    bool is_exact =
        glob(pattern, GLOB_NOSORT, NULL, &matches) == 0 && matches.gl_pathc == paths->count;
    globfree(&matches);
    hpa_strings shown = {0};
    HPA_EACH (path, *paths)
        HPA_PUSH(pool, shown, published_path(publication_of(self), *path));
    find_shared_ends(&shown, &front, &back);
    input->path = hpa_format(pool, "%s*%s", hpa_copy(pool, front), back.data);
    hpa_buffer words = {0};
    if (is_exact)
        hpa_append_format(pool, &words, "%s*%s",
                          front.length ? hpa_shell_path(pool, hpa_copy(pool, front)) : "./",
                          back.length ? hpa_shell_word(pool, back.data) : "");
    for (size_t i = 0; !is_exact && i < paths->count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each input is shown. */
        hpa_append_item(pool, &words, " ", hpa_shell_path(pool, shown.items[i]));
    input->operands = hpa_buffer_string(pool, &words);
}

typedef struct {
    const job *job;
    const hpa_strings *paths;
    const hpa_profile *first; /* NULL if it is not read yet */
    const hpa_profile *result;
} series_task;

const hpa_profile *read_without_span(const job *self, hpa_pool *pool, const char *path)
{
    hpa_options whole = *self->options;
    whole.has_span = false;
    job reading = *self;
    reading.options = &whole;
    return read_silently(&reading, pool, path);
}

/* Each dump is freed once it is added, so that many take little more memory than one. */
static void join_dumps(hpa_pool *pool, void *argument)
{
    series_task *task = argument;
    const hpa_options *options = task->job->options;
    hpa_dump_series *series = hpa_dump_series_new(pool, &options->reading.limits);
    for (size_t i = 0; i < task->paths->count; i++) {
        hpa_pool *scratch = hpa_pool_new(pool);
        const char *path = task->paths->items[i];
        hpa_dump_series_add(
            series, !i && task->first ? task->first : read_without_span(task->job, scratch, path),
            hpa_input_name(path));
        hpa_pool_free(scratch);
    }
    hpa_profile *joined = hpa_dump_series_finish(series, options->files_are == HPA_DUMPS);
    if (options->has_span)
        hpa_narrow_to_span(pool, joined, options->span);
    task->result = joined;
}

static hpa_input select_series(job *self, const hpa_profile *series)
{
    tell_warnings(self, series);
    hpa_input input = select_input(self, self->pool, self->inputs.items[0], series);
    name_by_pattern(self, &self->inputs, &input);
    return input;
}

hpa_input read_timeline(job *self)
{
    if (self->inputs.count == 1)
        return read_input(self, self->inputs.items[0]);
    series_task task = {.job = self, .paths = &self->inputs};
    join_dumps(self->pool, &task);
    return select_series(self, task.result);
}

hpa_input read_profile_or_series(job *self)
{
    hpa_input input = read_timeline(self);
    if (self->inputs.count > 1)
        remark(self, hpa_format(self->pool,
                                "the %zu files are read as dumps of one process, and not added up; "
                                "`merge` adds them up",
                                self->inputs.count));
    return input;
}

bool read_if_series(job *self, const hpa_profile *first, hpa_input *input)
{
    return (first->coverage.has_sequence || first->coverage.unix_time)
           && try_as_series(self, first, input);
}

bool try_as_series(job *self, const hpa_profile *first, hpa_input *input)
{
    if (self->inputs.count == 1)
        return false;
    series_task task = {.job = self, .paths = &self->inputs, .first = first};
    if (hpa_attempt(self->pool, join_dumps, &task)) {
        *input = select_series(self, task.result);
        return true;
    }
    const hpa_error *failure = hpa_failure(self->pool);
    if (failure->status != HPA_UNSUPPORTED)
        hpa_fail_again(self->pool);
    remark(self, hpa_format(self->pool, "not shown as one timeline: %s", failure->message));
    return false;
}
