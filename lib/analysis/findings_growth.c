#include "analysis/findings_growth.h"

#include "analysis/growth_alarm.h"
#include "model/units.h"
#include "transform/dump_series.h"

enum { MOST_ALARMS = 2 };

/* NULL for none. */
static const char *doubt_in_words(hpa_pool *pool, const hpa_heap_growth *growth,
                                  const hpa_site_growth *site)
{
    switch (hpa_doubt_about_leak(growth, site)) {
    case HPA_MAY_BE_BUILDING:
        return "Most of the heap grows too, as when a program builds its data; this run cannot "
               "tell that from a leak.";
    case HPA_TOO_LATE:
        return hpa_format(pool,
                          "It rises for only %.0f%% of the run; a longer one would tell a leak "
                          "from a phase.",
                          100 * hpa_rising_share_of_run(growth, site));
    case HPA_TOO_SMALL:
        return "That is little so far, but adds up in a program that runs for long.";
    case HPA_NO_DOUBT:
        break;
    }
    return NULL;
}

static const char *size_text(const hpa_finder *finder, uint64_t bytes)
{
    return hpa_amount_text(finder->pool, finder->profile, HPA_IN_BYTES, (double)bytes);
}

static const char *subject_text(const hpa_finder *finder, const hpa_site_growth *site)
{
    const char *name = hpa_plain_name(finder->selection, site->symbol);
    if (site->under)
        return hpa_format(finder->pool, "%s under %s", name,
                          hpa_plain_name(finder->selection, site->under));
    return site->whole ? hpa_format(finder->pool, "A part of %s", name) : name;
}

static hpa_finding finding_about(const hpa_site_growth *site, const char *code)
{
    return (hpa_finding){.code = code, .command = "growth", .symbol = site->symbol};
}

static void add_growing(hpa_finder *finder, const hpa_heap_growth *growth,
                        const hpa_site_growth *site)
{
    hpa_pool *pool = finder->pool;
    const char *doubt_text = doubt_in_words(pool, growth, site);
    hpa_finding finding = finding_about(site, "growing-site");
    finding.is_urgent = !doubt_text;
    hpa_add_finding(
        finder, finding, "%s grows over %s, from %s to %s, %s %s%s%s", subject_text(finder, site),
        hpa_counted(pool,
                    hpa_snapshots_spanned(finder->profile, &growth->snapshots.items[site->appears],
                                          &growth->snapshots.items[site->until]),
                    hpa_is_dump_series(finder->profile) ? "dump" : "detailed snapshot"),
        size_text(finder, site->first), size_text(finder, site->last),
        site->shape == HPA_SHAPE_SAWTOOTH ? "on a floor that rises by" : "by",
        hpa_rate_text(pool, finder->profile, site->rate),
        doubt_text ? ". " : ", and has not stopped.", doubt_text ? doubt_text : "");
}

void hpa_find_in_growth(hpa_finder *finder, const hpa_heap_growth *growth)
{
    const hpa_site_growth *calm = NULL, *slowed = NULL;
    size_t alarms = 0, tried = 0;
    HPA_EACH (site, growth->sites) {
        enum { MOST_TRIED = 8 };
        if (finder->selection->symbols.items[site->symbol].kind != HPA_SYMBOL_CODE
            || site->shape > HPA_SHAPE_SLOWING || !hpa_is_notable_rise(growth, site->rise)
            || tried++ >= MOST_TRIED)
            continue;
        if (hpa_has_slowed(site)) {
            if (!slowed && hpa_is_notable_share(growth, site->last))
                slowed = site;
        } else if (hpa_doubt_about_leak(growth, site) != HPA_NO_DOUBT) {
            calm = calm ? calm : site;
        } else if (alarms++ < MOST_ALARMS) {
            add_growing(finder, growth, site);
        }
    }
    if (calm && !alarms)
        add_growing(finder, growth, calm);
    if (slowed)
        hpa_add_finding(finder, finding_about(slowed, "slowing-site"),
                        "%s grows from %s to %s, but has slowed to %.0f%% of its early pace.",
                        subject_text(finder, slowed), size_text(finder, slowed->first),
                        size_text(finder, slowed->last), slowed->late_pace * 100);
}

void hpa_find_growth(hpa_finder *finder)
{
    hpa_pool *scratch = hpa_pool_new(finder->pool);
    hpa_heap_growth growth =
        hpa_heap_growth_of(scratch, finder->selection, hpa_least_notable_rise());
    hpa_find_in_growth(finder, &growth);
    hpa_pool_free(scratch);
}
