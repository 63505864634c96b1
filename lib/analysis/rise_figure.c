#include "analysis/rise_figure.h"

#include "analysis/growth.h"
#include "analysis/uncertainty.h"

#include <math.h>

/* Sites are followed over the records of these memberships only, so that a rise under one caller
 * is not lost in what the site holds for others. */
static hpa_measure rise_of_members(hpa_pool *pool, const hpa_part *part,
                                   const hpa_selection *selection, uint32_t memberships)
{
    size_t count = selection->profile->records.count;
    hpa_selection members = *selection;
    members.is_filtered = !part->is_whole;
    members.row_of_record = HPA_NEW(pool, uint32_t, count);
    for (hpa_stack_id record = 0; record < count; record++)
        members.row_of_record[record] = memberships & HPA_BIT(part->memberships[record])
                                            ? selection->row_of_record[record]
                                            : HPA_NONE;
    hpa_heap_growth growth = hpa_heap_growth_of(pool, &members, 1);
    if (!hpa_has_enough_snapshots(&growth))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s", hpa_too_few_snapshots_text(pool, &growth));
    hpa_measure rise = hpa_measure_steady_rise(&growth);
    rise.selection = selection;
    return rise;
}

hpa_figure hpa_rise_figure(hpa_pool *pool, const hpa_part *part)
{
    const hpa_profile *profile = part->selection->profile;
    hpa_measure rise = rise_of_members(pool, part, part->selection,
                                       HPA_BIT(HPA_INSIDE) | HPA_BIT(HPA_PERHAPS_IGNORED));
    hpa_figure figure = hpa_plain_figure(rise, (double)rise.total);
    if (part->has_doubt) {
        hpa_measure sure = rise_of_members(pool, part, part->selection, HPA_BIT(HPA_INSIDE)),
                    more =
                        rise_of_members(pool, part, part->unfocused, HPA_BIT(HPA_PERHAPS_MATCHED));
        figure.sure.lower = fmin(figure.value, (double)sure.total);
        figure.possible.upper = fmax(figure.value, (double)sure.total) + (double)more.total;
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            if (part->memberships[record] != HPA_OUTSIDE && part->memberships[record] != HPA_INSIDE)
                figure.gaps |= HPA_BIT(part->gaps[record]);
    }
    figure.variance = hpa_total_variance(&rise);
    figure.gaps |= figure.variance > 0 ? HPA_BIT(HPA_GAP_SAMPLED) : 0;
    figure.basis = "The steady rise is that of the sites that `growth` calls growing or sawtooth.";
    hpa_allow_for_losses(&figure, profile, HPA_NO_METRIC);
    return figure;
}
