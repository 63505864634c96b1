#include "views/estimates.h"

#include <math.h>

static hpa_metric sampled_column(const hpa_profile *profile)
{
    HPA_EACH_COLUMN (metric, profile)
        if (hpa_is_estimate(profile, metric))
            return metric;
    return HPA_NO_METRIC;
}

bool hpa_is_sampled(const hpa_profile *profile)
{
    return sampled_column(profile) != HPA_NO_METRIC;
}

void hpa_mark_estimates(hpa_document *document, const hpa_profile *profile)
{
    if (!hpa_is_sampled(profile) || document->is_estimate)
        return;
    document->is_estimate = true;
    hpa_block *title = document->blocks.items;
    if (title)
        title->detail = hpa_format(document->pool, "%s; " HPA_ESTIMATED, title->detail);
    uint64_t period = profile->headers[sampled_column(profile)].precision.amount;
    hpa_add_field(document->fields, "estimated", hpa_flag_cell(true, NULL));
    hpa_add_field(document->fields, "sampling-period",
                  hpa_cell_if(period, hpa_integer_cell(document->pool, period)));
}

hpa_cell hpa_plus_minus_cell(hpa_pool *pool, uint64_t value, double margin)
{
    if (!value)
        return (hpa_cell){0};
    double percent = 100 * margin / (double)value;
    hpa_cell cell = hpa_integer_cell(pool, margin < 0x1p64 ? (uint64_t)round(margin) : UINT64_MAX);
    cell.text = hpa_format(pool, "±%.*f%%", percent < 9.95, percent);
    return hpa_toned(HPA_FAINT, cell);
}

void hpa_add_plus_minus_cell(hpa_table *table, const hpa_profile *profile, const char *key,
                             const char *title, uint64_t value, double margin)
{
    if (hpa_is_sampled(profile))
        hpa_add_cell(table, key, title, HPA_RIGHT, hpa_plus_minus_cell(table->pool, value, margin));
}
