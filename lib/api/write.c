/* The public calls that write a profile. */
#include "api/handle.h"
#include "api/options.h"
#include "base/encoder.h"
#include "base/output_file.h"
#include "writers/formats.h"

#include <unistd.h>

struct hpa_losses {
    hpa_pool *pool;
    const char *note;
};

typedef struct {
    const hpa_profile *profile;
    const char *path;
    const hpa_options *options;
} export_call;

static hpa_output *open_output(hpa_pool *pool, const export_call *call, const hpa_writable *format)
{
    if (!call->path)
        return hpa_output_to_descriptor(pool, STDOUT_FILENO, "standard output");
    bool is_compressed = format->is_gzip && hpa_ends(hpa_text_of(call->path), ".gz");
    hpa_output *file = is_compressed ? hpa_output_to_file(pool, call->path)
                                     : hpa_output_to_named_file(pool, call->path);
    return hpa_with_progress(file, call->options->reading.progress);
}

static void *export_profile(hpa_pool *pool, const void *arguments)
{
    const export_call *call = arguments;
    const hpa_options *options = call->options;
    hpa_losses *losses = HPA_NEW(pool, hpa_losses, 1);
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_writable *format = hpa_target_format(scratch, options->target_format, call->path);
    hpa_output *output = open_output(scratch, call, format);
    *losses = (hpa_losses){pool, hpa_write_pruned(pool, call->profile, format, &options->choices[0],
                                                  hpa_setting_or(options->threshold, 0), output)};
    hpa_output_finish(output);
    hpa_pool_free(scratch);
    return losses;
}

hpa_losses *hpa_profile_export(const hpa_profile *profile, const char *path,
                               const hpa_options *options, hpa_error *error)
{
    return hpa_make_handle(export_profile,
                           &(export_call){profile, path, hpa_options_or_defaults(options)}, error);
}

const char *hpa_losses_note(const hpa_losses *losses)
{
    return losses->note;
}

void hpa_losses_free(hpa_losses *losses)
{
    if (losses)
        hpa_pool_free(losses->pool);
}
