#include "measure/tree_filter.h"

#include "base/ratio.h"
#include "model/timeline.h"
#include "model/units.h"
#include "readers/formats.h"

const char *const hpa_tree_filter_names[HPA_TREE_FILTERS] = {
    "any", "tiny", "short-lived", "zero-access", "low-access", "high-access"};

enum { TINY_BYTES = 16, HIGH_ACCESSES_PER_BYTE = 1000 };
static const double LOW_ACCESSES_PER_BYTE = 0.4;

bool hpa_passes_tree_filter(const hpa_profile *profile, hpa_tree_filter filter,
                            const uint64_t *sums)
{
    double reads = hpa_ratio(sums[HPA_READ_BYTES], sums[HPA_TOTAL_BYTES]),
           writes = hpa_ratio(sums[HPA_WRITE_BYTES], sums[HPA_TOTAL_BYTES]);
    bool is_unused = !sums[HPA_READ_BYTES] || !sums[HPA_WRITE_BYTES];
    switch (filter) {
    case HPA_ONLY_TINY:
        return hpa_ratio(sums[HPA_TOTAL_BYTES], sums[HPA_TOTAL_BLOCKS]) <= TINY_BYTES;
    case HPA_ONLY_SHORT_LIVED:
        return hpa_ratio(sums[HPA_LIFETIME], sums[HPA_TOTAL_BLOCKS])
               <= (double)profile->facts[HPA_FACT_SHORT_LIFETIME];
    case HPA_ONLY_ZERO_ACCESS:
        return is_unused;
    case HPA_ONLY_LOW_ACCESS:
        return !is_unused && (reads <= LOW_ACCESSES_PER_BYTE || writes <= LOW_ACCESSES_PER_BYTE);
    default:
        return reads >= HIGH_ACCESSES_PER_BYTE || writes >= HIGH_ACCESSES_PER_BYTE;
    }
}

hpa_metric hpa_tree_filter_metric(hpa_tree_filter filter)
{
    if (filter == HPA_ONLY_TINY || filter == HPA_ONLY_SHORT_LIVED)
        return HPA_TOTAL_BLOCKS;
    return filter == HPA_ONLY_HIGH_ACCESS ? HPA_READ_BYTES : HPA_TOTAL_BYTES;
}

static hpa_metric tested_metric(hpa_tree_filter filter)
{
    return filter == HPA_ONLY_TINY          ? HPA_TOTAL_BLOCKS
           : filter == HPA_ONLY_SHORT_LIVED ? HPA_LIFETIME
                                            : HPA_READ_BYTES;
}

bool hpa_tree_filter_applies(const hpa_profile *profile, hpa_tree_filter filter)
{
    /* A trace of too few ticks has lifetimes, but cannot tell a short one. */
    if (filter == HPA_ONLY_SHORT_LIVED && hpa_is_trace(profile)
        && !hpa_knows(profile, HPA_FACT_SHORT_LIFETIME))
        return false;
    return filter == HPA_ONLY_ANY
           || (hpa_has(profile, HPA_TOTAL_BYTES) && hpa_has(profile, HPA_TOTAL_BLOCKS)
               && hpa_has(profile, tested_metric(filter)));
}

void hpa_require_tree_filter(hpa_pool *pool, const hpa_profile *profile, hpa_tree_filter filter)
{
    if (!hpa_tree_filter_applies(profile, filter))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile cannot tell which blocks are %s; record with %s",
                 profile->properties[HPA_PROPERTY_PROFILER], hpa_tree_filter_names[filter],
                 hpa_profilers_recording(pool, tested_metric(filter)));
}

const char *hpa_tree_filter_test(hpa_pool *pool, const hpa_profile *profile, hpa_tree_filter filter)
{
    switch (filter) {
    case HPA_ONLY_TINY:
        return hpa_format(pool, "average %d B or less", TINY_BYTES);
    case HPA_ONLY_SHORT_LIVED:
        return hpa_format(
            pool, "live at most %s on average",
            hpa_time_text(pool, profile, (double)profile->facts[HPA_FACT_SHORT_LIFETIME]));
    case HPA_ONLY_ZERO_ACCESS:
        return "are never read or never written";
    case HPA_ONLY_LOW_ACCESS:
        return hpa_format(pool, "are read or written, but at most %s times for each byte",
                          hpa_decimal(pool, LOW_ACCESSES_PER_BYTE));
    default:
        return hpa_format(pool, "are read or written at least %s times for each byte",
                          hpa_grouped(pool, HIGH_ACCESSES_PER_BYTE));
    }
}
