#include "analysis/budget.h"

#include "analysis/growth.h"
#include "analysis/rise_figure.h"
#include "analysis/rss_figure.h"
#include "base/option_name.h"
#include "model/column.h"
#include "model/mapped_memory.h"
#include "model/units.h"

#include <math.h>

/* ---- What can be limited besides a profile's metrics ---- */

static hpa_figure peak_rss(hpa_pool *pool, const hpa_budget *budget, const hpa_part *part)
{
    const hpa_profile *profile = part->selection->profile;
    if (budget->pattern)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "cannot check '%s': the RSS is known only for the whole process", budget->text);
    if (!hpa_knows(profile, HPA_FACT_PEAK_RSS))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile has no %s; `run` records it for a single process, and so does "
                 "heaptrack",
                 profile->properties[HPA_PROPERTY_PROFILER], budget->name);
    hpa_figure figure = hpa_plain_figure(
        (hpa_measure){
            .pool = pool, .selection = part->selection, .metric = HPA_NO_METRIC, .scale = 1},
        (double)profile->facts[HPA_FACT_PEAK_RSS]);
    if (profile->coverage.span) {
        double ceiling = hpa_knows(profile, HPA_FACT_PEAK_RSS_OF_RUN)
                             ? (double)profile->facts[HPA_FACT_PEAK_RSS_OF_RUN]
                             : INFINITY;
        figure.sure.upper = figure.possible.upper = fmax(figure.value, ceiling);
        figure.gaps |= ceiling > figure.value ? HPA_BIT(HPA_GAP_RSS_SAMPLES) : 0;
    }
    figure.basis = "The RSS includes the memory that the profiler uses inside the process.";
    hpa_apply_coverage(&figure, profile, HPA_NO_METRIC);
    return figure;
}

static hpa_figure steady_rise(hpa_pool *pool, const hpa_budget *budget, const hpa_part *part)
{
    (void)budget;
    return hpa_rise_figure(pool, part);
}

static hpa_figure rss_part(hpa_pool *pool, const hpa_budget *budget, const hpa_part *part)
{
    hpa_rss_metric metric;
    hpa_find_rss_metric(budget->name, &metric);
    return hpa_rss_figure(pool, part, metric);
}

/* A kind is a column under another name, or else has a function that works out its figure. */
typedef struct {
    const char *name, *title;
    hpa_metric metric;
    hpa_figure (*figure_of)(hpa_pool *pool, const hpa_budget *budget, const hpa_part *part);
} budget_kind;

static const budget_kind KINDS[] = {
    {"bytes-at-peak", "Memory at the heap's peak", HPA_PEAK_BYTES, NULL},
    {"blocks-at-peak", "Blocks at the heap's peak", HPA_PEAK_BLOCKS, NULL},
    {"peak-rss-bytes", "Peak RSS", HPA_NO_METRIC, peak_rss},
    {HPA_RISE_BYTES, "Steady rise", HPA_NO_METRIC, steady_rise},
    {HPA_RSS_METRIC_NAMES, NULL, HPA_NO_METRIC, rss_part}, /* the last */
};

bool hpa_is_rss_part_budget(const hpa_budget *budget)
{
    return hpa_find_rss_metric(budget->name, &(hpa_rss_metric){0});
}

static const budget_kind *kind_of(const hpa_budget *budget)
{
    if (hpa_is_rss_part_budget(budget))
        return &KINDS[HPA_COUNT(KINDS) - 1];
    for (size_t i = 0; i < HPA_COUNT(KINDS); i++)
        if (KINDS[i].title && hpa_same(KINDS[i].name, budget->name))
            return &KINDS[i];
    return NULL;
}

static noreturn void fail_for_name(hpa_pool *pool, const hpa_budget *budget, const char *further)
{
    hpa_buffer names = {0};
    hpa_append_string(pool, &names, hpa_metric_names(pool, ~0U));
    if (*further)
        hpa_append_item(pool, &names, ", ", further);
    for (size_t i = 0; i < HPA_COUNT(KINDS); i++)
        hpa_append_item(pool, &names, ", ", KINDS[i].name);
    hpa_fail(pool, HPA_UNSUPPORTED, "unknown metric '%.*s'; a budget can have %s",
             HPA_QUOTE(hpa_text_of(budget->name)), hpa_buffer_string(pool, &names));
}

void hpa_require_known_budget(hpa_pool *pool, const hpa_budget *budget)
{
    if (!kind_of(budget) && hpa_find_metric(hpa_text_of(budget->name)) == HPA_NO_METRIC
        && !hpa_is_mapped_metric(budget->name))
        fail_for_name(pool, budget, HPA_MAPPED_METRIC_NAMES);
}

