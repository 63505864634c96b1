#include "readers/pprof/sample_types.h"

#include "model/sampling.h"

const char *const hpa_pprof_type_names[HPA_METRICS] = {
    [HPA_PEAK_BYTES] = "peak_space",
    [HPA_PEAK_BLOCKS] = "peak_objects",
    [HPA_END_BYTES] = "inuse_space",
    [HPA_END_BLOCKS] = "inuse_objects",
    [HPA_LAST_BYTES] = "last_space",
    [HPA_TOTAL_BYTES] = "alloc_space",
    [HPA_TOTAL_BLOCKS] = "alloc_objects",
    [HPA_LIFETIME] = "lifetime",
    [HPA_READ_BYTES] = "read_space",
    [HPA_WRITE_BYTES] = "write_space",
    [HPA_TEMPORARY_BLOCKS] = "temporary_objects",
    [HPA_FREED_BYTES] = "freed_space",
    [HPA_FREED_BLOCKS] = "freed_objects",
    [HPA_SPACETIME] = "spacetime",
};

/* Our writer's names for the totals of DHAT's modes that do not count a heap. */
static const struct {
    const char *bytes, *blocks, *unit, *blocks_word;
} OTHER_UNITS[] = {
    {"copied_space", "copies", HPA_UNIT_COPIED, NULL},
    {"weight", "events", "units", "events"},
};

typedef struct {
    hpa_reader *reader;
    const hpa_pprof_tables *tables;
} type_reader;

static hpa_text text_at(const type_reader *self, uint64_t index)
{
    return hpa_pprof_text(self->reader, self->tables, index);
}

static bool has_type(const type_reader *self, const char *name)
{
    HPA_EACH (type, self->tables->types)
        if (hpa_equals(text_at(self, type->type), name))
            return true;
    return false;
}

/* tcmalloc calls the columns of all its profiles "objects" and "space". Its default type, and the
 * columns that only a live heap has, tell them apart. Other producers name no default. */
static hpa_metric meaning_of_space(const type_reader *self)
{
    hpa_text preferred = text_at(self, self->tables->default_sample_type);
    if (hpa_equals(preferred, "objects") || hpa_equals(preferred, "space"))
        hpa_set_property(self->reader->profile, HPA_PROPERTY_PROFILER, HPA_TCMALLOC);
    if (hpa_equals(preferred, "objects"))
        return HPA_TOTAL_BYTES;
    return hpa_equals(preferred, "space") && !has_type(self, "resident_space") ? HPA_PEAK_BYTES
                                                                               : HPA_END_BYTES;
}

static void set_time_unit(hpa_profile *profile, hpa_text plural)
{
    static const char *const UNITS[][2] = {
        {"instructions", "i"},  {"bytes", "B"},         {"seconds", "s"},
        {"milliseconds", "ms"}, {"microseconds", "µs"},
    };
    hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, plural.data);
    for (size_t i = 0; i < HPA_COUNT(UNITS); i++)
        if (hpa_equals(plural, UNITS[i][0]))
            hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, UNITS[i][1]);
}

static hpa_metric known_metric(const type_reader *self, hpa_pprof_type type, hpa_metric space)
{
    hpa_profile *profile = self->reader->profile;
    hpa_text name = text_at(self, type.type);
    if (hpa_equals(name, "space") || hpa_equals(name, "objects"))
        return hpa_equals(name, "space") ? space : hpa_metric_table[space].blocks;
    for (size_t i = 0; i < HPA_COUNT(OTHER_UNITS); i++) {
        if (hpa_equals(name, OTHER_UNITS[i].blocks))
            return HPA_TOTAL_BLOCKS;
        if (!hpa_equals(name, OTHER_UNITS[i].bytes))
            continue;
        hpa_set_property(profile, HPA_PROPERTY_UNIT, OTHER_UNITS[i].unit);
        hpa_set_property(profile, HPA_PROPERTY_BLOCKS, OTHER_UNITS[i].blocks_word);
        return HPA_TOTAL_BYTES;
    }
    const char *unit = hpa_take(&name, "mapped_")     ? HPA_UNIT_MAPPED
                       : hpa_take(&name, "weighted_") ? "units"
                                                      : NULL;
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        if (!hpa_pprof_type_names[metric] || !hpa_equals(name, hpa_pprof_type_names[metric]))
            continue;
        if (unit)
            hpa_set_property(profile, HPA_PROPERTY_UNIT, unit);
        if (metric == HPA_LIFETIME)
            set_time_unit(profile, text_at(self, type.unit));
        return metric;
    }
    return HPA_NO_METRIC;
}

/* Each agent has names of its own, such as "alloc-size", "alloc_in_new_tlab_bytes", "malloc" or
 * "heap-live-size". Their "samples" may count samples and not blocks, so those are left out. */
