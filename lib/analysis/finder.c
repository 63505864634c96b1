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

hpa_finding hpa_focused_on(const hpa_finder *finder, hpa_symbol_id id, hpa_finding finding)
{
    const hpa_select_options *options = &finder->selection->options;
    const hpa_symbol *symbol = &finder->selection->symbols.items[id];
    if (symbol->kind != HPA_SYMBOL_CODE || symbol->is_unnamed || symbol->line
        || options->by != HPA_BY_FUNCTION || hpa_same(symbol->bare, "main"))
        return finding;
    const char *pattern = hpa_escaped_pattern(finder->pool, symbol->bare);
    finding.option = "focus";
    /* An unqualified name is likely to be part of other names, so its pattern is anchored. */
    finding.option_value =
        strstr(symbol->bare, "::") ? pattern : hpa_format(finder->pool, "^%s$", pattern);
    return finding;
}
