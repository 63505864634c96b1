#include "report/baseline.h"

#include "views/change.h"

#include <math.h>

hpa_change hpa_own_change(const hpa_diff_entry *entry)
{
    double scale = entry->measured->scale;
    return (hpa_change){(double)entry->old_self * scale, (double)entry->new_self * scale};
}

hpa_change hpa_total_change(const hpa_diff_entry *entry)
{
    double scale = entry->measured->scale;
    return (hpa_change){(double)entry->old_total * scale, (double)entry->new_total * scale};
}

hpa_change hpa_whole_change(const hpa_diff_result *diff)
{
    return hpa_total_change(hpa_diff_at(diff, 0));
}

const hpa_diff_entry *hpa_changed_symbol(const hpa_breakdown *breakdown, hpa_symbol_id symbol)
{
    if (!breakdown->diff)
        return NULL;
    const hpa_diff_entry *entry = hpa_entry_of_symbol(breakdown->diff, HPA_NEWER, symbol);
    return breakdown->is_shared[entry->id] ? NULL : entry;
}

/* Sums of scaled values differ in their last bits with the order of adding. */
static bool is_rounding(const hpa_diff_result *diff, hpa_change change)
{
    return diff->unit.scale != 1 && fabs(change.newer - change.old) < 1e-9 * change.newer;
}

bool hpa_is_real_change(const hpa_diff_result *diff, hpa_change change)
{
    return !hpa_is_wall_clock(&diff->unit)
           && fabs(change.newer - change.old)
                  > hpa_insignificant_change(diff, change.old, change.newer)
           && !is_rounding(diff, change);
}

hpa_cell hpa_difference_cell(const hpa_diff_result *diff, hpa_change change)
{
    if (isnan(change.old))
        return (hpa_cell){0};
    if (is_rounding(diff, change))
        change.old = change.newer;
    hpa_cell cell = hpa_toned_change_cell(diff->measures[HPA_NEWER], change.old, change.newer,
                                          hpa_is_real_change(diff, change));
    /* Spacetime's unit is too long to repeat in every cell. */
    if (diff->measures[HPA_NEWER]->dimension == HPA_IN_BYTE_TIME && change.old != change.newer)
        cell.text = hpa_format(diff->measures[HPA_NEWER]->selection->pool, "%c%s", *cell.text,
                               hpa_rounded(diff->measures[HPA_NEWER]->selection->pool,
                                           fabs(change.newer - change.old)));
    return cell;
}

hpa_cell hpa_notable_difference(const hpa_diff_result *diff, hpa_change change)
{
    bool is_notable = diff && change.old != change.newer && !is_rounding(diff, change);
    return is_notable ? hpa_difference_cell(diff, change) : (hpa_cell){0};
}
