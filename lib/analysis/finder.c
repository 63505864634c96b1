#include "analysis/finder.h"

void hpa_add_finding(hpa_finder *finder, hpa_finding finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding.message = hpa_format_list(finder->pool, format, arguments);
    va_end(arguments);
    HPA_PUSH(finder->pool, finder->findings, finding);
}

hpa_named_option hpa_focus_option(const hpa_finder *finder, hpa_symbol_id id)
{
    const hpa_select_options *options = &finder->selection->options;
    const hpa_symbol *symbol = &finder->selection->symbols.items[id];
    if (symbol->kind != HPA_SYMBOL_CODE || symbol->is_unnamed || symbol->line
        || options->by != HPA_BY_FUNCTION || hpa_same(symbol->bare, "main"))
        return (hpa_named_option){0};
    hpa_buffer pattern = {0};
    /* A short name is likely to be part of others. */
    bool needs_anchors = !strstr(symbol->bare, "::");
    hpa_append_string(finder->pool, &pattern, needs_anchors ? "^" : "");
    for (const char *at = symbol->bare; *at; at++) {
        if (strchr("\\^$.|?*+()[]{}", *at))
            HPA_PUSH(finder->pool, pattern, '\\');
        HPA_PUSH(finder->pool, pattern, *at);
    }
    hpa_append_string(finder->pool, &pattern, needs_anchors ? "$" : "");
    return (hpa_named_option){"focus", hpa_buffer_string(finder->pool, &pattern)};
}