static hpa_metric inferred_metric(const type_reader *self, hpa_pprof_type type)
{
    const char *name = text_at(self, type.type).data;
    /* tcmalloc's profile of lifetimes has "allocated_space", and our writer calls one snapshot
     * "live_space". Neither says what a run allocated or what it held at its end. */
    if (hpa_same(name, "live_space") || has_type(self, "deallocated_space"))
        return HPA_NO_METRIC;
    hpa_metric bytes =
        hpa_matches_any("*inuse*|*in_use*|*in-use*|live*|*_live*|*-live*|retained*|heap_space|heap-"
                        "space|heap_size|heap-size",
                        name)
            ? HPA_END_BYTES
        : hpa_matches_any("alloc*|malloc*|heap_alloc*|heap-alloc*|memory_alloc*", name)
            ? HPA_TOTAL_BYTES
            : HPA_NO_METRIC;
    if (bytes == HPA_NO_METRIC || hpa_equals(text_at(self, type.unit), "bytes"))
        return bytes;
    return hpa_matches_any("*objects|allocations|malloc", name) ? hpa_metric_table[bytes].blocks
                                                                : HPA_NO_METRIC;
}

/* A name that we know goes before one that is inferred, and the first of those before the rest.
 * Java's allocations inside and outside a thread's buffer are two parts of one metric. */
static bool infer_metrics(const type_reader *self, hpa_metric *metrics, uint32_t known)
{
    uint32_t inferred = 0, in_parts = 0;
    for (size_t i = 0; i < self->tables->types.count; i++) {
        hpa_pprof_type type = self->tables->types.items[i];
        hpa_metric metric =
            metrics[i] == HPA_NO_METRIC ? inferred_metric(self, type) : HPA_NO_METRIC;
        bool is_part = hpa_find(text_at(self, type.type), "_tlab_");
        if (metric == HPA_NO_METRIC
            || ((known | (inferred & ~(is_part ? in_parts : 0))) & HPA_BIT(metric)))
            continue;
        metrics[i] = metric;
        inferred |= HPA_BIT(metric);
        in_parts |= is_part ? HPA_BIT(metric) : 0;
    }
    return inferred;
}

/* Such as tcmalloc's resident_space. A profile of several resources may also have columns of
 * processor time, which are left out. */
static hpa_metric further_column(const type_reader *self, hpa_pprof_type type)
{
    hpa_text name = text_at(self, type.type);
    /* A name with a "_" cannot be that of a built-in metric. */
    const char *own =
        hpa_find(name, "_") ? name.data : hpa_format(self->reader->pool, "pprof_%s", name.data);
    hpa_metric_info info = {.name = own, .adds_up = true, .blocks = HPA_NO_METRIC};
    if (hpa_ends(name, hpa_pprof_type_names[HPA_SPACETIME])) {
        info.dimension = HPA_IN_BYTE_TIME;
    } else if (hpa_equals(text_at(self, type.unit), "bytes")) {
        info.dimension = HPA_IN_BYTES;
    } else if (hpa_ends(name, "objects")) {
        info.dimension = HPA_IN_BLOCKS;
    } else {
        return HPA_NO_METRIC;
    }
    return hpa_add_column(self->reader->profile, info);
}

static noreturn void refuse_types(const type_reader *self)
{
    enum { MOST_LISTED = 8 };
    hpa_pool *pool = self->reader->pool;
    hpa_buffer names = {0};
    for (size_t i = 0; i < HPA_MIN(self->tables->types.count, MOST_LISTED); i++) {
        hpa_text name = text_at(self, self->tables->types.items[i].type);
        hpa_append_item(pool, &names, ", ", hpa_format(pool, "%.*s", HPA_QUOTE(name)));
    }
    const char *kind = has_type(self, "cpu")                 ? "a CPU profile"
                       : has_type(self, "goroutine")         ? "a goroutine profile"
                       : has_type(self, "contentions")       ? "a profile of blocking or of locks"
                       : has_type(self, "deallocated_space") ? "a profile of lifetimes"
                                                             : "another kind of pprof profile";
    hpa_malformed(self->reader, "this is %s (its sample types: %s), not a heap profile", kind,
                  names.count ? hpa_buffer_string(pool, &names) : "none");
}

/* The index of the first sample type that gives a metric, or their count if none does. */
static size_t index_of_type(const type_reader *self, const hpa_metric *metrics, hpa_metric metric)
{
    size_t index = 0;
    while (index < self->tables->types.count && metrics[index] != metric)
        index++;
    return index;
}

/* Over a span, a stack that freed more than it allocated has a negative amount in use. Such columns
 * are left out, and the allocations remain. Some releases of Go also write a few small negative
 * values into an ordinary profile. */
