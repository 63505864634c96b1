#include "analysis/growth_alarm.h"

#include "transform/dump_series.h"

/* How large a rise must be. A notable share of the heap counts as both sizes. */
static const struct {
    uint64_t notable;      /* bytes, for a finding */
    uint64_t alarming;     /* bytes, for an alarm */
    double least_weight;   /* for an alarm a rise is weighted by its steadiness, or by this */
    double least_duration; /* an alarm needs a rise over this share of the run */
    double slowed_pace;    /* a site below this share of its early pace has slowed */
} RISE = {
    .notable = 4 << 10,
    .alarming = 64 << 10,
    .least_weight = 0.1,
    .least_duration = 0.45,
    .slowed_pace = 0.5,
};

/* When the rest of the heap has settled, so that a rise is not just a program building its data. */
static const struct {
    double warm_up;        /* sites are compared with their size at this share of the run */
    uint64_t level_part;   /* one that has gained at most 1/4 since then is level */
    double most_unsettled; /* the share of the heap that other sites may hold */
} SETTLED = {
    .warm_up = 1.0 / 3,
    .level_part = 4,
    .most_unsettled = 1.0 / 3,
};

/* When a site that has outgrown the rest of the heap still looks like a leak. */
static const struct {
    double most_unsettled;   /* the share of the heap that is not level */
    double least_churn;      /* or else the run allocates this many times its peak */
    size_t most_risers;      /* sites with a notable share that are not level */
    double least_steadiness; /* of the site */
    size_t fewest_snapshots; /* over which it rises */
} LARGE_LEAK = {
    .most_unsettled = 0.95,
    .least_churn = 20,
    .most_risers = 2,
    .least_steadiness = 0.9,
    .fewest_snapshots = 10,
};

static uint64_t last_heap(const hpa_heap_growth *growth)
{
    return HPA_LAST(growth->snapshots).heap;
}

static bool reaches(const hpa_heap_growth *growth, uint64_t rise, uint64_t size)
{
    return rise >= size || hpa_is_notable_share(growth, rise);
}

static double share_of_run(const hpa_heap_growth *growth, size_t from, size_t to)
{
    const double *progress = growth->progress;
    return (progress[to] - progress[from]) / (progress[growth->snapshots.count - 1] - *progress);
}

double hpa_rising_share_of_run(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    return share_of_run(growth, HPA_MAX(site->since, site->appears), site->until);
}

static bool is_level(uint64_t after_warm_up, uint64_t last)
{
    return last <= after_warm_up + after_warm_up / SETTLED.level_part;
}

/* What a snapshot's heap has beyond the listed sites: above all, what a filter has left out. */
static uint64_t unlisted_bytes(const hpa_heap_growth *growth, size_t snapshot)
{
    uint64_t rest = growth->snapshots.items[snapshot].heap;
    HPA_EACH (site, growth->sites)
        rest -= HPA_MIN(rest, (site->whole ? site->whole : site->values)[snapshot]);
    return rest;
}

/* A service reaches a working size, and then a few sites rise beside it. In a batch program the
 * heap as a whole is still being built. */
static bool rest_has_settled(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    size_t third = 0, last = growth->snapshots.count - 1, large_risers = 0;
    while (share_of_run(growth, 0, third) < SETTLED.warm_up)
        third++;
    /* Library start-up is level in every program, so it says nothing about this one. */
    double unsettled = 0, heap = (double)(last_heap(growth) - growth->start_up);
    HPA_EACH (other, growth->sites) {
        const uint64_t *whole = other->whole ? other->whole : other->values;
        bool has_settled = is_level(whole[third], whole[last]);
        if (has_settled && !reaches(growth, other->rise, RISE.notable))
            continue;
        uint64_t rising = has_settled ? other->values[last] : whole[last];
        unsettled += (double)rising;
        large_risers += hpa_is_notable_share(growth, rising);
    }
    uint64_t left_out = growth->selection->is_filtered ? unlisted_bytes(growth, last) : 0;
    if (left_out && !is_level(unlisted_bytes(growth, third), left_out)) {
        unsettled += (double)left_out;
        large_risers += hpa_is_notable_share(growth, left_out);
    }
    if (unsettled < heap * SETTLED.most_unsettled)
        return true;
    /* A leak can outgrow the rest. Then there is still a level base, or the churn of requests. */
    const hpa_profile *profile = growth->selection->profile;
    bool churns = (double)profile->totals[HPA_TOTAL_BYTES]
                  >= LARGE_LEAK.least_churn * (double)profile->totals[HPA_PEAK_BYTES];
    return (unsettled < heap * LARGE_LEAK.most_unsettled || churns)
           && large_risers <= LARGE_LEAK.most_risers
           && site->steadiness >= LARGE_LEAK.least_steadiness
           && site->until - site->since >= LARGE_LEAK.fewest_snapshots;
}

static bool shows_frees_at_exit(const hpa_heap_growth *growth)
{
    return growth->skips_exit && hpa_has(growth->selection->profile, HPA_END_BYTES);
}

static uint64_t unfreed_bytes(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    const hpa_selection *selection = growth->selection;
    uint64_t unfreed = 0;
    HPA_EACH (row, selection->rows)
        if (hpa_symbol_at(selection, row, 0) == site->symbol
            && hpa_growth_includes(growth, site, row->record))
            unfreed += hpa_row_value(selection, row, HPA_END_BYTES);
    return unfreed;
}

/* The program frees most of its heap at the exit, but not what this site has gathered. */
static bool outlives_exit(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    return shows_frees_at_exit(growth) && unfreed_bytes(growth, site) >= site->last;
}

bool hpa_is_freed_at_exit(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    return shows_frees_at_exit(growth) && !unfreed_bytes(growth, site);
}

/* Whether the program would have gone on: the timeline is of dumps, or the program was stopped or
 * still ran after a long time. A batch program that fails is cut off too, but mostly sooner. */
static bool is_service(const hpa_profile *profile)
{
    enum { FEWEST_SECONDS = 10 };
    double seconds =
        hpa_time_in_units(profile, (double)hpa_end_time(profile)) * hpa_seconds_per_unit(profile);
    bool was_stopped =
        hpa_omits(&profile->coverage, HPA_CUT_OFF) || profile->coverage.ends_before_exit;
    return hpa_is_dump_series(profile)
           || (was_stopped && !hpa_is_span(profile) && seconds >= FEWEST_SECONDS);
}

hpa_leak_doubt hpa_doubt_about_leak(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    if (!is_service(growth->selection->profile) && !rest_has_settled(growth, site)
        && !outlives_exit(growth, site))
        return HPA_MAY_BE_BUILDING;
    if (hpa_rising_share_of_run(growth, site) < RISE.least_duration)
        return HPA_TOO_LATE;
    /* Among many sites some wander upward, so an unsteady rise counts for less. */
    uint64_t sure_rise =
        site->rise
        - (uint64_t)((double)site->rise * (1 - HPA_MAX(site->steadiness, RISE.least_weight)));
    return reaches(growth, sure_rise, RISE.alarming) ? HPA_NO_DOUBT : HPA_TOO_SMALL;
}

bool hpa_has_slowed(const hpa_site_growth *site)
{
    return site->shape == HPA_SHAPE_SLOWING
           || (site->shape == HPA_SHAPE_GROWING && site->late_pace < RISE.slowed_pace);
}

bool hpa_is_notable_rise(const hpa_heap_growth *growth, uint64_t rise)
{
    return reaches(growth, rise, RISE.notable);
}

uint64_t hpa_least_notable_rise(void)
{
    return RISE.notable;
}
