#include "measure/sides.h"

#include "model/column.h"
#include "model/in_use.h"
#include "model/units.h"

const char *hpa_why_not_comparable(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                                   hpa_metric metric)
{
    const hpa_metric_info *info = hpa_metric_of(newer, metric);
    if (!hpa_same(old->properties[HPA_PROPERTY_UNIT], newer->properties[HPA_PROPERTY_UNIT]))
        return hpa_format(pool, "the old profile counts %s and the new one %s",
                          old->properties[HPA_PROPERTY_UNIT], newer->properties[HPA_PROPERTY_UNIT]);
    if (!hpa_has(old, metric) || !hpa_has(newer, metric))
        return hpa_format(pool, "the %s profile (%s) does not record that",
                          hpa_has(old, metric) ? "new" : "old",
                          (hpa_has(old, metric) ? newer : old)->properties[HPA_PROPERTY_PROFILER]);
    if (!hpa_same(hpa_metric_of(old, metric)->name, info->name))
        return "the two profiles have different columns";
    if (!info->adds_up)
        return "each stack reaches its maximum at a different time";
    if (metric == HPA_LAST_BYTES)
        return "Massif does not take its last snapshot at the exit";
    if ((info->dimension == HPA_IN_TIME || info->dimension == HPA_IN_BYTE_TIME)
        && !hpa_same(hpa_common_time_unit(old), hpa_common_time_unit(newer)))
        return hpa_format(pool, "the old profile's clock counts %s and the new one's %s",
                          hpa_time_unit_name(old), hpa_time_unit_name(newer));
    return NULL;
}

hpa_metric hpa_shared_metric(hpa_pool *pool, const hpa_profile *old, const hpa_profile *newer,
                             const char *choice)
{
    uint32_t shared = old->metrics & newer->metrics;
    if (!choice && !shared)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the profiles share no metric: the old one has %s, and the new one %s",
                 hpa_column_names(pool, old, old->metrics),
                 hpa_column_names(pool, newer, newer->metrics));
    hpa_metric metric = choice ? hpa_column_named(pool, newer, hpa_text_of(choice))
                               : hpa_default_metric(hpa_is_dump(old) ? old : newer, shared);
    const char *reason = hpa_why_not_comparable(pool, old, newer, metric);
    if (reason)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot compare %s: %s", hpa_metric_of(newer, metric)->name,
                 reason);
    return metric;
}
