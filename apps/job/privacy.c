#include "job/privacy.h"

#include "transform/redact.h"
#include "transform/selection.h"

/* The patterns as the user wrote them. The job's own have "~" for a home, as its profiles do. */
struct whole_patterns {
    hpa_select_options selecting;
    hpa_strings of_budgets; /* one for each budget; NULL if it has none */
};

static void settle_flags(hpa_options *options)
{
    HPA_EACH (option, options->given) {
        if (hpa_matches_any("redact|no-redact", option->name)) {
            options->redacts = hpa_same(option->name, "redact");
            options->keeps_private = !options->redacts;
        }
    }
}

static void redact_patterns(job *self)
{
    hpa_options *options = self->options;
    whole_patterns *whole = HPA_NEW(self->pool, whole_patterns, 1);
    whole->selecting = hpa_copy_select_options(self->pool, options);
    hpa_select_options *own = &options->selecting;
    hpa_strings *lists[] = {&own->focus,        &own->ignore,    &own->hide,    &own->where,
                            &own->suppressions, &own->alloc_fns, &own->keep_fns};
    size_t count = 0;
    for (size_t i = 0; i < HPA_COUNT(lists); i++) {
        count += lists[i]->count;
        HPA_EACH (pattern, *lists[i])
            *pattern = hpa_without_homes(options->pool, *pattern);
    }
    HPA_EACH (budget, options->budgets) {
        count += budget->pattern != NULL;
        HPA_PUSH(self->pool, whole->of_budgets, budget->pattern);
        budget->pattern = hpa_without_homes(options->pool, budget->pattern);
        budget->text = hpa_without_homes(options->pool, budget->text);
    }
    self->whole_patterns = count ? whole : NULL;
}

void settle_privacy(job *self, bool records_program)
{
    const unsigned for_own_use = HPA_BIT(AS_TEXT) | HPA_BIT(AS_JSON) | HPA_BIT(AS_CSV);
    hpa_options *options = self->options;
    settle_flags(options);
    self->hides_folders = options->redacts;
    if (records_program || options->keeps_private)
        return;
    /* A further output, such as the DOT file of `graph`, is made from the same profile. */
    options->redacts |= !(for_own_use & HPA_BIT(self->format)) || self->other_outputs.count;
    if (options->redacts)
        redact_patterns(self);
}

/* Adds the frames that a budget's pattern matches to a list of numbers. */
static void list_matches(hpa_pool *pool, hpa_ids *list, const hpa_selection *selection,
                         const char *pattern)
{
    if (!pattern || hpa_same(pattern, "*"))
        return;
    const bool *matches = hpa_matching_frames(pool, selection, pattern, "max");
    for (uint32_t frame = 0; matches && frame < selection->profile->frames.count; frame++)
        if (matches[frame])
            HPA_PUSH(pool, *list, frame);
    HPA_PUSH(pool, *list, HPA_NONE);
}

/* A digest of the stacks and frames that the patterns select. */
static uint64_t digest_of_selected(hpa_pool *pool, const hpa_profile *profile,
                                   const whole_patterns *patterns)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_selection *selection = hpa_select(scratch, profile, &patterns->selecting);
    hpa_ids list = {0};
    HPA_EACH (row, selection->rows) {
        HPA_PUSH(scratch, list, row->record);
        HPA_PUSH(scratch, list, row->depth);
        HPA_PUSH(scratch, list, row->depth ? row->frames[0] : HPA_NONE);
        HPA_PUSH(scratch, list, row->is_suppressed);
    }
    HPA_EACH (pattern, patterns->of_budgets)
        list_matches(scratch, &list, selection, *pattern);
    HPA_PUSH(scratch, list, HPA_NONE);
    uint64_t digest =
        hpa_digest_of((hpa_text){(const char *)list.items, list.count * sizeof *list.items}).low;
    hpa_pool_free(scratch);
    return digest;
}

void redact_under_patterns(const job *self, hpa_pool *pool, hpa_profile *profile)
{
    whole_patterns redacted = {.selecting = self->options->selecting};
    redacted.selecting.wrappers = self->whole_patterns->selecting.wrappers;
    HPA_EACH (budget, self->options->budgets)
        HPA_PUSH(pool, redacted.of_budgets, budget->pattern);
    uint64_t before = digest_of_selected(pool, profile, self->whole_patterns);
    hpa_redact(pool, profile);
    if (digest_of_selected(pool, profile, &redacted) != before)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s: a pattern depends on the name of a home directory, which this output leaves "
                 "out; match the path below the home directory, or give --no-redact",
                 profile->name);
}
