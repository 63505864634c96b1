#include "support.h"

#include "analysis/change_points.h"

#include <math.h>

enum { SEEDS = 500, MOST_BUILDS = 200 };
static const double LEVEL = 1e6, NOISE = 2e4;

static hpa_shifts shifts_in(hpa_pool *pool, const double *values, size_t count)
{
    double least[MOST_BUILDS];
    for (size_t i = 0; i < count; i++)
        least[i] = LEVEL / 100;
    return hpa_shifts_of(pool, &(hpa_build_series){values, count, least, NULL, 1}, &(bool){false});
}

/* `changes` has what each build adds, in percent. Gives "4:+10 6-9:+8". */
static const char *exact_history(hpa_pool *pool, const char *changes)
{
    double values[MOST_BUILDS] = {LEVEL};
    size_t count = 1;
    for (char *end; *changes; changes = end, count++)
        values[count] = values[count - 1] + strtod(changes, &end) * LEVEL / 100;
    hpa_buffer text = {0};
    hpa_shifts shifts = shifts_in(pool, values, count);
    HPA_EACH (shift, shifts) {
        hpa_append_item(pool, &text, " ", hpa_format(pool, "%zu", shift->first));
        if (shift->last > shift->first)
            hpa_append_format(pool, &text, "-%zu", shift->last);
        hpa_append_format(pool, &text, ":%+.0f", 100 * shift->size / LEVEL);
    }
    return hpa_buffer_string(pool, &text);
}

POOL_TEST(change_points, are_exact_in_short_histories_without_noise)
{
    static const char *const CASES[][2] = {
        {"0 0 0 0", ""},
        {"10", "1:+10"},
        {"0 10", "2:+10"},
        {"0 0 0 3 0 0 0 0 0 0 0", "4:+3"},
        {"0 0 0 0 0 0 0 0 0 0 -3", "11:-3"},
        {"0 0.5 0 0 0 0 0", ""},
        {"0 0 3 3 0 0 0", "3:+3 4:+3"},
        {"0 20 0 0 0 0 20 0 0 0 0 20 0", "2:+20 7:+20 12:+20"},
        {"0 0 20 -20 0 0 0 0", "3:+20 4:-20"},
        {"0 0 20 0 0 -20 0 0", "3:+20 6:-20"},
        {"10 0 0 -10 0 10 0 0 0 0 -10 0 0 0 30 0", "1:+10 4:-10 6:+10 11:-10 15:+30"},
        {"0 10 -25 40 0 0 7 9 12 0 0", "2:+10 3:-25 4:+40 7:+7 8:+9 9:+12"},
        {"0 10 -10 0 10 -10 0 0 10 -10 0", ""},
        {"0 0 2 2 2 0 0 0 0 0 0", "3-5:+6"},
        {"0 0 0 0 0 2 2 2 2 2 2", "6-11:+12"},
        {"0 0 2 2 2 2 2 2 0 0 0 0", "3-8:+12"},
        {"1 1 1 1 1 1 1 1 1 1 1", "1-11:+11"},
        {"0 0 0.4 0.4 0.4 0.4 0.4 0 0 0 0", "3-7:+2"},
        {"0 2 0 2 0 0 2 0 2 0 0", "2-9:+8"},
        {"0 0 1 3 2 1 3 0 0 0 0", "3-7:+10"},
        {"0 2 2 2 2 0 40 0 0 0 0", "2-5:+8 7:+40"},
        {"0 40 2 2 2 2 0 0 0 0 0", "2:+40 3-6:+8"},
        {"0 0 0 0 0.5 0 0 0 0 0 0.5 0 0 0 0 0 0.5 0 0 0 0 0 0.5 0", "5-23:+2"},
    };
    for (size_t i = 0; i < HPA_COUNT(CASES); i++)
        cr_expect_str_eq(exact_history(pool, CASES[i][0]), CASES[i][1], "%s gives %s", CASES[i][0],
                         exact_history(pool, CASES[i][0]));
}

typedef enum { NORMAL, UNIFORM, TWO_LEVELS, OUTLIERS, NOISE_KINDS } noise_kind;

static double noise_of_kind(noise_kind kind, uint64_t *random)
{
    return kind == NORMAL       ? random_normal(random)
           : kind == UNIFORM    ? sqrt(12) * (random_share(random) - 0.5)
           : kind == TWO_LEVELS ? 2 * (random_share(random) < 0.4)
                                : random_normal(random) + 10 * (random_share(random) < 0.03);
}

