#include "transform/filter_text.h"

static void append_filters(hpa_pool *pool, hpa_buffer *text, const char *option,
                           const hpa_strings *patterns)
{
    HPA_EACH (pattern, *patterns)
        hpa_append_item(pool, text, ", ", hpa_format(pool, "%s %s", option, *pattern));
}

const char *hpa_filter_text(hpa_pool *pool, const hpa_selection *selection)
{
    const char *earlier = selection->profile->coverage.filter;
    if (!selection->is_filtered)
        return earlier;
    hpa_buffer text = {0};
    hpa_append_string(pool, &text, earlier ? earlier : "");
    append_filters(pool, &text, "focus", &selection->options.focus);
    append_filters(pool, &text, "ignore", &selection->options.ignore);
    append_filters(pool, &text, "where", &selection->options.where);
    return hpa_buffer_string(pool, &text);
}
