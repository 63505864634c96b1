#include "analysis/concern.h"

#include <math.h>

/* A change is measured against at least these amounts, so that 16 bytes where there were none do
 * not count as the largest change possible. */
static const double LEAST_BYTES = 64 * 1024, LEAST_BLOCKS = 100;
static const double LEAST_RISE = 0.01;

uint32_t hpa_largest_rise(const hpa_diff *diff)
{
    HPA_EACH (id, diff->order) {
        hpa_change_kind kind = diff->functions.items[*id].kind;
        if (kind == HPA_GREW || kind == HPA_APPEARED)
            return *id;
    }
    return HPA_NONE;
}

double hpa_concern_of(const hpa_diff *diff)
{
    const hpa_measure *measure = diff->measures[HPA_NEWER];
    double old = (double)diff->totals[HPA_OLD], newer = (double)diff->totals[HPA_NEWER];
    double change =
        hpa_distance(diff->totals) > HPA_MAX(diff->precision, diff->noise) ? newer - old : 0;
    bool is_unfreed = measure->metric == HPA_END_BYTES || measure->metric == HPA_END_BLOCKS;
    uint32_t riser = is_unfreed ? hpa_largest_rise(diff) : HPA_NONE;
    /* A new leak needs fixing even if another one was fixed. */
    if (riser != HPA_NONE)
        change = fmax(change, (double)hpa_distance(diff->functions.items[riser].self));
    double least = measure->dimension == HPA_IN_BLOCKS ? LEAST_BLOCKS : LEAST_BYTES,
           share = change / fmax(fmax(old, newer), least);
    if (share >= LEAST_RISE || (riser != HPA_NONE && newer <= least))
        return 1 + share;
    return fabs(share) / 2;
}
