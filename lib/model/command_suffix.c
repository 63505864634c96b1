#include "model/command_suffix.h"

#include "model/column.h"

#define SELECTED "selected"
#define INCOMPLETE "incomplete"
#define FRAMES_DROPPED "frames-dropped"
#define SAMPLED "sampled "
#define SPAN "span"
#define FROM "from "
#define MERGED "merged "
#define UNSEEN "unseen "

const char *hpa_coverage_words(hpa_pool *pool, const hpa_profile *profile)
{
    const hpa_coverage *coverage = &profile->coverage;
    hpa_buffer text = {0};
    /* An omission without advice does not keep a budget from passing. */
    for (hpa_omission omission = 0; omission < HPA_OMISSION_KINDS; omission++)
        if (hpa_omits(coverage, omission) && hpa_omission_table[omission].advice)
            hpa_append_item(pool, &text, ", ", hpa_omission_table[omission].code);
    if (coverage->filter)
        hpa_append_item(pool, &text, ", ", SELECTED);
    if (coverage->dropped_incomplete)
        hpa_append_item(pool, &text, ", ", INCOMPLETE);
    if (coverage->lacks_frames)
        hpa_append_item(pool, &text, ", ", FRAMES_DROPPED);
    if (coverage->span)
        hpa_append_item(pool, &text, ", ", SPAN);
    if (coverage->merged > 1)
        hpa_append_item(pool, &text, ", ", hpa_format(pool, MERGED "%" PRIu64, coverage->merged));
    if (coverage->unseen_bytes)
        hpa_append_item(pool, &text, ", ",
                        hpa_format(pool, UNSEEN "%" PRIu64, coverage->unseen_bytes));
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

const char *hpa_command_with_suffix(hpa_pool *pool, const hpa_profile *profile,
                                    const char *assumed_recorder, bool keeps_sampling)
{
    const char *command = profile->properties[HPA_PROPERTY_COMMAND],
               *words = hpa_coverage_words(pool, profile);
    hpa_metric first = hpa_next_column(profile, 0);
    if (hpa_is_estimate(profile, first) && !keeps_sampling)
        words = hpa_format(pool, "%s%s" SAMPLED "%" PRIu64, words ? words : "", words ? ", " : "",
                           profile->headers[first].precision.amount);
    const char *recorder = profile->coverage.recorder;
    if (recorder && !hpa_same(recorder, assumed_recorder))
        words = hpa_format(pool, FROM "%s%s%s", recorder, words ? ", " : "", words ? words : "");
    if (!words)
        return command;
    return hpa_format(pool, "%s%s" HPA_SUFFIX_OPENING "%s]", command ? command : "",
                      command ? " " : "", words);
}

static void take_word(hpa_profile *profile, const char *name, hpa_text word)
{
    hpa_coverage *coverage = &profile->coverage;
    hpa_omission omission = hpa_omission_with_code(word);
    uint64_t period;
    if (omission < HPA_OMISSION_KINDS)
        hpa_omit(profile, omission,
                 hpa_format(profile->pool, "%s: converted from a recording that %s (%s)", name,
                            omission == HPA_CUT_OFF ? "was cut off" : "lacks some allocations",
                            hpa_omission_table[omission].code));
    else if (hpa_equals(word, SELECTED))
        coverage->filter = HPA_UNKNOWN_FILTER;
    else if (hpa_equals(word, INCOMPLETE))
        coverage->dropped_incomplete = true;
    else if (hpa_equals(word, FRAMES_DROPPED))
        coverage->lacks_frames = true;
    else if (hpa_take(&word, SAMPLED) && hpa_take_decimal(&word, &period))
        hpa_set_sampled(profile, period);
    else if (hpa_equals(word, SPAN))
        coverage->span = HPA_UNKNOWN_SPAN;
    else if (hpa_take(&word, FROM))
        coverage->recorder = hpa_profile_string(profile, word);
    else if (hpa_take(&word, MERGED))
        hpa_take_decimal(&word, &coverage->merged);
    else if (hpa_take(&word, UNSEEN))
        hpa_take_decimal(&word, &coverage->unseen_bytes);
}

void hpa_take_command_suffix(hpa_profile *profile, const char *name)
{
    hpa_text command = hpa_text_of(profile->properties[HPA_PROPERTY_COMMAND]);
    const char *start = strrchr(command.data, '[');
    hpa_text words = hpa_text_of(start);
    if (!hpa_take(&words, HPA_SUFFIX_OPENING) || !hpa_ends(words, "]"))
        return;
    words.length--;
    if (hpa_starts(words, FROM) && profile->snapshots.count)
        profile->coverage.has_converted_snapshots = true;
    for (hpa_text word; hpa_take_field(&words, ", ", &word);)
        take_word(profile, name, word);
    profile->properties[HPA_PROPERTY_COMMAND] =
        hpa_profile_string(profile, hpa_trim(hpa_between(command.data, start)));
}
