#include "analysis/findings_growth.h"

#include "model/units.h"
#include "transform/dump_series.h"

enum {
    MOST_ALARMS = 2,
    /* A rise is remarked on from the first of these, and an alarm from the second. Either is also
     * reached by a notable share of the heap. */
    NOTABLE_RISE = 4 << 10,
    ALARMING_RISE = 64 << 10
};

static uint64_t last_heap(const hpa_heap_growth *growth)
{
    return HPA_LAST(growth->snapshots).heap;
}

static bool reaches(const hpa_heap_growth *growth, uint64_t rise, uint64_t size)
{
    return rise >= size || hpa_is_notable_share(growth, rise);
}

static double share_of_run(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    const hpa_snapshot *all = growth->snapshots.items;
    return hpa_ratio(all[site->until].time - all[HPA_MAX(site->since, site->appears)].time,
                     HPA_LAST(growth->snapshots).time - all->time);
}

/* A service reaches a working size, and then a few sites rise beside it. In a batch program the
 * heap as a whole is still being built. */
static bool rest_has_settled(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    size_t third = 0, last = growth->snapshots.count - 1, large_risers = 0;
    const hpa_snapshot *all = growth->snapshots.items;
    while (hpa_ratio(all[third].time - all->time, all[last].time - all->time) < 1.0 / 3)
        third++;
    /* Library start-up is level in every program, so it says nothing about this one. */
    double unsettled = 0, heap = (double)(last_heap(growth) - growth->start_up);
    HPA_EACH (other, growth->sites) {
        const uint64_t *whole = other->whole ? other->whole : other->values;
        bool is_level = whole[last] <= whole[third] + whole[third] / 4;
        if (is_level && !reaches(growth, other->rise, NOTABLE_RISE))
            continue;
        uint64_t rising = is_level ? other->values[last] : whole[last];
        unsettled += (double)rising;
        large_risers += hpa_is_notable_share(growth, rising);
    }
    if (unsettled < heap / 3)
        return true;
    /* A leak can outgrow the rest. Then there is still a level base, or the churn of requests. */
    enum { LEAST_CHURN = 20, FEWEST_SNAPSHOTS = 10 };
    const hpa_profile *profile = growth->selection->profile;
    bool churns = (double)profile->totals[HPA_TOTAL_BYTES]
                  >= LEAST_CHURN * (double)profile->totals[HPA_PEAK_BYTES];
    return (unsettled < heap * 0.95 || churns) && large_risers <= 2 && site->steadiness >= 0.9
           && site->until - site->since >= FEWEST_SNAPSHOTS;
}

/* The program frees most of its heap at the exit, but not what this site has gathered. */
static bool outlives_exit(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    const hpa_selection *selection = growth->selection;
    if (!growth->skips_exit || !hpa_has(selection->profile, HPA_END_BYTES))
        return false;
    uint64_t unfreed = 0;
    HPA_EACH (row, selection->rows)
        if (hpa_symbol_at(selection, row, 0) == site->site.symbol
            && hpa_growth_includes(growth, site, row->record))
            unfreed += hpa_row_value(selection, row, HPA_END_BYTES);
    return unfreed >= site->site.value;
}

typedef enum { NO_DOUBT, TOO_SMALL, TOO_LATE, MAY_BE_BUILDING } doubt;

static doubt doubt_about(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    /* Dumps are taken of a program that goes on running. */
    bool is_of_dumps = hpa_is_dump_series(growth->selection->profile);
    if (!is_of_dumps && !rest_has_settled(growth, site) && !outlives_exit(growth, site))
        return MAY_BE_BUILDING;
    if (share_of_run(growth, site) < 0.45)
        return TOO_LATE;
    /* Among many sites some wander upward, so an unsteady rise counts for less. */
    uint64_t sure_rise =
        site->rise - (uint64_t)((double)site->rise * (1 - HPA_MAX(site->steadiness, 0.1)));
    return reaches(growth, sure_rise, ALARMING_RISE) ? NO_DOUBT : TOO_SMALL;
}

static bool looks_like_a_leak(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    return hpa_rises_steadily(site->shape) && doubt_about(growth, site) == NO_DOUBT;
}

/* NULL for none. */
static const char *doubt_in_words(hpa_pool *pool, const hpa_heap_growth *growth,
                                  const hpa_site_growth *site)
{
    switch (doubt_about(growth, site)) {
    case MAY_BE_BUILDING:
        return "Most of the heap grows too, as when a program builds its data; this run cannot "
               "tell that from a leak.";
    case TOO_LATE:
        return hpa_format(pool,
                          "It rises for only %.0f%% of the run; a longer one would tell a leak "
                          "from a phase.",
                          100 * share_of_run(growth, site));
    case TOO_SMALL:
        return "That is little so far, but adds up in a program that runs for long.";
    case NO_DOUBT:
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
    const char *name = hpa_plain_name(finder->selection, site->site.symbol);
    if (site->under)
        return hpa_format(finder->pool, "%s under %s", name,
                          hpa_plain_name(finder->selection, site->under));
    return site->whole ? hpa_format(finder->pool, "A part of %s", name) : name;
}

static hpa_finding finding_about(const hpa_site_growth *site, const char *code)
{
    return (hpa_finding){.code = code, .command = "growth", .symbol = site->site.symbol};
}

static void add_growing(hpa_finder *finder, const hpa_heap_growth *growth,
                        const hpa_site_growth *site)
{
    hpa_pool *pool = finder->pool;
    const char *doubt_text = doubt_in_words(pool, growth, site);
    hpa_finding finding = finding_about(site, "growing-site");
    finding.is_urgent = !doubt_text;
    hpa_add_finding(finder, finding, "%s grows over %s, from %s to %s, %s %s%s%s",
                    subject_text(finder, site),
                    hpa_counted(pool, site->until - site->appears + 1,
                                hpa_is_dump_series(finder->profile) ? "dump" : "detailed snapshot"),
                    size_text(finder, site->first), size_text(finder, site->site.value),
                    site->shape == HPA_SHAPE_SAWTOOTH ? "on a floor that rises by" : "by",
                    hpa_rate_text(pool, finder->profile, site->rate),
                    doubt_text ? ". " : ", and has not stopped.", doubt_text ? doubt_text : "");
}

static bool has_slowed(const hpa_site_growth *site)
{
    return site->shape == HPA_SHAPE_SLOWING
           || (site->shape == HPA_SHAPE_GROWING && site->late_pace < 0.5);
}

void hpa_find_in_growth(hpa_finder *finder, const hpa_heap_growth *growth)
{
    const hpa_site_growth *calm = NULL, *slowed = NULL;
    size_t alarms = 0, tried = 0;
    HPA_EACH (site, growth->sites) {
        enum { MOST_TRIED = 8 };
        if (finder->selection->symbols.items[site->site.symbol].kind != HPA_SYMBOL_CODE
            || site->shape > HPA_SHAPE_SLOWING || !reaches(growth, site->rise, NOTABLE_RISE)
            || tried++ >= MOST_TRIED)
            continue;
        if (has_slowed(site)) {
            if (!slowed && hpa_is_notable_share(growth, site->site.value))
                slowed = site;
        } else if (!looks_like_a_leak(growth, site)) {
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
                        size_text(finder, slowed->site.value), slowed->late_pace * 100);
}

void hpa_find_growth(hpa_finder *finder)
{
    hpa_pool *scratch = hpa_pool_new(finder->pool);
    hpa_heap_growth growth = hpa_heap_growth_of(scratch, finder->selection, NOTABLE_RISE);
    hpa_find_in_growth(finder, &growth);
    hpa_pool_free(scratch);
}
