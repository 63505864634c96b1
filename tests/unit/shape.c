#include "support.h"

#include "analysis/shape.h"

#include <math.h>

enum { SEEDS = 200 };
static const double SIZE = 1e6;

/* What a generated curve may draw on. `x` runs from 0 to 1. */
typedef struct {
    uint64_t random;
    double a, b;    /* from 0 to 1, the same for all points of a curve */
    double carried; /* from one point to the next */
} draw;

static double tooth(double x, const draw *from)
{
    return fmod(x * (4 + 4 * from->a) + from->b, 1);
}

static double leak(double x, draw *from)
{
    return from->a + x;
}

static double leak_after_warm_up(double x, draw *from)
{
    return 2 * fmin(x / (0.05 + 0.2 * from->a), 1) + x;
}

static double leak_after_a_spike(double x, draw *from)
{
    return x + (x < 0.05 + 0.1 * from->a ? 10 : 0);
}

static double late_leak(double x, draw *from)
{
    double start = 0.3 + 0.3 * from->a;
    return 0.2 + fmax(x - start, 0) / (1 - start);
}

static double leak_under_varying_load(double x, draw *from)
{
    return x + 0.03 * sin(x * (10 + 10 * from->a) + 6 * from->b);
}

static double rare_leak(double x, draw *from)
{
    double steps = 5 + 5 * from->a;
    return floor(x * steps + from->b) / steps;
}

static double leak_under_batches(double x, draw *from)
{
    return x + tooth(x, from);
}

static double leak_under_random_batches(double x, draw *from)
{
    return x + (random_share(&from->random) < 0.4 ? 5 : 0);
}

static double level(double x, draw *from)
{
    return 1 + from->a + 0 * x;
}

static double cache(double x, draw *from)
{
    return fmin(x / (0.1 + 0.55 * from->a), 1);
}

static double cache_of_random_keys(double x, draw *from)
{
    return 1 - exp(-x * (5 + 10 * from->a));
}

static double cache_under_batches(double x, draw *from)
{
    return fmin(x / (0.1 + 0.4 * from->b), 1) + tooth(x, from);
}

static double step(double x, draw *from)
{
    return x < 0.3 + 0.5 * from->a ? 0.3 : 1.3;
}

static double burst(double x, draw *from)
{
    return fabs(x - 0.2 - 0.5 * from->a) < 0.07 ? 1.1 : 0.1;
}

static double batches(double x, draw *from)
{
    return 0.1 + tooth(x, from);
}

static double queue(double x, draw *from)
{
    from->carried = 0.6 * from->carried + 0.2 * random_normal(&from->random);
    return 1 + from->carried + 0 * x;
}

static double daily_cycle(double x, draw *from)
{
    return 1.5 + sin(2 * M_PI * (x * (2 + 2 * from->a) + from->b));
}

typedef double curve_function(double x, draw *from);

/* Points come at uneven times, as Massif's do. */
static hpa_shape_fit fit_of(curve_function *curve, uint64_t seed, size_t count, double noise)
{
    draw from = {.random = seed << 32};
    from.a = random_share(&from.random);
    from.b = random_share(&from.random);
    hpa_data_point points[HPA_MOST_SHAPE_POINTS];
    for (size_t i = 0; i < count; i++) {
        double x = ((double)i + 0.5 * random_share(&from.random)) / (double)count,
               y = curve(x, &from);
        points[i] =
            (hpa_data_point){x, round(fmax(SIZE * (y + noise * random_normal(&from.random)), 0))};
    }
    return hpa_shape_of(points, count, 0);
}

static const double NOISES[] = {0, 0.01, 0.04};
static const size_t COUNTS[] = {32, 64};

typedef struct {
    size_t curves, risers, shaped, at_rate;
} score;

/* All leaks here rise by SIZE in the run, except a late one. */
static score score_of(curve_function *curve, hpa_growth_shape expected)
{
    score result = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        hpa_shape_fit fit =
            fit_of(curve, seed, COUNTS[seed % HPA_COUNT(COUNTS)], NOISES[seed % HPA_COUNT(NOISES)]);
        result.curves++;
        result.risers += hpa_rises_steadily(fit.shape);
        result.shaped += fit.shape == expected;
        result.at_rate += fabs(fit.slope / SIZE - 1) < 0.3;
    }
    return result;
}

#define NAMED(curve) #curve, curve

Test(shape, finds_generated_leaks_and_their_rates)
{
    static const struct {
        const char *name;
        curve_function *curve;
        hpa_growth_shape shape;
    } LEAKS[] = {{NAMED(leak), HPA_SHAPE_GROWING},
                 {NAMED(leak_after_warm_up), HPA_SHAPE_GROWING},
                 {NAMED(leak_after_a_spike), HPA_SHAPE_GROWING},
                 {NAMED(late_leak), HPA_SHAPE_GROWING},
                 {NAMED(leak_under_varying_load), HPA_SHAPE_GROWING},
                 {NAMED(rare_leak), HPA_SHAPE_GROWING},
                 {NAMED(leak_under_batches), HPA_SHAPE_SAWTOOTH},
                 {NAMED(leak_under_random_batches), HPA_SHAPE_SAWTOOTH}};
    for (size_t i = 0; i < HPA_COUNT(LEAKS); i++) {
        score got = score_of(LEAKS[i].curve, LEAKS[i].shape);
        cr_log_info("%s: %zu of %zu found, %zu with that shape, %zu at that rate", LEAKS[i].name,
                    got.risers, got.curves, got.shaped, got.at_rate);
        cr_expect_geq(got.risers, SEEDS * 90 / 100, "%s: %zu", LEAKS[i].name, got.risers);
        cr_expect_geq(got.shaped, SEEDS * 85 / 100, "%s: %zu", LEAKS[i].name, got.shaped);
        if (LEAKS[i].curve != late_leak)
            cr_expect_geq(got.at_rate, SEEDS * 85 / 100, "%s: %zu", LEAKS[i].name, got.at_rate);
    }
}

