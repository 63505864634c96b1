#include "analysis/findings_growth.h"

#include "analysis/growth_alarm.h"
#include "analysis/joint_rise.h"
#include "model/units.h"
#include "transform/dump_series.h"

enum { MOST_ALARMS = 2, MOST_TRIED = 8, MOST_NAMED = 2 };

typedef struct {
    hpa_finder *finder;
    const hpa_heap_growth *growth;
    hpa_measure rises; /* its values are NULL until a finding needs them */
    bool *is_taken;    /* by symbol: a finding has the site */
} growth_finder;

static const char *verdict_text(hpa_pool *pool, const hpa_heap_growth *growth,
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
    return hpa_is_freed_at_exit(growth, site)
               ? "The program frees these blocks only as it ends; unless it needs them until then, "
                 "limit the list or cache that keeps them."
               : "Look for a missing free, or limit the list or cache that keeps these blocks.";
}

/* "in 3.4 s", or "over 9 dumps" where there is no clock. */
static const char *duration_text(const growth_finder *self, const hpa_site_growth *site)
{
    const hpa_profile *profile = self->finder->profile;
    hpa_pool *pool = self->finder->pool;
    const hpa_snapshot *first = &self->growth->snapshots.items[site->appears],
                       *last = &self->growth->snapshots.items[site->until];
    if (hpa_is_dump_series(profile))
        return hpa_format(pool, "over %s",
                          hpa_counted(pool, hpa_snapshots_spanned(profile, first, last), "dump"));
    return hpa_format(pool, "in %s",
                      hpa_time_text(pool, profile, (double)(last->time - first->time)));
}

/* The first sentence, without its end. For a part of a site it also gives the whole site's size, or
 * the figures would seem to contradict the site's row. */
static const char *rise_text(const growth_finder *self, const hpa_site_growth *site,
                             const char *name)
{
    const hpa_finder *finder = self->finder;
    const char *rise =
        hpa_format(finder->pool, "grows from %s to %s %s", hpa_bytes_text(finder, site->first),
                   hpa_bytes_text(finder, site->last), duration_text(self, site));
    if (!site->whole)
        return hpa_format(finder->pool, "%s %s", name, rise);
    return hpa_format(finder->pool, "%s holds %s. The part of it %s %s", name,
                      hpa_bytes_text(finder, site->whole[site->until]),
                      site->under ? hpa_format(finder->pool, "under %s",
                                               hpa_plain_name(finder->selection, site->under))
                                  : "from a few call stacks",
                      rise);
}

/* " Other sites under handle grow with it (make_key and make_value), to 1.2 MiB together.", or "".
 */
static const char *others_text(const hpa_finder *finder, const hpa_joint_rise *joint, uint64_t sum)
{
    if (!joint->others.count)
        return "";
    hpa_buffer names = {0};
    size_t count = joint->others.count;
    for (size_t i = 0; i < HPA_MIN(count, MOST_NAMED); i++)
        hpa_append_item(finder->pool, &names, i + 1 == count ? " and " : ", ",
                        hpa_plain_name(finder->selection, joint->others.items[i]->symbol));
    if (count > MOST_NAMED)
        hpa_append_format(finder->pool, &names, " and %zu more", count - MOST_NAMED);
    return hpa_format(finder->pool, " %s under %s %s with it (%s), to %s together.",
                      count > 1 ? "Other sites" : "Another site",
                      hpa_plain_name(finder->selection, joint->caller),
                      count > 1 ? "grow" : "grows", hpa_buffer_string(finder->pool, &names),
                      hpa_bytes_text(finder, sum));
}

/* A reader would take the whole difference for steady growth, so a step must be mentioned. */
static const char *step_text(const hpa_finder *finder, const hpa_site_growth *site)
{
    if (!hpa_rose_mostly_in_a_step(site))
        return "";
    return hpa_format(finder->pool, " Most of that is a jump; the steady part is %s.",
                      hpa_rate_text(finder->pool, finder->profile, site->rate));
}

