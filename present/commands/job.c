#include "commands/job.h"

#include "base/encoder.h"

#include <sys/stat.h>
#include <unistd.h>

hpa_profile *hpa_job_read(hpa_job *job, hpa_pool *pool, const char *path)
{
    const hpa_request *request = job->request;
    hpa_profile *profile = hpa_read(pool, path, &request->reading);
    HPA_EACH (warning, profile->warnings) {
        if (request->is_strict)
            hpa_fail(pool, HPA_BAD_INPUT, "%s (an error under --strict)", warning->message);
        if (request->tell)
            request->tell(pool, "warning", warning->message);
        hpa_note kept = {hpa_copy(job->pool, hpa_text_of(warning->code)),
                         hpa_copy(job->pool, hpa_text_of(warning->message))};
        HPA_PUSH(job->pool, job->warnings, kept);
    }
    return profile;
}

void hpa_job_remark(const hpa_job *job, const char *message)
{
    if (job->request->tell)
        job->request->tell(job->pool, "note", message);
}

static void refuse_if_same(const hpa_job *job, const struct stat *output, const char *input)
{
    struct stat status;
    if (!input || (hpa_same(input, "-") ? fstat(STDIN_FILENO, &status) : stat(input, &status)) != 0)
        return;
    if (status.st_dev == output->st_dev && status.st_ino == output->st_ino)
        hpa_fail(job->pool, HPA_UNSUPPORTED, "refusing to write over the input %s",
                 hpa_input_name(input));
}

void hpa_job_protect_inputs(const hpa_job *job, const char *path)
{
    const hpa_request *request = job->request;
    struct stat output;
    if ((path ? stat(path, &output) : fstat(STDOUT_FILENO, &output)) != 0
        || !S_ISREG(output.st_mode))
        return;
    HPA_EACH (input, request->inputs)
        refuse_if_same(job, &output, *input);
    HPA_EACH (input, request->other_files)
        refuse_if_same(job, &output, *input);
    refuse_if_same(job, &output, request->baseline_path);
    refuse_if_same(job, &output, request->notes_path);
}

typedef struct {
    hpa_output *into;
    hpa_progress *progress;
    uint64_t written;
} watched_output;

static void write_with_progress(hpa_output *output, hpa_text bytes, bool last)
{
    watched_output *self = output->consumer_state;
    self->into->consume(self->into, bytes, last);
    self->progress("wrote", self->written += bytes.length, 0, last);
}

hpa_output *hpa_job_output(const hpa_job *job, const char *path, bool is_compressed)
{
    hpa_job_protect_inputs(job, path);
    /* Standard output may lead to the terminal, or to a pager on it. */
    if (!path)
        return hpa_output_to_descriptor(job->pool, STDOUT_FILENO, "standard output");
    hpa_output *file = is_compressed ? hpa_output_to_file(job->pool, path)
                                     : hpa_output_to_named_file(job->pool, path);
    if (!job->request->reading.progress)
        return file;
    watched_output *watched = HPA_NEW(job->pool, watched_output, 1);
    *watched = (watched_output){.into = file, .progress = job->request->reading.progress};
    return hpa_output_new(job->pool, write_with_progress, watched);
}