Test(shape, takes_nothing_bounded_for_a_leak)
{
    static const struct {
        const char *name;
        curve_function *curve;
        hpa_growth_shape shape;
    } BOUNDED[] = {{NAMED(level), HPA_SHAPE_LEVELLED},
                   {NAMED(cache), HPA_SHAPE_LEVELLED},
                   {NAMED(cache_of_random_keys), HPA_SHAPE_LEVELLED},
                   {NAMED(cache_under_batches), HPA_SHAPES},
                   {NAMED(step), HPA_SHAPE_STEP},
                   {NAMED(burst), HPA_SHAPE_BURST},
                   {NAMED(batches), HPA_SHAPE_BURST},
                   {NAMED(queue), HPA_SHAPES},
                   {NAMED(daily_cycle), HPA_SHAPE_BURST}};
    for (size_t i = 0; i < HPA_COUNT(BOUNDED); i++) {
        score got = score_of(BOUNDED[i].curve, BOUNDED[i].shape);
        cr_log_info("%s: %zu of %zu false alarms, %zu with that shape", BOUNDED[i].name, got.risers,
                    got.curves, got.shaped);
        cr_expect_leq(got.risers, SEEDS * 2 / 100, "%s: %zu", BOUNDED[i].name, got.risers);
        if (BOUNDED[i].shape != HPA_SHAPES)
            cr_expect_geq(got.shaped, SEEDS * 85 / 100, "%s: %zu", BOUNDED[i].name, got.shaped);
    }
}

Test(shape, rarely_takes_a_few_noisy_points_for_a_leak)
{
    for (size_t count = HPA_FEWEST_SHAPE_POINTS; count <= 16; count++) {
        size_t alarms = 0, found = 0;
        for (uint64_t seed = 1; seed <= SEEDS; seed++) {
            alarms += hpa_rises_steadily(fit_of(level, seed, count, 0.1).shape);
            found += hpa_rises_steadily(fit_of(leak, seed, count, 0.01).shape);
        }
        cr_log_info("%zu points: %zu found, %zu false alarms", count, found, alarms);
        cr_expect_leq(alarms, SEEDS * (count < 6 ? 2 : 1) / 100, "%zu points: %zu", count, alarms);
        cr_expect_geq(found, SEEDS * 97 / 100, "%zu points: %zu", count, found);
    }
}

Test(shape, a_vector_that_keeps_doubling_grows)
{
    for (size_t count = 34; count <= 56; count++) {
        hpa_data_point points[64];
        for (size_t i = 0; i < count; i++)
            points[i] = (hpa_data_point){(double)i, 1000 * exp2(ceil(log2((double)i + 1)))};
        cr_expect_eq(hpa_shape_of(points, count, 0).shape, HPA_SHAPE_GROWING, "%zu", count);
    }
}

/* Each sample stands for one period. A cache replaces `turnover` of its blocks between two dumps,
 * so its estimate wanders; a leak keeps its samples and gains new ones. */
static bool sampled_site_rises(uint64_t seed, double samples, double turnover, double gain)
{
    enum { DUMPS = 8, BLOCKS = 4000 };
    static const double PERIOD = 512 * 1024;
    draw from = {.random = seed << 32};
    bool is_sampled[BLOCKS] = {false};
    hpa_data_point points[DUMPS];
    double held = 0;
    for (size_t dump = 0; dump < DUMPS; dump++) {
        for (size_t block = 0; block < BLOCKS; block++) {
            held += dump && gain > 0 && random_share(&from.random) < gain / BLOCKS;
            if (dump && random_share(&from.random) >= turnover)
                continue;
            held -= is_sampled[block];
            is_sampled[block] = random_share(&from.random) < samples / BLOCKS;
            held += is_sampled[block];
        }
        points[dump] = (hpa_data_point){(double)dump, held * PERIOD};
    }
    return hpa_rises_steadily(hpa_shape_of(points, DUMPS, PERIOD).shape);
}

Test(shape, sampling_noise_is_not_growth)
{
    size_t alarms = 0, found = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        alarms += sampled_site_rises(seed, (double)(1 + seed % 50), 0.2, 0);
        found += sampled_site_rises(seed, 5, 0.2, 8);
    }
    cr_log_info("sampled: %zu found, %zu false alarms", found, alarms);
    cr_expect_eq(alarms, 0);
    cr_expect_geq(found, SEEDS * 90 / 100, "%zu", found);
}

Test(statistics, a_fitted_line_ignores_a_quarter_of_wild_points)
{
    hpa_data_point points[12];
    for (size_t i = 0; i < HPA_COUNT(points); i++)
        points[i] = (hpa_data_point){(double)i, i % 4 == 1 ? 1e9 : 5 + 3 * (double)i};
    hpa_fitted_line line = hpa_fit_line(points, HPA_COUNT(points));
    cr_assert(line.slope == 3 && line.intercept == 5 && line.scatter == 0);
}

Test(statistics, quantiles_lie_between_neighbours)
{
    cr_assert(hpa_median((double[]){9, 1, 5}, 3) == 5);
    cr_assert(hpa_median((double[]){9, 1, 5, 2}, 4) == 3.5);
    cr_assert(hpa_quantile((double[]){4, 4, 0, 8, 4}, 5, 1) == 8);
}
