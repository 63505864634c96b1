#include "model/column.h"

#include "base/unicode.h"
#include "model/labels.h"

hpa_metric hpa_find_column(const hpa_profile *profile, hpa_text name)
{
    HPA_EACH_COLUMN (metric, profile)
        if (hpa_equals(name, hpa_metric_of(profile, metric)->name))
            return metric;
    return hpa_find_metric(name);
}

hpa_metric hpa_column_named(hpa_pool *pool, const hpa_profile *profile, hpa_text name)
{
    hpa_metric metric = hpa_find_column(profile, name);
    if (metric == HPA_NO_METRIC)
        hpa_fail(pool, HPA_UNSUPPORTED, "unknown metric '%.*s'; the metrics are %s",
                 HPA_QUOTE(name),
                 hpa_column_names(pool, profile, (HPA_BIT(HPA_METRICS) - 1) | profile->metrics));
    return metric;
}

const char *hpa_column_names(hpa_pool *pool, const hpa_profile *profile, uint32_t set)
{
    hpa_buffer names = {0};
    for (hpa_metric metric = 0; metric < HPA_COLUMNS; metric++)
        if (set & HPA_BIT(metric))
            hpa_append_item(pool, &names, ", ", hpa_metric_of(profile, metric)->name);
    return hpa_buffer_string(pool, &names);
}

void hpa_word_column(hpa_profile *profile, hpa_metric metric, const char *title, const char *phrase)
{
    hpa_metric_info *info = &profile->headers[metric].info;
    bool is_known = metric < HPA_METRICS;
    if (!title || !*title)
        title = is_known ? hpa_metric_table[metric].title : info->name;
    if (!phrase || !*phrase)
        phrase = is_known ? hpa_metric_table[metric].phrase
                          : hpa_format(profile->pool, "of %s", info->name);
    info->title = hpa_profile_string(profile, hpa_text_of(title));
    info->phrase = hpa_profile_string(profile, hpa_text_of(phrase));
}

hpa_metric hpa_add_column(hpa_profile *profile, hpa_metric_info info)
{
    /* The name comes from a file, and becomes a key and a heading. */
    info.name = hpa_printable(profile->pool, info.name ? info.name : "");
    hpa_metric metric = hpa_find_column(profile, hpa_text_of(info.name));
    if (metric != HPA_NO_METRIC)
        return metric < HPA_METRICS ? HPA_NO_METRIC : metric;
    metric = HPA_METRICS;
    while (metric < HPA_COLUMNS && hpa_has(profile, metric))
        metric++;
    info.name = hpa_profile_string(profile, hpa_text_of(info.name));
    if (metric == HPA_COLUMNS || !info.name)
        return HPA_NO_METRIC;
    if (info.blocks >= HPA_COLUMNS || !hpa_has(profile, info.blocks)
        || hpa_metric_of(profile, info.blocks)->dimension != HPA_IN_BLOCKS)
        info.blocks = HPA_NO_METRIC;
    profile->headers[metric] = (hpa_column_header){.info = info};
    hpa_word_column(profile, metric, info.title, info.phrase);
    hpa_enable_metrics(profile, HPA_BIT(metric));
    return metric;
}

hpa_metric hpa_adopt_column(hpa_profile *profile, const hpa_profile *source, hpa_metric metric)
{
    hpa_column_header header = source->headers[metric];
    if (metric >= HPA_METRICS) {
        if (header.info.blocks != HPA_NO_METRIC)
            header.info.blocks = hpa_find_column(
                profile, hpa_text_of(hpa_metric_of(source, header.info.blocks)->name));
        metric = hpa_add_column(profile, header.info);
        if (metric == HPA_NO_METRIC)
            return metric;
    }
    hpa_enable_metrics(profile, HPA_BIT(metric));
    hpa_column_header *own = &profile->headers[metric];
    hpa_word_column(profile, metric, header.info.title, header.info.phrase);
    own->precision = header.precision;
    own->labels = hpa_adopted_labels(profile, source, header.labels);
    return metric;
}

void hpa_set_sampled(hpa_profile *profile, uint64_t period)
{
    HPA_EACH_COLUMN (metric, profile)
        profile->headers[metric].precision = (hpa_precision){HPA_SAMPLED, period};
}
