#include "commands/convert.h"

#include "commands/commands.h"
#include "transform/rebuild.h"
#include "writers/writer.h"

static const hpa_writable *named_target(const hpa_job *job, const char *otherwise)
{
    const hpa_request *request = job->request;
    if (request->target_format)
        return hpa_writable_format(job->pool, request->target_format);
    const hpa_writable *format =
        request->output_path ? hpa_format_of_output(job->pool, request->output_path) : NULL;
    if (format)
        return format;
    /* Whoever names a .json file does not expect it to be binary. */
    if (otherwise && !hpa_ends(hpa_text_of(request->output_path), ".json"))
        return hpa_writable_format(job->pool, otherwise);
    hpa_fail(job->pool, HPA_UNSUPPORTED, "%s; give --to with one of %s",
             request->output_path ? hpa_format(job->pool, "the name %s does not tell the format",
                                               request->output_path)
                                  : "no format to write",
             hpa_writable_names(job->pool));
}

const hpa_writable *hpa_target_format(const hpa_job *job, const char *otherwise)
{
    const hpa_request *request = job->request;
    const hpa_writable *format = named_target(job, otherwise);
    if (format->is_binary && !request->output_path && request->output_is_terminal)
        hpa_fail(job->pool, HPA_UNSUPPORTED,
                 "%s is binary, and the output is a terminal; name a file with -o", format->name);
    hpa_job_protect_inputs(job, request->output_path);
    return format;
}

const hpa_profile *hpa_read_selected(hpa_job *job, hpa_pool *pool, const char *path)
{
    hpa_select_options options = job->request->selecting;
    options.keep_allocators = !job->request->fold_allocators;
    if (!hpa_select_options_change(&options))
        return hpa_job_read(job, pool, path);
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_profile *selected =
        hpa_rebuild(pool, hpa_select(scratch, hpa_job_read(job, scratch, path), &options));
    hpa_pool_free(scratch);
    return selected;
}

void hpa_write_target(const hpa_job *job, const hpa_profile *profile, const hpa_writable *format)
{
    const char *path = job->request->output_path;
    bool is_gzip = format->is_gzip && hpa_ends(hpa_text_of(path), ".gz");
    hpa_output *output = hpa_job_output(job, path, is_gzip);
    const char *remark = hpa_write_pruned(job->pool, profile, format, &job->request->choices[0],
                                          hpa_setting_or(job->request->threshold, 0), output);
    hpa_output_finish(output);
    if (remark)
        hpa_job_remark(job, remark);
}

void hpa_run_convert(hpa_job *job)
{
    const hpa_writable *format = hpa_target_format(job, NULL);
    hpa_write_target(job, hpa_read_selected(job, job->pool, job->request->inputs.items[0]), format);
}
