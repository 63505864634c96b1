#include "base/pattern.h"

#include <regex.h>

struct hpa_patterns {
    hpa_pool *pool;
    regex_t *compiled;
    size_t count;
};

static void free_expression(void *compiled)
{
    regfree(compiled);
}

const hpa_patterns *hpa_patterns_new(hpa_pool *pool, const char *const *expressions, size_t count,
                                     const char *option)
{
    if (!count)
        return NULL;
    hpa_patterns *patterns = HPA_NEW(pool, hpa_patterns, 1);
    *patterns = (hpa_patterns){pool, HPA_NEW(pool, regex_t, count), count};
    for (size_t i = 0; i < count; i++) {
        int status = regcomp(&patterns->compiled[i], expressions[i], REG_EXTENDED | REG_NOSUB);
        if (status == REG_ESPACE)
            hpa_fail_for_memory(pool);
        if (status != 0) {
            char reason[128];
            regerror(status, &patterns->compiled[i], reason, sizeof reason);
            hpa_fail(pool, HPA_UNSUPPORTED, "%s '%s' is not a regular expression: %s", option,
                     expressions[i], reason);
        }
        hpa_own(pool, &patterns->compiled[i], free_expression);
    }
    return patterns;
}

bool hpa_patterns_match(const hpa_patterns *patterns, const char *string)
{
    for (size_t i = 0; patterns && string && i < patterns->count; i++) {
        int status = regexec(&patterns->compiled[i], string, 0, NULL, 0);
        if (status == 0)
            return true;
        if (status != REG_NOMATCH)
            hpa_fail_for_memory(patterns->pool);
    }
    return false;
}

const char *hpa_escaped_pattern(hpa_pool *pool, const char *name)
{
    hpa_buffer pattern = {0};
    for (const char *at = name; *at; at++) {
        if (strchr("\\^$.|?*+()[]{}", *at))
            HPA_PUSH(pool, pattern, '\\');
        HPA_PUSH(pool, pattern, *at);
    }
    return hpa_buffer_string(pool, &pattern);
}

bool hpa_is_clipped_name(hpa_text text, const char *name)
{
    static const char ELLIPSIS[] = "…";
    hpa_text rest = hpa_text_of(name);
    bool is_clipped = false;
    for (const char *cut; (cut = hpa_find(text, ELLIPSIS)); is_clipped = true) {
        size_t length = (size_t)(cut - text.data);
        const char *found = memmem(rest.data, rest.length, text.data, length);
        if (!found || (!is_clipped && found != rest.data))
            return false;
        rest = hpa_between(found + length, hpa_end(rest));
        text = hpa_after(text, length + strlen(ELLIPSIS));
    }
    return is_clipped && rest.length >= text.length
           && memcmp(hpa_end(rest) - text.length, text.data, text.length) == 0;
}