hpa_metric hpa_budget_metric(hpa_pool *pool, const hpa_budget *budget, const hpa_profile *profile)
{
    if (kind_of(budget))
        return kind_of(budget)->metric;
    hpa_metric metric = hpa_find_column(profile, hpa_text_of(budget->name));
    if (metric == HPA_NO_METRIC)
        fail_for_name(
            pool, budget,
            hpa_column_names(pool, profile, profile->metrics & ~(HPA_BIT(HPA_METRICS) - 1)));
    return metric;
}

const char *hpa_share_budget_name(const hpa_budget *budget)
{
    hpa_metric metric = hpa_find_metric(hpa_text_of(budget->name));
    for (size_t i = 0; metric != HPA_NO_METRIC && i < HPA_COUNT(KINDS); i++)
        if (KINDS[i].metric == metric && !KINDS[i].figure_of)
            return KINDS[i].name;
    return NULL;
}

bool hpa_is_own_peak_budget(const hpa_budget *budget)
{
    return hpa_share_budget_name(budget) != NULL;
}

bool hpa_budget_needs_events(const hpa_budget *budget, const hpa_select_options *options)
{
    return hpa_is_own_peak_budget(budget)
           && (budget->pattern || budget->is_per_site || hpa_has_filters(options));
}

bool hpa_is_rss_budget(const hpa_budget *budget)
{
    return kind_of(budget) && kind_of(budget)->figure_of == peak_rss;
}

bool hpa_budget_needs_timeline(const hpa_budget *budget)
{
    return hpa_same(budget->name, HPA_RISE_BYTES)
           || hpa_find_metric(hpa_text_of(budget->name)) == HPA_SPACETIME;
}

const char *hpa_budget_title(hpa_pool *pool, const hpa_budget *budget, const hpa_profile *profile)
{
    hpa_rss_metric metric;
    if (hpa_find_rss_metric(budget->name, &metric))
        return hpa_rss_metric_title(pool, metric);
    return kind_of(budget)
               ? kind_of(budget)->title
               : hpa_metric_of(profile, hpa_budget_metric(pool, budget, profile))->title;
}

hpa_figure hpa_budget_figure(hpa_pool *pool, const hpa_budget *budget, const hpa_part *part)
{
    if (kind_of(budget) && kind_of(budget)->figure_of)
        return kind_of(budget)->figure_of(pool, budget, part);
    return hpa_figure_of(pool, part, hpa_budget_metric(pool, budget, part->selection->profile),
                         hpa_is_own_peak_budget(budget));
}

/* ---- Parsing ---- */

/* "64KiB", "5%" or "5%,64KiB". */
static bool parse_limit(hpa_text limit, hpa_budget *budget)
{
    budget->is_percentage = hpa_find(limit, "%");
    if (!budget->is_percentage)
        return hpa_parse_size(limit, &budget->amount);
    if (!budget->is_growth || !hpa_take_real(&limit, &budget->percent))
        return false;
    limit = hpa_trim(limit);
    if (!hpa_take(&limit, "%"))
        return false;
    limit = hpa_trim(limit);
    return !limit.length
           || (hpa_take(&limit, ",") && hpa_parse_size(hpa_trim(limit), &budget->amount));
}

/* `kind` is the name of the option. */
static hpa_budget parse_budget(hpa_pool *pool, const char *text, const char *kind, bool is_growth)
{
    const char *equals = strrchr(text, '=');
    hpa_text rest = equals ? hpa_between(text, equals) : hpa_text_of(NULL), name = rest;
    bool has_pattern = hpa_find(rest, ":");
    hpa_take_field(&rest, ":", &name);
    rest = hpa_trim(rest);
    hpa_budget budget = {.text = hpa_format(pool, "%s %s", kind, text),
                         .name = hpa_copy(pool, hpa_trim(name)),
                         .is_per_site = hpa_equals(rest, "*"),
                         .is_growth = is_growth};
    if (has_pattern && !budget.is_per_site)
        budget.pattern = hpa_copy(pool, rest);
    if (!equals || !parse_limit(hpa_trim(hpa_text_of(equals + 1)), &budget)
        || (has_pattern && !rest.length))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s takes a budget such as %s, not '%s'",
                 hpa_option_name(pool, kind),
                 is_growth ? "peak-bytes=5%, peak-bytes=5%,64KiB or peak-bytes:Cache::=1MiB"
                           : "peak-bytes=64MiB or peak-bytes:Cache::=8MiB",
                 text);
    if (budget.is_per_site && kind_of(&budget) && kind_of(&budget)->figure_of)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s cannot be limited for each site", budget.name);
    return budget;
}

hpa_budget hpa_parse_budget(hpa_pool *pool, const char *text, bool is_growth)
{
    return parse_budget(pool, text, is_growth ? "max-growth" : "max", is_growth);
}

hpa_budget hpa_parse_step_budget(hpa_pool *pool, const char *text)
{
    hpa_budget budget = parse_budget(pool, text, "max-step", true);
    budget.is_step = true;
    return budget;
}
