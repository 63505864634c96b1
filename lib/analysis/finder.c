#include "analysis/finder.h"

#include "base/pattern.h"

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
    const char *pattern = hpa_escaped_pattern(finder->pool, symbol->bare);
    /* A short name is likely to be part of others. */
    return (hpa_named_option){
        "focus", strstr(symbol->bare, "::") ? pattern : hpa_format(finder->pool, "^%s$", pattern)};
}
