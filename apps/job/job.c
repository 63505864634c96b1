#include "job/job.h"

#include "base/encoder.h"
#include "base/output_file.h"
#include "job/progress_line.h"
#include "transform/frame_pattern.h"

#include <sys/stat.h>
#include <unistd.h>

void require_success(hpa_pool *pool, bool has_succeeded, const hpa_error *error)
{
    if (!has_succeeded)
        hpa_fail(pool, error->status, "%s", error->message);
}

void set_library_option(const job *self, const char *name, const char *value)
{
    hpa_error error;
    require_success(self->pool, hpa_options_set(self->options, name, value, &error), &error);
}

static void free_profile(void *profile)
{
    hpa_profile_free(profile);
}

hpa_profile *own_profile(hpa_pool *pool, hpa_profile *profile, const hpa_error *error)
{
    require_success(pool, profile, error);
    return hpa_own(pool, profile, free_profile);
}

hpa_profile *read_silently(const job *self, hpa_pool *pool, const char *path)
{
    hpa_error error;
    hpa_options options = *self->options;
    options.redacts &= !self->whole_patterns;
    hpa_profile *profile =
        hpa_same(path, "-")
            ? hpa_profile_read_descriptor(STDIN_FILENO, hpa_input_name(path), &options, &error)
            : hpa_profile_read_path(path, &options, &error);
    own_profile(pool, profile, &error);
    if (self->whole_patterns)
        redact_under_patterns(pool, profile, self->options, self->whole_patterns);
    return profile;
}

bool is_pipe(const char *path)
{
    struct stat status;
    return hpa_same(path, "-")
           || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

void settle_privacy(job *self, bool records_program)
{
    const unsigned for_own_use = HPA_BIT(AS_TEXT) | HPA_BIT(AS_JSON) | HPA_BIT(AS_CSV);
    hpa_options *options = self->options;
    settle_redaction_flags(options);
    self->hides_folders = options->redacts;
    if (options->keeps_private)
        return;
    /* A further output, such as the DOT file of `graph`, is made from the same profile. */
    options->redacts |=
        records_program || !(for_own_use & HPA_BIT(self->format)) || self->other_outputs.count;
    if (options->redacts)
        self->whole_patterns = redact_patterns(self->pool, options);
}

publication publication_of(const job *self)
{
    return (publication){self->pool, self->inputs, self->other_files,
                         self->format == AS_HTML || self->hides_folders, self->options->redacts};
}

void warn(job *self, const char *code, const char *message)
{
    if (self->is_strict)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s (an error under --strict)", message);
    tell(&self->console, self->pool, "warning", message);
    hpa_note kept = {
        hpa_copy(self->pool, hpa_text_of(code)),
        hpa_copy(self->pool, hpa_text_of(published_text(publication_of(self), message)))};
    HPA_PUSH(self->pool, self->warnings, kept);
}

void tell_warnings(job *self, const hpa_profile *profile)
{
    const char *message;
    for (size_t i = 0; (message = hpa_profile_warning(profile, i)); i++)
        warn(self, hpa_profile_warning_code(profile, i), message);
    if (profile->remark)
        remark(self, profile->remark);
}

hpa_profile *read_profile(job *self, hpa_pool *pool, const char *path)
{
    hpa_profile *profile = read_silently(self, pool, path);
    tell_warnings(self, profile);
    return profile;
}

static void free_selection(void *selection)
{
    hpa_selection_free(selection);
}

hpa_input select_input(job *self, hpa_pool *pool, const char *path, const hpa_profile *profile)
{
    hpa_error error;
    hpa_selection *selection = hpa_selection_new(profile, self->options, &error);
    require_success(pool, selection, &error);
    hpa_own(pool, selection, free_selection);
    if (!self->is_comparing)
        HPA_EACH (unmatched, selection->unmatched)
            warn(self, HPA_UNMATCHED_PATTERN, unmatched->message);
    hpa_named_options repeated = hpa_repeated_options(pool, self->options);
    HPA_EACH (option, repeated)
        option->value = published_text(publication_of(self), option->value);
    return (hpa_input){.pool = pool,
                       .path = published_path(publication_of(self), path),
                       .profile = profile,
                       .selection = selection,
                       .repeated = repeated};
}

hpa_input read_input(job *self, const char *path)
{
    return select_input(self, self->pool, path, read_profile(self, self->pool, path));
}

void remark(const job *self, const char *message)
{
    tell(&self->console, self->pool, "note", message);
}

hpa_row_limits row_limits(const job *self)
{
    return (hpa_row_limits){self->options->threshold, self->options->top,
                            self->format == AS_JSON || self->format == AS_CSV};
}

static void refuse_if_same(const job *self, const struct stat *output, const char *input)
{
    struct stat status;
    if ((hpa_same(input, "-") ? fstat(STDIN_FILENO, &status) : stat(input, &status)) != 0)
        return;
    if (status.st_dev == output->st_dev && status.st_ino == output->st_ino)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "refusing to write over the input %s",
                 hpa_input_name(input));
}

void protect_inputs(const job *self, const char *path)
{
    struct stat output;
    if ((path ? stat(path, &output) : fstat(STDOUT_FILENO, &output)) != 0
        || !S_ISREG(output.st_mode))
        return;
    HPA_EACH (input, self->inputs)
        refuse_if_same(self, &output, *input);
    HPA_EACH (input, self->other_files)
        refuse_if_same(self, &output, *input);
}

void check_outputs(const job *self)
{
    protect_inputs(self, self->output_path);
    HPA_EACH (other, self->other_outputs) {
        protect_inputs(self, *other);
        if (hpa_is_same_output(self->pool, *other,
                               self->output_path ? self->output_path : "/dev/stdout"))
            hpa_fail(self->pool, HPA_UNSUPPORTED, "two outputs would go to %s", *other);
    }
}

hpa_output *open_output(const job *self, hpa_pool *pool, const char *path)
{
    protect_inputs(self, path);
    stop_clock_for(path);
    if (!path)
        return hpa_output_to_descriptor(pool, STDOUT_FILENO, "standard output");
    return hpa_with_progress(hpa_output_to_named_file(pool, path), self->options->reading.progress);
}
