#include "api/growth.h"

#include "analysis/findings_growth.h"
#include "api/entries.h"
#include "measure/uncertainty.h"
#include "model/sampling.h"
#include "model/units.h"

enum { USUAL_SITES = 12 };

/* Moves the sites that never reach the threshold to the end, and counts the others. A steady riser
 * stays whatever its share, unless the user set the threshold. */
static size_t put_small_sites_last(hpa_heap_growth *growth, hpa_row_limits limits)
{
    static const double USUAL_THRESHOLD = 0.5;
    double threshold = hpa_cutoff_of(limits, USUAL_THRESHOLD, 0).threshold;
    uint64_t peak = hpa_largest_snapshot(&growth->snapshots, true)->heap;
    HPA_VEC(hpa_site_growth) small = {0};
    size_t kept = 0;
    HPA_EACH (site, growth->sites) {
        if (hpa_reaches(site->highest, peak, threshold)
            || (!limits.threshold.is_given && hpa_rises_steadily(site->shape)))
            growth->sites.items[kept++] = *site;
        else
            HPA_PUSH(growth->pool, small, *site);
    }
    for (size_t i = 0; i < small.count; i++)
        growth->sites.items[kept + i] = small.items[i];
    return kept;
}

static hpa_growth_run run_of(const hpa_heap_growth *growth)
{
    hpa_pool *pool = growth->pool;
    const hpa_profile *profile = growth->selection->profile;
    double *times = HPA_NEW(pool, double, growth->snapshots.count);
    for (size_t i = 0; i < growth->snapshots.count; i++)
        times[i] = hpa_time_in_units(profile, (double)growth->snapshots.items[i].time);
    return (hpa_growth_run){
        .snapshots = growth->snapshots.count,
        .times = times,
        .skips_exit = growth->skips_exit,
        .skips_idle = growth->skips_idle,
        .rate_unit = hpa_format(pool, "%s/%s", hpa_unit_name(pool, profile, HPA_IN_BYTES),
                                hpa_growth_unit(profile)),
        .rate_per = hpa_rate_in_words(pool, profile, 0).per,
        .steady_risers = growth->risers,
        .noise = HPA_LEAST_VISIBLE_PERIODS * hpa_sampling_period(profile, HPA_END_BYTES)};
}

static hpa_growth_entry entry_of(const hpa_heap_growth *growth, const hpa_functions *functions,
                                 const hpa_site_growth *site)
{
    const hpa_profile *profile = growth->selection->profile;
    return (hpa_growth_entry){
        .site = {.function = hpa_function_of(functions, site->symbol),
                 .cause = site->cause,
                 .value = site->last,
                 .blocks = site->last_blocks},
        .has_blocks = hpa_has_allocations(&growth->snapshots.items[site->until]),
        .shape = hpa_shape_names[site->shape],
        .rises_steadily = hpa_rises_steadily(site->shape),
        .rate = hpa_rate_per_unit(profile, site->rate),
        .rate_text = hpa_rate_in_words(growth->pool, profile, site->rate).amount,
        .steadiness = site->steadiness,
        .since = site->since,
        .until = site->until,
        .rise = site->rise,
        .first = site->first,
        .highest = site->highest,
        .sizes = site->values,
        .whole_sizes = site->whole,
        .has_step = hpa_rises_steadily(site->shape) && hpa_rose_mostly_in_a_step(site),
        .under = site->under ? hpa_function_of(functions, site->under) : NULL};
}

static void add_entry(hpa_growth_result *result, const hpa_measured *measured,
                      hpa_growth_entry entry)
{
    entry.site.measured = measured;
    entry.site.margin = hpa_margin(hpa_sampling_variance(result->selection->profile, HPA_NONE,
                                                         HPA_END_BYTES, entry.site.value));
    HPA_PUSH(result->pool, result->entries, entry);
}

