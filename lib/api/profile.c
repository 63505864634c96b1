/* The public calls that look into a profile. */
#include "model/column.h"
#include "model/events.h"
#include "model/mapping.h"

const char *hpa_version(void)
{
    return HPA_VERSION;
}

void hpa_profile_free(hpa_profile *profile)
{
    if (profile)
        hpa_pool_free(profile->pool);
}

const char *hpa_profile_property(const hpa_profile *profile, const char *name)
{
    static const hpa_property PUBLIC[] = {HPA_PROPERTY_FORMAT, HPA_PROPERTY_COMMAND,
                                          HPA_PROPERTY_UNIT, HPA_PROPERTY_TIME_UNIT};
    for (size_t i = 0; i < HPA_COUNT(PUBLIC); i++)
        if (hpa_same(hpa_property_names[PUBLIC[i]], name))
            return profile->properties[PUBLIC[i]];
    return NULL;
}

const char *hpa_profile_warning(const hpa_profile *profile, size_t index)
{
    return index < profile->warnings.count ? profile->warnings.items[index].message : NULL;
}

const char *hpa_profile_warning_code(const hpa_profile *profile, size_t index)
{
    return index < profile->warnings.count ? profile->warnings.items[index].code : NULL;
}

const char *hpa_profile_metric_property(const hpa_profile *profile, size_t index,
                                        const char *property)
{
    static const char *const COUNTS[] = {
        [HPA_IN_BYTES] = "bytes", [HPA_IN_BLOCKS] = "blocks", [HPA_IN_TIME] = "time"};
    static const char *const PRECISIONS[] = {
        [HPA_EXACT] = "exact", [HPA_ABOVE_THRESHOLD] = "threshold", [HPA_SAMPLED] = "sampled"};
    HPA_EACH_COLUMN (metric, profile) {
        const hpa_metric_info *info = hpa_metric_of(profile, metric);
        if (index--)
            continue;
        if (hpa_same(property, "counts"))
            return COUNTS[info->dimension];
        if (hpa_same(property, "precision"))
            return PRECISIONS[profile->headers[metric].precision.kind];
        return hpa_same(property, "name") ? info->name : NULL;
    }
    return NULL;
}

static bool find_stored_metric(const hpa_profile *profile, const char *name, hpa_metric *metric)
{
    *metric = hpa_find_column(profile, hpa_text_of(name));
    return *metric != HPA_SPACETIME && hpa_has(profile, *metric);
}

bool hpa_profile_metric(const hpa_profile *profile, const char *name, uint64_t *value)
{
    hpa_metric metric;
    if (!find_stored_metric(profile, name, &metric) || !hpa_metric_of(profile, metric)->adds_up)
        return false;
    *value = profile->totals[metric];
    return true;
}

size_t hpa_profile_stack_count(const hpa_profile *profile)
{
    return profile->records.count;
}

static const hpa_frame *frame_at(const hpa_profile *profile, hpa_stack_id stack, size_t level)
{
    if (stack >= profile->records.count || level >= profile->records.items[stack].depth)
        return NULL;
    return &profile->frames.items[profile->records.items[stack].frames[level]];
}

bool hpa_stack_frame(const hpa_profile *profile, hpa_stack_id stack, size_t level,
                     hpa_location *location)
{
    const hpa_frame *frame = frame_at(profile, stack, level);
    if (!frame)
        return false;
    const char *function = frame->kind == HPA_FRAME_THRESHOLD ? frame->label : frame->function;
    *location = (hpa_location){function, frame->file, frame->module, frame->line, frame->address};
    return true;
}

bool hpa_stack_module_offset(const hpa_profile *profile, hpa_stack_id stack, size_t level,
                             uint64_t *offset)
{
    const hpa_frame *frame = frame_at(profile, stack, level);
    if (!frame || !hpa_has_module_offset(frame))
        return false;
    *offset = frame->offset;
    return true;
}

bool hpa_stack_metric(const hpa_profile *profile, hpa_stack_id stack, const char *name,
                      uint64_t *value)
{
    hpa_metric metric;
    if (stack >= profile->records.count || !find_stored_metric(profile, name, &metric))
        return false;
    *value = hpa_record_value(profile, stack, metric);
    return true;
}

bool hpa_profile_snapshot(const hpa_profile *profile, size_t index, hpa_sample *sample)
{
    if (index >= profile->snapshots.count)
        return false;
    const hpa_snapshot *snapshot = &profile->snapshots.items[index];
    bool has_overhead = hpa_knows(profile, HPA_FACT_HAS_OVERHEAD);
    *sample = (hpa_sample){hpa_time_in_units(profile, (double)snapshot->time),
                           snapshot->heap,
                           snapshot->extra,
                           snapshot->stacks,
                           has_overhead,
                           has_overhead,
                           snapshot->detailed};
    return true;
}

bool hpa_snapshot_walk(const hpa_profile *profile, size_t index, hpa_event_callback *callback,
                       void *context)
{
    return index < profile->snapshots.count && profile->snapshots.items[index].detailed
           && hpa_tell_snapshot(profile, &profile->snapshots.items[index],
                                (hpa_listener){callback, context});
}
