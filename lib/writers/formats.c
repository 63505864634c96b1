#include "writers/formats.h"

#include "base/option_name.h"

#include <strings.h>

// clang-format off
#define FORMATS(ROW) \
    ROW(hpz) \
    ROW(mpatrol) \
    ROW(massif) \
    ROW(dhat) \
    ROW(tracemalloc) \
    ROW(folded) \
    ROW(pprof) \
    ROW(speedscope) \
    ROW(callgrind) \
    ROW(hp)
// clang-format on

#define DECLARE(id) extern const hpa_writable hpa_##id##_writable;
#define POINT_TO(id) &hpa_##id##_writable,
FORMATS(DECLARE)
const hpa_writable *const hpa_writables[] = {FORMATS(POINT_TO) NULL};

static const char *writable_names(hpa_pool *pool)
{
    hpa_buffer names = {0};
    for (const hpa_writable *const *format = hpa_writables; *format; format++)
        hpa_append_item(pool, &names, ", ", (*format)->name);
    return hpa_buffer_string(pool, &names);
}

const hpa_writable *hpa_writable_format(hpa_pool *pool, const char *name)
{
    for (const hpa_writable *const *format = hpa_writables; *format; format++)
        if (strcasecmp((*format)->name, name) == 0)
            return *format;
    hpa_fail(pool, HPA_UNSUPPORTED, "cannot write the format '%s'; choose from %s", name,
             writable_names(pool));
}

const hpa_writable *hpa_format_of_output(hpa_pool *pool, const char *path)
{
    hpa_text name = hpa_text_of(hpa_base_name(path));
    name.length -= hpa_ends(name, ".gz")    ? strlen(".gz")
                   : hpa_ends(name, ".zst") ? strlen(".zst")
                                            : 0;
    const char *plain = hpa_copy(pool, name);
    /* "massif.out.7.hp" ends in an extension, which says more than how it starts. */
    const hpa_writable *found = NULL;
    for (const hpa_writable *const *format = hpa_writables; *format; format++) {
        hpa_text patterns = hpa_text_of((*format)->file_names), pattern;
        while (hpa_take_field(&patterns, "|", &pattern))
            if (hpa_wildcard_match(hpa_copy(pool, pattern), plain)
                && (!found || hpa_starts(pattern, "*")))
                found = *format;
    }
    return found;
}

const hpa_writable *hpa_target_format(hpa_pool *pool, const char *name, const char *path)
{
    const hpa_writable *format = name   ? hpa_writable_format(pool, name)
                                 : path ? hpa_format_of_output(pool, path)
                                        : NULL;
    if (!format)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s; give %s with one of %s",
                 path ? hpa_format(pool, "the name %s does not tell the format", path)
                      : "no format to write",
                 hpa_option_name(pool, "to"), writable_names(pool));
    return format;
}