static void add_growing(growth_finder *self, const hpa_site_growth *site)
{
    hpa_finder *finder = self->finder;
    const hpa_heap_growth *growth = self->growth;
    if (!self->rises.values)
        self->rises = hpa_measure_steady_rise(growth);
    hpa_joint_rise joint = hpa_joint_rise_of(growth, &self->rises, site, self->is_taken);
    uint64_t rise = site->last - HPA_MIN(site->first, site->last), held = site->last;
    self->is_taken[site->symbol] = true;
    HPA_EACH (other, joint.others) {
        self->is_taken[(*other)->symbol] = true;
        rise += (*other)->last - HPA_MIN((*other)->first, (*other)->last);
        held += (*other)->last;
    }
    const hpa_site_cause *cause =
        hpa_describe_sites(&self->rises, &(hpa_ranked){site->rise, site->symbol}, 1)[0];
    bool is_alarm = hpa_doubt_about_leak(growth, site) == HPA_NO_DOUBT;
    hpa_add_finding(finder,
                    (hpa_finding){.code = "growing-site",
                                  .command = "growth",
                                  .symbol = site->symbol,
                                  .is_urgent = is_alarm,
                                  .gain = {HPA_RISE_BYTES, rise,
                                           hpa_ratio(rise, HPA_LAST(growth->snapshots).heap)}},
                    "%s%s.%s%s %s",
                    rise_text(self, site, hpa_site_text(finder, site->symbol, cause)),
                    is_alarm ? ", and has not stopped" : "", step_text(finder, site),
                    others_text(finder, &joint, held), verdict_text(finder->pool, growth, site));
}

static void add_slowing(const growth_finder *self, const hpa_site_growth *site)
{
    static const double NEARLY_STOPPED = 0.1;
    hpa_finder *finder = self->finder;
    hpa_add_finding(
        finder, (hpa_finding){.code = "slowing-site", .command = "growth", .symbol = site->symbol},
        "%s, but %s.", rise_text(self, site, hpa_plain_name(finder->selection, site->symbol)),
        site->late_pace < NEARLY_STOPPED ? "has nearly stopped"
                                         : "ever more slowly, as when a cache fills");
}

static void find_in(hpa_finder *finder, const hpa_heap_growth *growth, bool adds_remarks)
{
    growth_finder self = {
        finder, growth, .is_taken = HPA_NEW(growth->pool, bool, finder->selection->symbols.count)};
    const hpa_site_growth *calm = NULL, *slowed = NULL;
    size_t alarms = 0, tried = 0;
    HPA_EACH (site, growth->sites) {
        if (finder->selection->symbols.items[site->symbol].kind != HPA_SYMBOL_CODE
            || site->shape > HPA_SHAPE_SLOWING || !hpa_is_notable_rise(growth, site->rise)
            || self.is_taken[site->symbol] || tried++ >= MOST_TRIED)
            continue;
        if (hpa_has_slowed(site)) {
            if (!slowed && hpa_is_notable_share(growth, site->last))
                slowed = site;
        } else if (hpa_doubt_about_leak(growth, site) != HPA_NO_DOUBT) {
            calm = calm ? calm : site;
        } else if (alarms++ < MOST_ALARMS) {
            add_growing(&self, site);
        }
    }
    if (adds_remarks && calm && !alarms)
        add_growing(&self, calm);
    if (adds_remarks && slowed && !self.is_taken[slowed->symbol])
        add_slowing(&self, slowed);
}

void hpa_find_in_growth(hpa_finder *finder, const hpa_heap_growth *growth)
{
    find_in(finder, growth, true);
}

void hpa_find_growth(hpa_finder *finder)
{
    hpa_pool *scratch = hpa_pool_new(finder->pool);
    hpa_heap_growth growth =
        hpa_heap_growth_of(scratch, finder->selection, hpa_least_notable_rise());
    find_in(finder, &growth, false);
    hpa_pool_free(scratch);
}
