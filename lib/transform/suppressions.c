#include "transform/suppressions.h"

#include "base/text_file.h"
#include "base/wildcards.h"

void hpa_load_suppressions(hpa_pool *pool, const char *path, hpa_strings *patterns)
{
    hpa_text rest = hpa_read_text_file(pool, path), line;
    for (size_t number = 1; hpa_take_field(&rest, "\n", &line); number++) {
        line = hpa_trim(line);
        if (!line.length || hpa_starts(line, "#"))
            continue;
        if (!hpa_take_any_case(&line, "leak:") || !(line = hpa_trim(line)).length)
            hpa_fail(pool, HPA_BAD_INPUT, "%s:%zu: expected 'leak:PATTERN'", path, number);
        HPA_PUSH(pool, *patterns, hpa_copy(pool, line));
    }
}

static const char *as_wildcard(hpa_pool *pool, const char *pattern)
{
    hpa_text text = hpa_text_of(pattern);
    bool tied_to_start = hpa_take(&text, "^"), tied_to_end = hpa_ends(text, "$");
    return hpa_format(pool, "%s%.*s%s", tied_to_start ? "" : "*", (int)(text.length - tied_to_end),
                      text.data, tied_to_end ? "" : "*");
}

bool *hpa_suppressed_frames(hpa_pool *pool, const hpa_profile *profile, hpa_traits *traits,
                            const hpa_strings *patterns)
{
    bool *suppressed = HPA_NEW(pool, bool, profile->frames.count);
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_wildcards wildcards = {0};
    const hpa_strings *lists[] = {patterns, &profile->suppressions};
    for (size_t i = 0; i < HPA_COUNT(lists); i++)
        HPA_EACH (pattern, *lists[i])
            hpa_add_wildcard(scratch, &wildcards, hpa_text_of(as_wildcard(scratch, *pattern)), 1);
    for (size_t id = 0; wildcards.patterns.count && id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        hpa_names names = hpa_frame_names(traits, frame);
        const char *texts[] = {names.clean, names.bare == names.clean ? NULL : names.bare,
                               frame->file, frame->module};
        for (size_t i = 0; i < HPA_COUNT(texts); i++)
            suppressed[id] = suppressed[id] || hpa_matching_tags(&wildcards, texts[i]);
    }
    hpa_pool_free(scratch);
    return suppressed;
}