static hpa_growth_result *list_sites(hpa_heap_growth *growth, const hpa_functions *functions,
                                     hpa_row_limits limits)
{
    hpa_pool *pool = growth->pool;
    size_t shown = put_small_sites_last(growth, limits),
           top = hpa_cutoff_of(limits, 0, USUAL_SITES).top;
    shown = top ? HPA_MIN(shown, top) : shown;
    hpa_describe_growth(growth, shown);
    hpa_growth_result *result = HPA_NEW(pool, hpa_growth_result, 1);
    *result = (hpa_growth_result){.pool = pool,
                                  .selection = growth->selection,
                                  .snapshots = growth->snapshots,
                                  .spanned = hpa_snapshots_spanned(growth->selection->profile,
                                                                   growth->snapshots.items,
                                                                   &HPA_LAST(growth->snapshots)),
                                  .run = run_of(growth)};
    hpa_measured *measured = HPA_NEW(pool, hpa_measured, 1);
    *measured =
        (hpa_measured){.metric = "live-bytes",
                       .unit = hpa_unit_name(pool, growth->selection->profile, HPA_IN_BYTES),
                       .scale = 1,
                       .has_blocks = hpa_has_allocations(&HPA_LAST(growth->snapshots)),
                       .is_estimate = result->run.noise > 0};
    hpa_site_entry rest = {.cause = HPA_NEW(pool, hpa_site_cause, 1),
                           .count = growth->sites.count - shown};
    for (size_t i = 0; i < growth->sites.count; i++) {
        const hpa_site_growth *site = &growth->sites.items[i];
        measured->total += site->last;
        if (i < shown)
            add_entry(result, measured, entry_of(growth, functions, site));
        else
            rest.value += site->last;
    }
    if (rest.count)
        add_entry(result, measured, (hpa_growth_entry){.site = rest});
    return result;
}

/* What to focus on, to see the rise of a site. */
static hpa_symbol_id focus_for(const hpa_heap_growth *growth, hpa_symbol_id symbol)
{
    HPA_EACH (site, growth->sites)
        if (site->symbol == symbol && site->under)
            return site->under;
    return symbol;
}

hpa_growth_result *hpa_list_growth(hpa_pool *pool, const hpa_selection *selection,
                                   hpa_row_limits limits)
{
    hpa_heap_growth growth = hpa_heap_growth_of(pool, selection, 0);
    if (!hpa_has_enough_snapshots(&growth))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s", hpa_too_few_snapshots_text(pool, &growth));
    hpa_functions functions = hpa_functions_of(pool, selection);
    hpa_growth_result *result = list_sites(&growth, &functions, limits);
    hpa_finder finder = {.pool = pool, .selection = selection, .profile = selection->profile};
    hpa_find_in_growth(&finder, &growth);
    /* The reader already has the growth table, so the next step is the site's timeline. */
    HPA_EACH (finding, finder.findings) {
        finding->function = hpa_function_of(&functions, finding->symbol);
        finding->command = "timeline";
        *finding = hpa_focused_on(&finder, focus_for(&growth, finding->symbol), *finding);
    }
    result->findings = finder.findings;
    return result;
}

static bool is_named(const hpa_findings *findings, hpa_symbol_id site)
{
    HPA_EACH (finding, *findings)
        if (finding->symbol == site && hpa_same(finding->command, "growth"))
            return true;
    return false;
}

hpa_growth_result *hpa_list_rising_sites(hpa_pool *pool, const hpa_selection *selection,
                                         const hpa_findings *findings, hpa_row_limits limits)
{
    hpa_heap_growth growth = hpa_heap_growth_of(pool, selection, 1);
    size_t kept = 0;
    HPA_EACH (site, growth.sites)
        if (is_named(findings, site->symbol))
            kept++;
    if (!kept && !growth.risers)
        return NULL;
    /* The sites that findings name go first, so that no limit on rows cuts them. */
    hpa_site_growth *rising = HPA_NEW(pool, hpa_site_growth, growth.sites.count);
    size_t named = 0;
    HPA_EACH (site, growth.sites) {
        if (is_named(findings, site->symbol))
            rising[named++] = *site;
        else if (hpa_rises_steadily(site->shape))
            rising[kept++] = *site;
    }
    memcpy(growth.sites.items, rising, kept * sizeof *rising);
    growth.sites.count = kept;
    hpa_functions functions = hpa_functions_of(pool, selection);
    return list_sites(&growth, &functions, limits);
}

static void *make_growth(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_growth(pool, call->selection, hpa_limits_of(call->options));
}

HPA_DEFINE_RESULT(growth, hpa_growth_entry)

const hpa_growth_run *hpa_growth_run_of(const hpa_growth_result *growth)
{
    return &growth->run;
}

const hpa_finding *hpa_growth_finding_at(const hpa_growth_result *growth, size_t index)
{
    return HPA_ITEM_AT(growth->findings, index);
}