static hpa_shifts noisy_history(hpa_pool *pool, uint64_t seed, size_t count, noise_kind kind,
                                hpa_shift planted)
{
    double values[MOST_BUILDS];
    uint64_t random = seed << 32;
    for (size_t i = 0; i < count; i++)
        values[i] = round(
            LEVEL
            + NOISE * (noise_of_kind(kind, &random) + planted.size * hpa_progress_of(&planted, i)));
    return shifts_in(pool, values, count);
}

POOL_TEST(change_points, noise_alone_gives_none)
{
    static const size_t COUNTS[] = {6, 12, 30, 60, 200};
    for (noise_kind kind = 0; kind < NOISE_KINDS; kind++) {
        for (size_t i = 0; i < HPA_COUNT(COUNTS); i++) {
            size_t alarms = 0;
            for (uint64_t seed = 1; seed <= SEEDS; seed++)
                alarms += noisy_history(pool, seed, COUNTS[i], kind, (hpa_shift){0}).count > 0;
            cr_log_info("noise %d, %zu builds: %zu of %d", kind, COUNTS[i], alarms, SEEDS);
            /* Among few builds, a second level looks like a change that was taken back. A bad run
             * at either end looks like a step, and 6% of these series have one. */
            if (kind != TWO_LEVELS || COUNTS[i] >= 60)
                cr_expect_leq(alarms, SEEDS * (kind == OUTLIERS ? 5 : 1) / 100,
                              "noise %d, %zu builds: %zu", kind, COUNTS[i], alarms);
        }
    }
}

POOL_TEST(change_points, are_found_in_noise_at_their_builds)
{
    /* Sizes are in standard deviations of the noise. */
    static const struct {
        size_t builds;
        hpa_shift shift;
        size_t slack, least_found, least_placed; /* in builds, and in percent */
    } CASES[] = {
        {12, {6, 6, 10, 0}, 0, 95, 95},    {12, {11, 11, 20, 0}, 0, 95, 95},
        {30, {15, 15, 5, 0}, 0, 99, 95},   {30, {29, 29, 10, 0}, 0, 90, 90},
        {40, {20, 20, 3, 0}, 1, 97, 90},   {60, {30, 30, 2, 0}, 3, 95, 90},
        {100, {50, 50, 2, 0}, 3, 99, 90},  {40, {1, 39, 8, 0}, 5, 99, 80},
        {60, {20, 59, 10, 0}, 5, 99, 95},  {60, {15, 40, 20, 0}, 2, 99, 99},
        {200, {1, 199, 3, 0}, 50, 99, 85}, {12, {4, 11, 40, 0}, 0, 99, 97},
    };
    for (size_t i = 0; i < HPA_COUNT(CASES); i++) {
        hpa_shift planted = CASES[i].shift;
        size_t found = 0, placed = 0;
        for (uint64_t seed = 1; seed <= SEEDS; seed++) {
            hpa_shifts shifts = noisy_history(pool, seed, CASES[i].builds, NORMAL, planted);
            found += shifts.count > 0;
            placed +=
                shifts.count == 1
                && (shifts.items->last > shifts.items->first) == (planted.last > planted.first)
                && fabs((double)shifts.items->first - (double)planted.first)
                       <= (double)CASES[i].slack;
        }
        cr_log_info("%.0f deviations at %zu-%zu of %zu: %zu found, %zu placed", planted.size,
                    planted.first, planted.last, CASES[i].builds, found, placed);
        cr_expect_geq(found * 100, SEEDS * CASES[i].least_found, "case %zu: %zu", i, found);
        cr_expect_geq(placed * 100, SEEDS * CASES[i].least_placed, "case %zu: %zu", i, placed);
    }
}

POOL_TEST(change_points, noise_that_grows_with_a_step_gives_no_others)
{
    size_t alone = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        double values[80];
        uint64_t random = seed << 32;
        for (size_t i = 0; i < HPA_COUNT(values); i++)
            values[i] = (i < 55 ? 1 : 5) * (LEVEL + NOISE * random_normal(&random));
        hpa_shifts shifts = shifts_in(pool, values, HPA_COUNT(values));
        alone += shifts.count == 1 && shifts.items->first == 55 && shifts.items->last == 55;
    }
    cr_log_info("%zu alone", alone);
    cr_expect_geq(alone, SEEDS * 95 / 100, "%zu", alone);
}