static void handle_negatives(const type_reader *self, hpa_pprof_columns *columns)
{
    const double STRAY_SHARE = 0.01;
    const hpa_pprof_tables *tables = self->tables;
    size_t types = tables->types.count;
    if (index_of_type(self, columns->metrics, HPA_TOTAL_BYTES) == types)
        return;
    double above = 0, below = 0;
    for (size_t i = 0; i < tables->values.count; i++) {
        hpa_metric metric = columns->metrics[i % types];
        int64_t value = tables->values.items[i];
        if (value < 0 && (metric == HPA_END_BYTES || metric == HPA_END_BLOCKS))
            columns->negatives = HPA_NEGATIVES_AS_ZERO;
        if (metric == HPA_END_BYTES)
            *(value < 0 ? &below : &above) += (double)value;
    }
    if (!columns->negatives || (!tables->duration_nanos && -below < above * STRAY_SHARE))
        return;
    columns->negatives = HPA_NEGATIVE_COLUMNS_LEFT_OUT;
    for (size_t i = 0; i < types; i++)
        if (columns->metrics[i] == HPA_END_BYTES || columns->metrics[i] == HPA_END_BLOCKS)
            columns->metrics[i] = HPA_NO_METRIC;
}

/* Datadog's Go agent subtracts the previous profile from the alloc_* columns only. A stack with
 * more in use than it allocated shows that, since it cannot occur in a true difference. */
static bool has_whole_heap_beside_span(const type_reader *self, const hpa_pprof_columns *columns)
{
    enum { ROUNDING_BYTES = 16 };
    const hpa_pprof_tables *tables = self->tables;
    size_t in_use = index_of_type(self, columns->metrics, HPA_END_BYTES), start = 0;
    size_t allocated = index_of_type(self, columns->metrics, HPA_TOTAL_BYTES),
           types = tables->types.count;
    /* A server may have added up what an agent sent, so only Go's own names are believed. */
    if (!tables->duration_nanos || columns->is_from_agent || in_use == types || allocated == types)
        return false;
    /* Un-sampling rounds each column by itself, but one more sample weighs at least a period. */
    uint64_t rounding = HPA_MAX(tables->period / 2, ROUNDING_BYTES);
    HPA_EACH (sample, tables->samples) {
        if (sample->values_end - start != types)
            return false;
        const int64_t *values = &tables->values.items[start];
        if (values[in_use] > values[allocated]
            && (uint64_t)values[in_use] - (uint64_t)values[allocated] > rounding)
            return true;
        start = sample->values_end;
    }
    return false;
}

static void claim_metric(hpa_reader *reader, uint32_t *seen, hpa_metric metric)
{
    if (metric == HPA_NO_METRIC)
        return;
    if (*seen & HPA_BIT(metric))
        hpa_malformed(reader, "two sample types give %s",
                      hpa_metric_of(reader->profile, metric)->name);
    *seen |= HPA_BIT(metric);
}

hpa_pprof_columns hpa_add_pprof_columns(hpa_reader *reader, const hpa_pprof_tables *tables)
{
    type_reader self = {reader, tables};
    hpa_profile *profile = reader->profile;
    hpa_metric *metrics = HPA_NEW(reader->pool, hpa_metric, tables->types.count);
    hpa_metric space = meaning_of_space(&self);
    uint32_t claimed = 0, seen = 0;
    for (size_t i = 0; i < tables->types.count; i++) {
        metrics[i] = known_metric(&self, tables->types.items[i], space);
        claim_metric(reader, &claimed, metrics[i]);
    }
    hpa_pprof_columns columns = {.metrics = metrics,
                                 .is_from_agent = infer_metrics(&self, metrics, claimed)};
    for (size_t i = 0; i < tables->types.count; i++) {
        if (metrics[i] != HPA_NO_METRIC)
            continue;
        metrics[i] = further_column(&self, tables->types.items[i]);
        claim_metric(reader, &claimed, metrics[i]);
    }
    handle_negatives(&self, &columns);
    if (has_whole_heap_beside_span(&self, &columns))
        hpa_reader_omit(reader, HPA_SPAN_TOTALS,
                        "the memory in use is the whole heap, but the allocations cover only a "
                        "span of time");
    for (size_t i = 0; i < tables->types.count; i++)
        seen |= metrics[i] == HPA_NO_METRIC ? 0 : HPA_BIT(metrics[i]);
    /* "events" alone may count anything. */
    if (!(seen % HPA_BIT(HPA_STORED_METRICS))
        || (seen == HPA_BIT(HPA_TOTAL_BLOCKS) && has_type(&self, "events")))
        refuse_types(&self);
    hpa_enable_metrics(profile, seen);
    return columns;
}
