#include "api/bins.h"

#include "api/entries.h"
#include "measure/usage.h"
#include "model/sizes.h"

hpa_bins_result *hpa_list_bins(hpa_pool *pool, const hpa_selection *selection,
                               hpa_bin_widths widths)
{
    hpa_bins_result *self = HPA_NEW(pool, hpa_bins_result, 1);
    self->pool = pool;
    hpa_bins bins = hpa_bins_of(pool, selection);
    self->is_by_mean = bins.is_by_mean;
    HPA_EACH (size, widths.further)
        HPA_PUSH(pool, bins.rows, (hpa_size_row){size->min, size->max, {0}, HPA_NONE});
    hpa_combine_sizes(pool, &bins.rows);
    HPA_EACH (bin, bins.rows)
        if (bin->max == HPA_OPEN_ENDED)
            widths.open_from = HPA_MIN(widths.open_from, bin->min);
    self->is_grouped = widths.most_exact && bins.rows.count > widths.most_exact;
    if (self->is_grouped)
        hpa_group_bins(pool, &bins, widths.open_from);
    else
        hpa_widen_bins(pool, &bins, widths.is_by_powers, widths.open_from);
    HPA_EACH (bin, bins.rows)
        HPA_PUSH(pool, self->entries,
                 (hpa_bin_entry){bin->min, bin->max, hpa_volume_of(bin->usage), bins.is_by_mean});
    hpa_release(bins.rows.items);
    return self;
}

static void *make_bins(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_require_sizes(pool, call->selection->profile, "bins");
    return hpa_list_bins(pool, call->selection, (hpa_bin_widths){.open_from = HPA_OPEN_ENDED});
}

HPA_DEFINE_RESULT(bins, hpa_bin_entry)
