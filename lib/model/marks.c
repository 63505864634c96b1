#include "model/marks.h"

#define SELECTED "selected"
#define INCOMPLETE "incomplete"
#define MERGED "merged "

/* The warnings that say that figures are missing. */
static const char *const LOSSES[] = {HPA_CUT_OFF,  "attached",           "difference",
                                     "no-samples", "leaks-not-recorded", "sums-disagree"};

uint64_t hpa_marked_number(const hpa_profile *profile, const char *key, uint64_t otherwise)
{
    hpa_text text = hpa_text_of(hpa_metadata(profile, key));
    uint64_t number;
    return hpa_take_decimal(&text, &number) && !text.length ? number : otherwise;
}

void hpa_merge_marks(hpa_profile *sum, const hpa_profile *input)
{
    static const char *const KEYS[] = {HPA_MARK_FILTER, HPA_MARK_INCOMPLETE, HPA_MARK_DEPTH};
    for (size_t i = 0; i < HPA_COUNT(KEYS); i++)
        if (hpa_metadata(input, KEYS[i]))
            hpa_set_metadata(sum, KEYS[i], hpa_metadata(input, KEYS[i]));
    hpa_set_metadata(sum, HPA_MARK_PEAK_AT_MOST, NULL);
    hpa_set_metadata(sum, HPA_MARK_OWN_PEAKS, NULL);
}

const char *hpa_marks_text(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_buffer text = {0};
    for (size_t i = 0; i < HPA_COUNT(LOSSES); i++)
        if (hpa_find_note(&profile->warnings, LOSSES[i]))
            hpa_append_item(pool, &text, ", ", LOSSES[i]);
    if (hpa_metadata(profile, HPA_MARK_FILTER))
        hpa_append_item(pool, &text, ", ", SELECTED);
    if (hpa_metadata(profile, HPA_MARK_INCOMPLETE))
        hpa_append_item(pool, &text, ", ", INCOMPLETE);
    if (profile->facts[HPA_FACT_MERGED] > 1)
        hpa_append_item(pool, &text, ", ",
                        hpa_format(pool, MERGED "%" PRIu64, profile->facts[HPA_FACT_MERGED]));
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

const char *hpa_marked_command(hpa_pool *pool, const hpa_profile *profile)
{
    const char *command = profile->properties[HPA_PROPERTY_COMMAND],
               *marks = hpa_marks_text(pool, profile);
    if (!marks)
        return command;
    return hpa_format(pool, "%s%s" HPA_MARKS_OPENING "%s]", command ? command : "",
                      command ? " " : "", marks);
}

static void restore_mark(hpa_profile *profile, const char *name, hpa_text mark)
{
    uint64_t count;
    for (size_t i = 0; i < HPA_COUNT(LOSSES); i++)
        if (hpa_equals(mark, LOSSES[i]))
            hpa_warn(profile, LOSSES[i],
                     hpa_format(profile->pool, "%s: converted from a recording that %s (%s)", name,
                                i ? "lacks some allocations" : "was cut off", LOSSES[i]));
    if (hpa_equals(mark, SELECTED))
        hpa_set_metadata(profile, HPA_MARK_FILTER, "a filter");
    if (hpa_equals(mark, INCOMPLETE))
        hpa_set_metadata(profile, HPA_MARK_INCOMPLETE, "yes");
    if (hpa_take(&mark, MERGED) && hpa_take_decimal(&mark, &count))
        hpa_set_fact(profile, HPA_FACT_MERGED, count);
}

void hpa_restore_marks(hpa_profile *profile, const char *name)
{
    hpa_text command = hpa_text_of(profile->properties[HPA_PROPERTY_COMMAND]);
    const char *start = strrchr(command.data, '[');
    hpa_text marks = hpa_text_of(start);
    if (!hpa_take(&marks, HPA_MARKS_OPENING) || !hpa_ends(marks, "]"))
        return;
    marks.length--;
    for (hpa_text mark; hpa_take_field(&marks, ", ", &mark);)
        restore_mark(profile, name, mark);
    profile->properties[HPA_PROPERTY_COMMAND] =
        hpa_profile_string(profile, hpa_trim(hpa_between(command.data, start)));
}
