/* Collects the dumps of a series. */
#include "transform/dump_series.h"
#include "transform/dump_series_state.h"

#include "model/column.h"
#include "model/copy.h"
#include "model/timeline.h"

/* The facts that are about the process or the profiler, and not about one dump. */
#define SHARED_FACTS                                                                               \
    (HPA_BIT(HPA_FACT_THRESHOLD) | HPA_BIT(HPA_FACT_REALLOC_STAYS)                                 \
     | HPA_BIT(HPA_FACT_TICKS_PER_UNIT))

hpa_dump_series *hpa_dump_series_new(hpa_pool *pool, const hpa_limits *limits)
{
    hpa_dump_series *series = HPA_NEW(pool, hpa_dump_series, 1);
    *series = (hpa_dump_series){.pool = hpa_pool_new(pool),
                                .profile = hpa_profile_new(pool, limits),
                                .orders = UINT32_MAX,
                                .figures = UINT32_MAX};
    return series;
}

bool hpa_is_one_instant(const hpa_profile *profile)
{
    return profile->snapshots.count <= 1
           && hpa_has(profile, HPA_PEAK_BYTES) != hpa_has(profile, HPA_END_BYTES);
}

/* The column with what is live at the dump. A lone snapshot of Massif's has it as its peak. */
static hpa_metric live_column(hpa_pool *pool, const hpa_profile *dump, const char *name)
{
    bool has_peak = hpa_has(dump, HPA_PEAK_BYTES), has_end = hpa_has(dump, HPA_END_BYTES);
    if ((has_peak || has_end) && !hpa_is_one_instant(dump))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s records a whole run, not one instant: give it alone, or follow several runs "
                 "with `trend`",
                 name);
    if (!has_peak && !has_end)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s does not say what is in use; it has only %s", name,
                 hpa_column_names(pool, dump, dump->metrics));
    return has_end ? HPA_END_BYTES : HPA_PEAK_BYTES;
}

static void start_from(hpa_profile *profile, const hpa_profile *dump)
{
    hpa_adopt_description(profile, dump, SHARED_FACTS);
    profile->name = hpa_profile_string(profile, hpa_text_of(dump->name));
    HPA_EACH (pattern, dump->suppressions)
        HPA_PUSH(profile->pool, profile->suppressions,
                 hpa_profile_string(profile, hpa_text_of(*pattern)));
    for (size_t figure = 0; figure < FIGURES; figure++)
        if (hpa_has(dump, METRIC_OF_FIGURE[figure]))
            hpa_adopt_column(profile, dump, METRIC_OF_FIGURE[figure]);
}

static void require_same_kind(const hpa_dump_series *series, const hpa_profile *dump,
                              const char *name)
{
    const hpa_profile *profile = series->profile;
    const char *first = series->dumps.items->name;
    static const hpa_property SHARED[] = {HPA_PROPERTY_FORMAT, HPA_PROPERTY_UNIT};
    for (const hpa_property *property = SHARED; property < SHARED + HPA_COUNT(SHARED); property++)
        if (!hpa_same(dump->properties[*property], profile->properties[*property]))
            hpa_fail(series->pool, HPA_UNSUPPORTED,
                     "the dumps of a series have one %s, but that of %s is %s and that of %s is %s",
                     hpa_property_names[*property], first, profile->properties[*property], name,
                     dump->properties[*property]);
}

static void store_records(hpa_dump_series *series, stored_dump *stored, const hpa_profile *dump,
                          const hpa_metric *columns)
{
    hpa_pool *scratch = hpa_pool_new(series->pool);
    hpa_record_copier copier = {.pool = scratch, .target = series->profile, .source = dump};
    for (hpa_stack_id id = 0; id < dump->records.count; id++) {
        hpa_record record = hpa_copied_record(&copier, dump->records.items[id]);
        hpa_append_varint(series->pool, &stored->records,
                          hpa_intern_record(series->profile, record));
        for (size_t figure = 0; figure < FIGURES; figure++)
            hpa_append_varint(series->pool, &stored->records,
                              hpa_record_value(dump, id, columns[figure]));
    }
    hpa_pool_free(scratch);
}

void hpa_dump_series_add(hpa_dump_series *series, const hpa_profile *dump, const char *name)
{
    hpa_metric columns[FIGURES];
    memcpy(columns, METRIC_OF_FIGURE, sizeof columns);
    columns[LIVE_BYTES] = live_column(series->pool, dump, name);
    if (series->dumps.count)
        require_same_kind(series, dump, name);
    else
        start_from(series->profile, dump);
    hpa_set_coverage(series->profile,
                     hpa_combined_coverage(&series->profile->coverage, &dump->coverage));
    HPA_EACH (warning, dump->warnings)
        hpa_warn(series->profile, warning->code, warning->message);
    hpa_precision *precision = &series->profile->headers[HPA_END_BYTES].precision;
    hpa_precision own = dump->headers[columns[LIVE_BYTES]].precision;
    if (own.kind > precision->kind
        || (own.kind == precision->kind && own.amount > precision->amount))
        *precision = own;

    stored_dump stored = {.name = hpa_copy(series->pool, hpa_text_of(name)),
                          .position = series->dumps.count,
                          .pid = dump->coverage.pid,
                          .address_space = dump->coverage.address_space,
                          .added = (uint32_t)series->dumps.count,
                          .keys = {dump->snapshots.count ? dump->snapshots.items->time : 0,
                                   dump->coverage.unix_time, dump->coverage.sequence,
                                   dump->totals[HPA_TOTAL_BYTES]}};
    const bool has_key[ORDERS] = {dump->snapshots.count, dump->coverage.unix_time,
                                  dump->coverage.has_sequence, hpa_has(dump, HPA_TOTAL_BYTES)};
    for (dump_order order = 0; order < ORDERS; order++)
        series->orders &= has_key[order] ? UINT32_MAX : ~HPA_BIT(order);
    for (size_t figure = 0; figure < FIGURES; figure++) {
        series->figures &= hpa_has(dump, columns[figure]) ? UINT32_MAX : ~HPA_BIT(figure);
        stored.totals[figure] = dump->totals[columns[figure]];
    }
    store_records(series, &stored, dump, columns);
    HPA_PUSH(series->pool, series->dumps, stored);
}

void hpa_unpack_dump(const hpa_dump_series *series, const stored_dump *dump,
                     record_figures *figures)
{
    memset(figures, 0, series->profile->records.count * sizeof *figures);
    hpa_text rest = hpa_buffer_text(&dump->records);
    for (uint64_t record, value; hpa_take_varint(&rest, &record);)
        for (size_t figure = 0; figure < FIGURES && hpa_take_varint(&rest, &value); figure++)
            figures[record][figure] += value;
}
