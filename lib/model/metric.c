#include "model/metric.h"

#define SURVIVING "allocated in the span and live at its end"

const hpa_metric_info hpa_metric_table[HPA_METRICS] = {
    [HPA_PEAK_BYTES] = {"peak-bytes", "Peak", "at the peak", HPA_IN_BYTES, true, HPA_PEAK_BLOCKS,
                        HPA_QUANTITY_LIVE, HPA_WHEN_PEAK},
    [HPA_PEAK_BLOCKS] = {"peak-blocks", "Blocks at peak", "at the peak", HPA_IN_BLOCKS, true,
                         HPA_NO_METRIC, HPA_QUANTITY_LIVE, HPA_WHEN_PEAK},
    [HPA_END_BYTES] = {"end-bytes", "Unfreed", "live at the end", HPA_IN_BYTES, true,
                       HPA_END_BLOCKS, HPA_QUANTITY_LIVE, HPA_WHEN_END},
    [HPA_END_BLOCKS] = {"end-blocks", "Unfreed blocks", "live at the end", HPA_IN_BLOCKS, true,
                        HPA_NO_METRIC, HPA_QUANTITY_LIVE, HPA_WHEN_END},
    [HPA_LAST_BYTES] = {"last-bytes", "Last", "in the last snapshot", HPA_IN_BYTES, true,
                        HPA_NO_METRIC, HPA_QUANTITY_LIVE, HPA_WHEN_END},
    [HPA_TOTAL_BYTES] = {"total-bytes", "Total", "over the whole run", HPA_IN_BYTES, true,
                         HPA_TOTAL_BLOCKS, HPA_QUANTITY_ALLOCATED, HPA_WHEN_THROUGHOUT},
    [HPA_TOTAL_BLOCKS] = {"total-blocks", "Total blocks", "over the whole run", HPA_IN_BLOCKS, true,
                          HPA_NO_METRIC, HPA_QUANTITY_ALLOCATED, HPA_WHEN_THROUGHOUT},
    [HPA_MAX_BYTES] = {"max-bytes", "Max", "at each stack's maximum", HPA_IN_BYTES, false,
                       HPA_MAX_BLOCKS, HPA_QUANTITY_LIVE, HPA_WHEN_OWN_MAXIMUM},
    [HPA_MAX_BLOCKS] = {"max-blocks", "Max blocks", "at each stack's maximum", HPA_IN_BLOCKS, false,
                        HPA_NO_METRIC, HPA_QUANTITY_LIVE, HPA_WHEN_OWN_MAXIMUM},
    [HPA_LIFETIME] = {"lifetime", "Lifetime", "summed over all blocks", HPA_IN_TIME, true,
                      HPA_TOTAL_BLOCKS, HPA_QUANTITY_OTHER, HPA_WHEN_THROUGHOUT},
    [HPA_READ_BYTES] = {"read-bytes", "Reads", "read", HPA_IN_BYTES, true, HPA_NO_METRIC,
                        HPA_QUANTITY_ACCESSED, HPA_WHEN_THROUGHOUT},
    [HPA_WRITE_BYTES] = {"write-bytes", "Writes", "written", HPA_IN_BYTES, true, HPA_NO_METRIC,
                         HPA_QUANTITY_ACCESSED, HPA_WHEN_THROUGHOUT},
    [HPA_TEMPORARY_BLOCKS] = {"temporary-blocks", "Temporary", "freed before the next allocation",
                              HPA_IN_BLOCKS, true, HPA_NO_METRIC, HPA_QUANTITY_ALLOCATED,
                              HPA_WHEN_THROUGHOUT},
    [HPA_FREED_BYTES] = {"freed-bytes", "Freed", "freed, by the stack that freed them",
                         HPA_IN_BYTES, true, HPA_FREED_BLOCKS, HPA_QUANTITY_FREED,
                         HPA_WHEN_THROUGHOUT},
    [HPA_FREED_BLOCKS] = {"freed-blocks", "Freed blocks", "freed, by the stack that freed them",
                          HPA_IN_BLOCKS, true, HPA_NO_METRIC, HPA_QUANTITY_FREED,
                          HPA_WHEN_THROUGHOUT},
    [HPA_SURVIVING_BYTES] = {"surviving-bytes", "Surviving", SURVIVING, HPA_IN_BYTES, true,
                             HPA_SURVIVING_BLOCKS, HPA_QUANTITY_LIVE, HPA_WHEN_END},
    [HPA_SURVIVING_BLOCKS] = {"surviving-blocks", "Surviving blocks", SURVIVING, HPA_IN_BLOCKS,
                              true, HPA_NO_METRIC, HPA_QUANTITY_LIVE, HPA_WHEN_END},
    [HPA_SPACETIME] = {"spacetime", "Spacetime", "over the whole run", HPA_IN_BYTE_TIME, true,
                       HPA_NO_METRIC, HPA_QUANTITY_LIVE, HPA_WHEN_THROUGHOUT},
};

hpa_metric hpa_find_metric(hpa_text name)
{
    for (hpa_metric metric = 0; metric < HPA_METRICS; metric++)
        if (hpa_equals(name, hpa_metric_table[metric].name))
            return metric;
    return HPA_NO_METRIC;
}

hpa_metric hpa_metric_named(hpa_pool *pool, hpa_text name)
{
    hpa_metric metric = hpa_find_metric(name);
    if (metric == HPA_NO_METRIC)
        hpa_fail(pool, HPA_UNSUPPORTED, "unknown metric '%.*s'; the metrics are %s",
                 HPA_QUOTE(name), hpa_metric_names(pool, ~0U));
    return metric;
}

const char *hpa_metric_names(hpa_pool *pool, uint32_t set)
{
    hpa_buffer names = {0};
    for (hpa_metric metric = 0; metric < HPA_METRICS; metric++)
        if (set & HPA_BIT(metric))
            hpa_append_item(pool, &names, ", ", hpa_metric_table[metric].name);
    return hpa_buffer_string(pool, &names);
}
