#include "report/baseline.h"

#include "views/change.h"

#include <math.h>

hpa_change hpa_change_between(const hpa_diff *diff, const uint64_t values[HPA_SIDES])
{
    return (hpa_change){(double)values[HPA_OLD] * diff->scale,
                        (double)values[HPA_NEWER] * diff->scale};
}

const hpa_changed_function *hpa_changed_symbol(const hpa_breakdown *breakdown, hpa_symbol_id symbol)
{
    if (!breakdown->diff)
        return NULL;
    uint32_t function = breakdown->diff->function_of_symbol[HPA_NEWER][symbol];
    return breakdown->is_shared[function] ? NULL : &breakdown->diff->functions.items[function];
}

/* Sums of scaled values differ in their last bits with the order of adding. */
static bool is_rounding(const hpa_diff *diff, hpa_change change)
{
    return diff->scale != 1 && fabs(change.newer - change.old) < 1e-9 * change.newer;
}

bool hpa_is_real_change(const hpa_diff *diff, hpa_change change)
{
    return fabs(change.newer - change.old)
               > hpa_insignificant_change(diff, change.old, change.newer)
           && !is_rounding(diff, change);
}

hpa_cell hpa_toned_change_cell(const hpa_measure *unit, hpa_change change, bool is_real)
{
    return hpa_toned(!is_real                    ? HPA_FAINT
                     : change.newer > change.old ? HPA_BAD
                                                 : HPA_GOOD,
                     hpa_real_cell(unit->selection->pool, change.newer - change.old,
                                   hpa_change_text(unit, change.old, change.newer)));
}

hpa_cell hpa_difference_cell(const hpa_diff *diff, hpa_change change)
{
    if (isnan(change.old))
        return (hpa_cell){0};
    if (is_rounding(diff, change))
        change.old = change.newer;
    hpa_cell cell =
        hpa_toned_change_cell(diff->measures[HPA_NEWER], change, hpa_is_real_change(diff, change));
    /* Spacetime's unit is too long to repeat in every cell. */
    if (diff->measures[HPA_NEWER]->dimension == HPA_IN_BYTE_TIME && change.old != change.newer)
        cell.text = hpa_format(diff->measures[HPA_NEWER]->selection->pool, "%c%s", *cell.text,
                               hpa_rounded(diff->measures[HPA_NEWER]->selection->pool,
                                           fabs(change.newer - change.old)));
    return cell;
}

hpa_cell hpa_notable_difference(const hpa_diff *diff, hpa_change change)
{
    bool is_notable = diff && change.old != change.newer && !is_rounding(diff, change);
    return is_notable ? hpa_difference_cell(diff, change) : (hpa_cell){0};
}
