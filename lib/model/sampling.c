#include "model/sampling.h"

#include "model/sizes.h"

#include <math.h>

/* This is the default of both jemalloc and Go. */
enum { USUAL_PERIOD = 512 << 10 };

uint64_t hpa_sampling_period(const hpa_profile *profile, hpa_metric metric)
{
    if (!hpa_is_estimate(profile, metric))
        return 0;
    uint64_t period = profile->headers[metric].precision.amount;
    if (period)
        return period;
    period = profile->format_traits.usual_sampling_period;
    return period ? period : USUAL_PERIOD;
}

double hpa_sample_weight(double size, double period)
{
    return size > 0 && period > 0 ? -1 / expm1(-size / period) : 1;
}

/* The variance that one byte, or one block, of an estimate adds. Each of n blocks counts as 1 / p
 * with the chance p, so their count has the variance n * (1 / p - 1). */
static double unit_variance(double size, double period, bool in_blocks)
{
    size = fmax(size, 1);
    return (in_blocks ? 1 : size) / expm1(size / period);
}

static uint64_t part_of(hpa_usage usage, hpa_metric metric)
{
    return metric == HPA_TOTAL_BYTES    ? usage.total_bytes
           : metric == HPA_TOTAL_BLOCKS ? usage.total_blocks
           : metric == HPA_END_BYTES    ? usage.end_bytes
           : metric == HPA_END_BLOCKS   ? usage.end_blocks
                                        : 0;
}

/* 0 if the profile does not count both the bytes and the blocks. */
static double mean_size(const hpa_profile *profile, hpa_stack_id record, hpa_metric metric)
{
    HPA_EACH_COLUMN (bytes, profile) {
        hpa_metric blocks = hpa_metric_of(profile, bytes)->blocks;
        if ((bytes == metric || blocks == metric) && hpa_has(profile, blocks)
            && profile->columns[blocks][record])
            return (double)profile->columns[bytes][record]
                   / (double)profile->columns[blocks][record];
    }
    return 0;
}

double hpa_sampling_variance(const hpa_profile *profile, hpa_stack_id record, hpa_metric metric,
                             uint64_t value)
{
    double period = (double)hpa_sampling_period(profile, metric);
    if (period == 0 || !value)
        return 0;
    bool in_blocks = hpa_metric_of(profile, metric)->dimension == HPA_IN_BLOCKS;
    if (record == HPA_NONE)
        return (double)value * unit_variance(0, period, in_blocks);

    double variance = 0, sized = 0;
    hpa_size_rows sizes = hpa_record_sizes(profile, record);
    HPA_EACH (row, sizes) {
        double part = (double)part_of(row->usage, metric);
        variance += part * unit_variance((double)row->min, period, in_blocks);
        sized += part;
    }
    return (double)value
           * (sized > 0 ? variance / sized
                        : unit_variance(mean_size(profile, record, metric), period, in_blocks));
}

double hpa_margin(double variance)
{
    return 1.96 * sqrt(variance);
}
