#include "job/privacy.h"

#include "transform/redact.h"
#include "transform/selection.h"

struct whole_patterns {
    hpa_select_options selecting;
    hpa_strings of_budgets; /* one for each budget; NULL if it has none */
};

void settle_redaction_flags(hpa_options *options)
{
    HPA_EACH (option, options->given) {
        if (hpa_matches_any("redact|no-redact", option->name)) {
            options->redacts = hpa_same(option->name, "redact");
            options->keeps_private = !options->redacts;
        }
    }
}

const whole_patterns *redact_patterns(hpa_pool *pool, hpa_options *options)
{
    whole_patterns *whole = HPA_NEW(pool, whole_patterns, 1);
    whole->selecting = hpa_copy_select_options(pool, options);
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
        HPA_PUSH(pool, whole->of_budgets, budget->pattern);
        budget->pattern = hpa_without_homes(options->pool, budget->pattern);
        budget->text = hpa_without_homes(options->pool, budget->text);
    }
    return count ? whole : NULL;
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

void redact_under_patterns(hpa_pool *pool, hpa_profile *profile, const hpa_options *options,
                           const whole_patterns *whole)
{
    whole_patterns redacted = {.selecting = options->selecting};
    redacted.selecting.wrappers = whole->selecting.wrappers;
    HPA_EACH (budget, options->budgets)
        HPA_PUSH(pool, redacted.of_budgets, budget->pattern);
    uint64_t before = digest_of_selected(pool, profile, whole);
    hpa_redact(pool, profile);
    if (digest_of_selected(pool, profile, &redacted) != before)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s: a pattern depends on the name of a home directory, which this output leaves "
                 "out; match the path below the home directory, or give --no-redact",
                 profile->name);
}
