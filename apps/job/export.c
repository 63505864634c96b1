#include "job/export.h"

#include "job/present.h"
#include "job/progress_line.h"
#include "model/labels.h"
#include "transform/rebuild.h"
#include "writers/formats.h"

void add_label(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    enum { MOST_LABELS = 100 };
    hpa_labels *labels = field;
    const char *equals = strchr(value, '=');
    if (!equals || equals == value || !equals[1])
        hpa_reject_option(pool, hpa_given(option, value), "KEY=VALUE, as in commit=4f2a");
    if (labels->count == MOST_LABELS)
        hpa_fail(pool, HPA_UNSUPPORTED, "--label can be given %d times at most", MOST_LABELS);
    HPA_PUSH(pool, *labels,
             (hpa_label){hpa_format(pool, "%.*s", (int)(equals - value), value),
                         hpa_copy(pool, hpa_text_of(equals + 1))});
}

void require_place_for_labels(const job *self, const hpa_labels *labels, bool writes_hpz)
{
    if (labels->count && !writes_hpz)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "only hpz keeps a --label; write -o NAME.hpz");
}

void attach_labels(hpa_profile *profile, const hpa_labels *labels)
{
    HPA_EACH (label, *labels)
        hpa_set_metadata(profile, label->key, label->value);
}

const hpa_writable *settle_target(const job *self, const char *otherwise)
{
    const char *path = self->output_path;
    /* Whoever names a .json file does not expect it to be binary. */
    if (otherwise && !self->options->target_format && !hpa_ends(hpa_text_of(path), ".json")
        && !(path && hpa_format_of_output(self->pool, path)))
        set_library_option(self, "to", otherwise);
    return hpa_target_format(self->pool, self->options->target_format, path);
}

void prepare_export(const job *self, const char *otherwise, bool folds_allocators)
{
    const hpa_writable *format = settle_target(self, otherwise);
    if (format->is_binary && self->console.output_is_terminal)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "%s is binary, and the output is a terminal; name a file with -o", format->name);
    set_library_option(self, "keep-allocators", folds_allocators ? "false" : "true");
}

hpa_profile *read_selected(job *self, comparison *inputs, hpa_pool *pool, const char *path)
{
    if (!hpa_select_options_change(&self->options->selecting))
        return read_profile(self, pool, path);
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_input input = inputs ? read_included_input(inputs, scratch, path)
                             : select_input(self, scratch, path, read_profile(self, scratch, path));
    hpa_error error;
    hpa_profile *selected =
        own_profile(pool, hpa_selection_to_profile(input.selection, &error), &error);
    hpa_pool_free(scratch);
    return selected;
}

static void free_losses(void *losses)
{
    hpa_losses_free(losses);
}

void export_profile(const job *self, const hpa_profile *profile)
{
    hpa_error error;
    stop_clock_for(self->output_path);
    hpa_losses *losses = hpa_profile_export(profile, self->output_path, self->options, &error);
    require_success(self->pool, losses, &error);
    hpa_own(self->pool, losses, free_losses);
    remark_on_filter(self, profile->coverage.filter);
    if (hpa_losses_note(losses))
        remark(self, hpa_losses_note(losses));
}

static void free_merge(void *merge)
{
    hpa_merge_free(merge);
}

hpa_merge *start_merge(const job *self)
{
    hpa_error error;
    hpa_merge *merge = hpa_merge_new(self->options, &error);
    require_success(self->pool, merge, &error);
    return hpa_own(self->pool, merge, free_merge);
}

void add_to_merge(const job *self, hpa_merge *merge, const hpa_profile *profile, const char *name)
{
    hpa_error error;
    require_success(self->pool, hpa_merge_add(merge, profile, name, &error), &error);
}

hpa_profile *finish_merge(const job *self, hpa_merge *merge)
{
    hpa_error error;
    hpa_profile *sum = hpa_merge_finish(merge, &error);
    require_success(self->pool, sum, &error);
    return sum;
}
