/* Which sites keep rising, whatever their share and wherever the peak is. */
#pragma once

#include "analysis/shape.h"
#include "analysis/sites.h"
#include "measure/series.h"

#define HPA_RISE_BYTES "rise-bytes"

/* In a sampled profile, a rise of fewer sampling periods than this cannot be told from noise. */
enum { HPA_LEAST_VISIBLE_PERIODS = 9 };

typedef struct {
    hpa_symbol_id symbol;
    uint64_t last;
    /* hpa_describe_growth sets these two. The cause is that of the stacks that rose most or, for a
     * site that does not rise, of its largest ones. */
    uint64_t last_blocks;
    const hpa_site_cause *cause;
    hpa_growth_shape shape;
    double rate;       /* bytes per tick, from `since` on */
    double steadiness; /* from 0 to 1 */
    double late_pace;  /* as in hpa_shape_fit */
    uint64_t rise;     /* what that rate has added since then; 0 unless it still rises */
    uint64_t first, highest;
    size_t since, until;    /* the rate holds between these snapshots; `until` has the last size */
    size_t appears;         /* the snapshot that has the first size */
    const uint64_t *values; /* one for each snapshot */

    /* Where only some stacks of a site rise steadily, all of the above is of those. Then this has
     * the values of the whole site, and is otherwise NULL. */
    const uint64_t *whole;
    hpa_symbol_id under; /* the caller that tells those stacks from the others, or the root */
} hpa_site_growth;

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    hpa_snapshots snapshots; /* those judged: detailed, each later than the one before */
    const double *progress;  /* of each of those; see progress.h */
    bool skips_exit;         /* later ones, in which the program frees its data, are left out */
    bool skips_idle;         /* so are later ones in which it does next to nothing */
    /* Steady risers first, the steepest on top. None if there are too few snapshots. */
    HPA_VEC(hpa_site_growth) sites;
    size_t risers;
    uint64_t start_up;       /* what library start-up holds in the last snapshot */
    const bool *is_climbing; /* by record; may be NULL if no site has a `whole` */
} hpa_heap_growth;

/* How many detailed snapshots of the profile lie from one judged snapshot to another. Of a long
 * series only some are judged. */
size_t hpa_snapshots_spanned(const hpa_profile *profile, const hpa_snapshot *first,
                             const hpa_snapshot *last);

/* Whether a site's figures include one of its records. */
static inline bool hpa_growth_includes(const hpa_heap_growth *growth, const hpa_site_growth *site,
                                       uint64_t record)
{
    return !site->whole || (record != HPA_NONE && growth->is_climbing[record]);
}

/* With a `least_rise` of 0 it has every site that holds anything, and otherwise those that ever get
 * above an earlier size. Fitting is slow, so one that does so by less than `least_rise`, and by no
 * notable share, only gets its values and counts as levelled. */
hpa_heap_growth hpa_heap_growth_of(hpa_pool *pool, const hpa_selection *selection,
                                   uint64_t least_rise);

static inline bool hpa_has_enough_snapshots(const hpa_heap_growth *growth)
{
    return growth->snapshots.count + growth->skips_idle >= HPA_FEWEST_SHAPE_POINTS;
}

/* Whether an amount is 5% of the heap in the last snapshot. Such a rise is always fitted. */
static inline bool hpa_is_notable_share(const hpa_heap_growth *growth, uint64_t bytes)
{
    enum { NOTABLE_PERCENT = 5 };
    return bytes && hpa_reaches(bytes, HPA_LAST(growth->snapshots).heap, NOTABLE_PERCENT);
}

/* Whether the steady rise of a site explains under half of what it gained. */
static inline bool hpa_rose_mostly_in_a_step(const hpa_site_growth *site)
{
    return site->last > site->first && site->rise < (site->last - site->first) / 2;
}

/* Says how many snapshots there are, and how to record more. */
const char *hpa_too_few_snapshots_text(hpa_pool *pool, const hpa_heap_growth *growth);

/* Sets the place, containers and callers of the first `count` sites. */
void hpa_describe_growth(hpa_heap_growth *growth, size_t count);

/* The `rise` of each steady riser, shared among its rows by what each of them gained. */
hpa_measure hpa_measure_steady_rise(const hpa_heap_growth *growth);

/* The clock's unit for rates ("s", "instruction", "dump"), and a rate in bytes for each of it. */
const char *hpa_growth_unit(const hpa_profile *profile);
double hpa_rate_per_unit(const hpa_profile *profile, double bytes_per_tick);

/* A rate for people: "85.1 KiB" per "second", "1.9 KiB" per "M instructions". All rates of one
 * profile have the same `per`. */
typedef struct {
    const char *amount, *per;
} hpa_rate_words;

hpa_rate_words hpa_rate_in_words(hpa_pool *pool, const hpa_profile *profile, double bytes_per_tick);

/* "5.6 MiB per dump". */
const char *hpa_rate_text(hpa_pool *pool, const hpa_profile *profile, double bytes_per_tick);

/* Whether one site rises steadily. False without enough snapshots. */
bool hpa_site_rises_steadily(hpa_pool *pool, const hpa_selection *selection, hpa_symbol_id site);
