#include "readers/hpz/migration.h"

#include "model/labels.h"
#include "readers/sampled.h"

#define OLD_PREFIX "hpanalyze."

void hpa_migrate_fact(hpa_profile *profile, const char *name, uint64_t value)
{
    hpa_coverage *coverage = &profile->coverage;
    if (!hpa_matches_any("pid|merged|processes|sequence|unix-time-ns|start-time|dump|before-exit",
                         name))
        return;
    const hpa_coverage_field *field = hpa_coverage_fields;
    while (!hpa_same(field->name, name))
        field++;
    if (field->type == HPA_FLAG_FIELD)
        HPA_COVERAGE_FIELD(bool, coverage, field) = true;
    else
        HPA_COVERAGE_FIELD(uint64_t, coverage, field) = value;
    coverage->has_sequence |= hpa_same(name, "sequence");
    coverage->is_span |= hpa_same(name, "start-time");
}

/* Removes a key from the metadata, and returns the value that it had. */
static const char *take_metadata(hpa_profile *profile, const char *key)
{
    const char *value = hpa_metadata(profile, key);
    hpa_set_metadata(profile, key, NULL);
    return value;
}

static bool take_number(hpa_profile *profile, const char *key, uint64_t *number)
{
    hpa_text text = hpa_text_of(take_metadata(profile, key));
    return hpa_take_decimal(&text, number);
}

void hpa_migrate_coverage(hpa_profile *profile)
{
    hpa_coverage *coverage = &profile->coverage;
    const char *format = profile->properties[HPA_PROPERTY_FORMAT];
    coverage->recorder = profile->properties[HPA_PROPERTY_PROFILER];
    /* Those releases noted only what was missing, so the rest is what the source's format showed.
     */
    coverage->evidence = HPA_SHOWS_HEAP;
    if (hpa_matches_any("massif|dhat|heaptrack|memcheck|memcheck-text|mpatrol", format))
        coverage->evidence |= HPA_BIT(HPA_SHOWS_UNWINDING);
    if (hpa_matches_any("folded|tracemalloc", format))
        coverage->evidence |= HPA_BIT(HPA_SHOWS_WHOLE_STACKS);
    if (hpa_same(format, "heaptrack") || coverage->merged)
        coverage->evidence |= HPA_BIT(HPA_SHOWS_WHOLE_RUN);
    coverage->is_trace = hpa_has(profile, HPA_TEMPORARY_BLOCKS);
    hpa_recognise_go(profile);
    coverage->filter = take_metadata(profile, OLD_PREFIX "filter");
    coverage->dropped_incomplete = take_metadata(profile, OLD_PREFIX "incomplete");
    coverage->has_filtered_peak =
        take_number(profile, OLD_PREFIX "peak-at-most", &coverage->filtered_peak);
    coverage->own_peaks = take_metadata(profile, OLD_PREFIX "own-peaks");
    if (take_number(profile, OLD_PREFIX "depth", &coverage->depth))
        coverage->evidence &= ~HPA_BIT(HPA_SHOWS_WHOLE_STACKS);
    if (coverage->is_span)
        coverage->span = HPA_UNKNOWN_SPAN;
    HPA_EACH (warning, profile->warnings) {
        hpa_omission omission = hpa_omission_with_code(hpa_text_of(warning->code));
        if (omission < HPA_OMISSION_KINDS)
            hpa_omit(profile, omission, warning->message);
    }
}
