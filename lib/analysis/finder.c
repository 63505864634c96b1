#include "analysis/finder.h"

#include "base/pattern.h"
#include "measure/callers.h"
#include "model/units.h"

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

const char *hpa_bytes_text(const hpa_finder *finder, uint64_t bytes)
{
    return hpa_amount_text(finder->pool, finder->profile, HPA_IN_BYTES, (double)bytes);
}

hpa_gain hpa_gain_in(const hpa_finder *finder, hpa_metric metric, uint64_t amount)
{
    if (!hpa_has(finder->profile, metric))
        return (hpa_gain){0};
    return (hpa_gain){hpa_metric_table[metric].name, amount,
                      hpa_ratio(amount, finder->selection->totals[metric])};
}

static bool is_in(hpa_gain gain, hpa_metric metric)
{
    return hpa_same(gain.metric, hpa_metric_table[metric].name);
}

/* The smallest gains that are shown. */
static const struct {
    double share;
    uint64_t allocations;
    uint64_t allocated_bytes; /* over the whole run */
    uint64_t held_bytes;      /* at one moment */
} LEAST_GAIN = {
    .share = 0.02,
    .allocations = 1000,
    .allocated_bytes = 1 << 20,
    .held_bytes = 64 << 10,
};

bool hpa_is_worthwhile(hpa_gain gain)
{
    uint64_t least = is_in(gain, HPA_TOTAL_BLOCKS)  ? LEAST_GAIN.allocations
                     : is_in(gain, HPA_TOTAL_BYTES) ? LEAST_GAIN.allocated_bytes
                                                    : LEAST_GAIN.held_bytes;
    return gain.amount >= least && gain.share >= LEAST_GAIN.share;
}

hpa_gain hpa_better_gain(hpa_gain a, hpa_gain b)
{
    a = hpa_is_worthwhile(a) ? a : (hpa_gain){0};
    return hpa_is_worthwhile(b) && b.share > a.share ? b : a;
}

const char *hpa_gain_text(const hpa_finder *finder, hpa_gain gain)
{
    hpa_pool *pool = finder->pool;
    const char *amount = is_in(gain, HPA_TOTAL_BLOCKS)
                             ? hpa_counted(pool, gain.amount, "allocation")
                             : hpa_bytes_text(finder, gain.amount);
    const char *whole = is_in(gain, HPA_TOTAL_BLOCKS)  ? "all"
                        : is_in(gain, HPA_TOTAL_BYTES) ? "all bytes allocated"
                        : is_in(gain, HPA_PEAK_BYTES)  ? "the peak"
                                                       : "the peak with malloc's overhead";
    return hpa_format(pool, "%s (%.0f%% of %s)", amount, 100 * gain.share, whole);
}

const char *hpa_site_text(const hpa_finder *finder, hpa_symbol_id site, const hpa_site_cause *cause)
{
    const char *name = hpa_plain_name(finder->selection, site);
    if (finder->selection->symbols.items[site].line)
        return name;
    if (cause->line)
        return hpa_format(finder->pool, "%s (%s)", name, hpa_cause_place(finder->pool, cause));
    return cause->caller && !cause->callers
               ? hpa_format(finder->pool, "%s (called from %s)", name, cause->caller)
               : name;
}
