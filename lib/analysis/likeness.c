#include "analysis/likeness.h"

#include "base/option_name.h"
#include "model/column.h"
#include "transform/filter_text.h"

#include <math.h>

static bool has_item(const char *list, hpa_text wanted)
{
    hpa_text rest = hpa_text_of(list);
    for (hpa_text item; hpa_take_field(&rest, ", ", &item);)
        if (item.length == wanted.length && memcmp(item.data, wanted.data, item.length) == 0)
            return true;
    return false;
}

/* Filters are compared as sets, since a file that was written under one may be filtered again. */
static bool has_all_items(const char *list, const char *wanted)
{
    hpa_text rest = hpa_text_of(wanted);
    for (hpa_text item; hpa_take_field(&rest, ", ", &item);)
        if (!has_item(list, item))
            return false;
    return true;
}

static const char *stacks_text(hpa_pool *pool, const char *filter)
{
    return filter ? hpa_format(pool, "selected stacks only (%s)", filter) : "all stacks";
}

static const char *span_text(hpa_pool *pool, const char *span)
{
    return !span                              ? "the whole run"
           : hpa_same(span, HPA_UNKNOWN_SPAN) ? "a span of its run"
                                              : hpa_format(pool, "the span %s", span);
}

/* For recordings that may have been ended while their programs ran on. Their clock counts ms. */
static const char *why_ends_differ(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                                   const char *old_name)
{
    /* Two recordings of one duration end within moments of each other. */
    static const double LEAST_SHARE = 0.9, SLACK_MS = 100;
    bool runs_on = newer->coverage.ends_before_exit;
    if (old->coverage.ends_before_exit != runs_on)
        return hpa_format(pool,
                          "The %s ends while its program was still running, and the other covers "
                          "a whole run; record both with the same %s, or both to the end",
                          runs_on ? "new profile" : old_name, hpa_option_name(pool, "duration"));
    if (runs_on
        && (double)newer->facts[HPA_FACT_END_TIME]
               < LEAST_SHARE * (double)old->facts[HPA_FACT_END_TIME] - SLACK_MS)
        return hpa_format(pool,
                          "The new profile ends earlier in its run than the %s does; record "
                          "both with the same %s",
                          old_name, hpa_option_name(pool, "duration"));
    /* A load test that is ended by a signal takes a varying time, but hardly half of the usual. */
    if (newer->coverage.was_interrupted
        && (!old->coverage.was_interrupted
            || newer->facts[HPA_FACT_END_TIME] < old->facts[HPA_FACT_END_TIME] / 2))
        return hpa_format(pool,
                          "The new run was ended by Ctrl-C or SIGTERM, and may have done less work "
                          "than the %s did; record both in the same way",
                          old_name);
    return NULL;
}

/* The hash of the name of a row's site, or 0 if that name could be any program's. */
static uint64_t telling_site(const hpa_selection *selection, const hpa_row *row)
{
    const hpa_symbol *site = &selection->symbols.items[selection->symbol_of_frame[row->frames[0]]];
    if (site->kind != HPA_SYMBOL_CODE || site->is_unnamed || hpa_same(site->bare, "main"))
        return 0;
    return hpa_hash(site->bare, strlen(site->bare));
}

/* Whether both have sites with telling names, and none of those is in both. */
static bool have_different_sites(hpa_pool *pool, const hpa_selection *old,
                                 const hpa_selection *newer)
{
    hpa_map old_sites = {0};
    HPA_EACH (row, old->rows) {
        uint64_t site = telling_site(old, row);
        if (site)
            hpa_map_put(pool, &old_sites, site, 0);
    }
    bool has_new_site = false;
    HPA_EACH (row, newer->rows) {
        uint64_t site = telling_site(newer, row);
        if (site && hpa_map_get(&old_sites, site) != HPA_NONE)
            return false;
        has_new_site = has_new_site || site;
    }
    return old_sites.count && has_new_site;
}

/* A program may have been renamed, so its name alone decides nothing. */
static const char *why_programs_differ(hpa_pool *pool, const hpa_selection *old,
                                       const hpa_selection *newer, const char *old_name)
{
    const char *before = hpa_program_name(pool, old->profile),
               *now = hpa_program_name(pool, newer->profile);
    if (!before || !now || hpa_same(before, now) || newer->options.by != HPA_BY_FUNCTION)
        return NULL;
    hpa_pool *scratch = hpa_pool_new(pool);
    bool differ = have_different_sites(scratch, old, newer);
    hpa_pool_free(scratch);
    return differ ? hpa_format(pool,
                               "The %s is a recording of %s and the new profile one of %s, and no "
                               "function allocates in both; compare recordings of the same program",
                               old_name, before, now)
                  : NULL;
}

const char *hpa_why_unlike(hpa_pool *pool, const hpa_selection *old, const hpa_selection *newer,
                           hpa_metric metric, const char *old_name)
{
    const hpa_coverage *before = &old->profile->coverage, *now = &newer->profile->coverage;
    if (!hpa_same(before->recorder, now->recorder))
        return hpa_format(pool,
                          "The %s comes from %s and the new profile from %s, which do not "
                          "count the same bytes; record both with one profiler",
                          old_name, before->recorder ? before->recorder : "an unknown profiler",
                          now->recorder ? now->recorder : "an unknown profiler");
    if (!hpa_same(before->span, now->span))
        return hpa_format(pool,
                          "The %s covers %s, and the new profile %s; compare the same span "
                          "of both",
                          old_name, span_text(pool, before->span), span_text(pool, now->span));
    const char *ending =
        now->span ? NULL : why_ends_differ(pool, old->profile, newer->profile, old_name);
    if (ending)
        return ending;
    const char *old_filter = hpa_filter_text(pool, old), *new_filter = hpa_filter_text(pool, newer);
    if (!has_all_items(old_filter, new_filter) || !has_all_items(new_filter, old_filter))
        return hpa_format(pool,
                          "The %s holds %s, and the new profile %s; use the same filter on "
                          "both",
                          old_name, stacks_text(pool, old_filter), stacks_text(pool, new_filter));
    if (metric != HPA_NO_METRIC && hpa_metric_of(newer->profile, metric)->when == HPA_WHEN_END
        && hpa_shows(before, HPA_SHOWS_REACHABLE) != hpa_shows(now, HPA_SHOWS_REACHABLE))
        return "Only one of the two profiles counts blocks that are still reachable; record both "
               "with Memcheck's --show-leak-kinds=all";
    return why_programs_differ(pool, old, newer, old_name);
}

double hpa_peak_disagreement(hpa_pool *pool, const hpa_selection *old, const hpa_selection *newer)
{
    /* Exact profilers disagree on what libraries allocate as they start, such as the 71 KiB of
     * libstdc++ that heaptrack brings along, and on how finely they look for the peak. */
    enum { START_UP_BYTES = 128 << 10 };
    static const double SHARE_OF_PEAK = 0.1;
    const hpa_selection *sides[] = {old, newer};
    for (size_t i = 0; i < HPA_COUNT(sides); i++)
        if (sides[i]->profile->coverage.span || sides[i]->profile->coverage.is_dump
            || hpa_filter_text(pool, sides[i])
            || hpa_is_estimate(sides[i]->profile, HPA_PEAK_BYTES))
            return INFINITY;
    return START_UP_BYTES + SHARE_OF_PEAK * (double)old->profile->totals[HPA_PEAK_BYTES];
}
