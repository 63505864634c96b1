#include "browse/filters.h"

#include "base/pattern.h"
#include "transform/frame_pattern.h"

/* ---- Functions and libraries ---- */

static const hpa_symbol *chosen_symbol(hpa_pool *pool, const step *shown, hpa_symbol_id function)
{
    if (function == HPA_SYMBOL_ROOT)
        hpa_fail(pool, HPA_UNSUPPORTED, "Move the cursor to a function first.");
    return &shown->input.selection->symbols.items[function];
}

/* Several patterns to focus on would widen the selection, so a new one replaces the others. */
static step_change filter(hpa_pool *pool, const step *shown, const char *option,
                          const char *pattern)
{
    HPA_EACH (given, shown->given)
        if (hpa_same(given->name, option) && hpa_same(given->value, pattern))
            hpa_fail(pool, HPA_UNSUPPORTED, "That is part of the selection already.");
    return (step_change){hpa_same(option, "focus") ? option : NULL, {option, pattern}, shown->file};
}

step_change filter_on_function(hpa_pool *pool, const step *shown, const char *option,
                               hpa_symbol_id function)
{
    const hpa_symbol *symbol = chosen_symbol(pool, shown, function);
    const hpa_select_options *options = &shown->input.selection->options;
    if (hpa_replaces_stacks(options->by)
        || (symbol->kind != HPA_SYMBOL_CODE && !hpa_matches_any("focus|ignore", option)))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s is not a function.", symbol->shown);
    /* A name with arguments or a place is taken as it is shown, which tells it from a namesake. */
    bool is_plain = symbol->kind == HPA_SYMBOL_CODE && options->by == HPA_BY_FUNCTION
                    && !symbol->is_unnamed && !hpa_same(option, "alloc-fn")
                    && hpa_same(symbol->shown, options->full_names ? symbol->name : symbol->bare);
    return filter(pool, shown, option,
                  is_plain ? hpa_format(pool, "^%s$", hpa_escaped_pattern(pool, symbol->shown))
                           : symbol->shown);
}

step_change filter_on_library(hpa_pool *pool, const step *shown, const char *option,
                              hpa_symbol_id function)
{
    const hpa_symbol *symbol = chosen_symbol(pool, shown, function);
    const char *library = hpa_base_name(symbol->module);
    if (!library)
        hpa_fail(pool, HPA_UNSUPPORTED, "The profile records no library for %s.", symbol->bare);
    if (!hpa_pattern_names_library(pool, shown->input.profile, library))
        hpa_fail(pool, HPA_UNSUPPORTED, "This function is in %s, which is not a shared library.",
                 library);
    return filter(pool, shown, option, library);
}

const char *name_in_pattern(hpa_pool *pool, const char *pattern)
{
    hpa_text inner = hpa_text_of(pattern);
    if (!hpa_take(&inner, "^") || !hpa_ends(inner, "$"))
        return pattern;
    inner.length--;
    hpa_buffer name = {0};
    for (size_t i = 0; i < inner.length; i++) {
        i += inner.data[i] == '\\';
        HPA_PUSH(pool, name, inner.data[i]);
    }
    const char *text = hpa_buffer_string(pool, &name);
    return hpa_equals(inner, hpa_escaped_pattern(pool, text)) ? text : pattern;
}

/* ---- Metrics ---- */

static bool can_show(const hpa_profile *profile, hpa_metric metric)
{
    return metric != HPA_NO_METRIC && hpa_has(profile, metric)
           && hpa_metric_of(profile, metric)->adds_up;
}

/* The count that goes with a metric in bytes, or HPA_NO_METRIC. */
static hpa_metric count_of(const hpa_profile *profile, hpa_metric metric)
{
    const hpa_metric_info *info = hpa_metric_of(profile, metric);
    return info->dimension == HPA_IN_BYTES && can_show(profile, info->blocks) ? info->blocks
                                                                              : HPA_NO_METRIC;
}

/* The metrics in the order of the key, without the counts that go with one of them. */
typedef struct {
    hpa_ids metrics;
    size_t present; /* the index of the one that is shown; SIZE_MAX at a moment */
    bool is_counting;
} metric_ring;

static metric_ring ring_of(hpa_pool *pool, step *shown)
{
    static const hpa_metric FIRST[] = {HPA_PEAK_BYTES, HPA_TOTAL_BYTES, HPA_END_BYTES};
    const hpa_profile *profile = shown->input.profile;
    hpa_metric present = measure_of(shown)->metric;
    metric_ring ring = {.present = SIZE_MAX};
    uint32_t seen = 0;
    for (size_t i = 0; i < HPA_COUNT(FIRST) + HPA_COLUMNS; i++) {
        hpa_metric metric = i < HPA_COUNT(FIRST) ? FIRST[i] : (hpa_metric)(i - HPA_COUNT(FIRST));
        if ((seen & HPA_BIT(metric)) || !can_show(profile, metric))
            continue;
        hpa_metric count = count_of(profile, metric);
        seen |= HPA_BIT(metric) | HPA_BIT(count);
        if (ring.present == SIZE_MAX && present != HPA_NO_METRIC
            && (present == metric || present == count)) {
            ring.present = ring.metrics.count;
            ring.is_counting = present == count;
        }
        HPA_PUSH(pool, ring.metrics, metric);
    }
    return ring;
}

static const char *name_in_ring(const step *shown, const metric_ring *ring, size_t index)
{
    const hpa_profile *profile = shown->input.profile;
    hpa_metric metric = ring->metrics.items[index], count = count_of(profile, metric);
    return hpa_metric_of(profile, ring->is_counting && count != HPA_NO_METRIC ? count : metric)
        ->name;
}

static step_change to_metric(const step *shown, const char *name)
{
    return (step_change){MEASURE_OPTIONS, {"metric", name}, shown->file};
}

step_change other_metric(hpa_pool *pool, step *shown, bool goes_back)
{
    metric_ring ring = ring_of(pool, shown);
    size_t count = ring.metrics.count;
    if (count <= (ring.present != SIZE_MAX))
        hpa_fail(pool, HPA_UNSUPPORTED, "This profile has no other metric.");
    size_t next = ring.present == SIZE_MAX ? 0 : ring.present + (goes_back ? count - 1 : 1);
    return to_metric(shown, name_in_ring(shown, &ring, next % count));
}

step_change other_unit(hpa_pool *pool, step *shown)
{
    metric_ring ring = ring_of(pool, shown);
    if (ring.present == SIZE_MAX)
        hpa_fail(pool, HPA_UNSUPPORTED, "A moment has only bytes. Press m for a metric.");
    if (count_of(shown->input.profile, ring.metrics.items[ring.present]) == HPA_NO_METRIC)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "This profile does not have %s both in bytes and in blocks.",
                 measure_of(shown)->name);
    ring.is_counting = !ring.is_counting;
    return to_metric(shown, name_in_ring(shown, &ring, ring.present));
}

const char *metric_note(hpa_pool *pool, step *shown)
{
    metric_ring ring = ring_of(pool, shown);
    size_t count = ring.metrics.count;
    hpa_buffer note = {0};
    hpa_append_format(pool, &note, "The metric is %s", measure_of(shown)->name);
    for (size_t i = 1; i < count && i <= 2; i++)
        hpa_append_format(pool, &note, i == 1 ? "; m switches to %s" : ", then %s",
                          name_in_ring(shown, &ring, (ring.present + i) % count));
    return hpa_format(pool, "%s.", hpa_buffer_string(pool, &note));
}
