#include "transform/dump_series.h"

#include "base/platform.h"
#include "model/column.h"
#include "model/in_use.h"
#include "model/invariants.h"
#include "model/labels.h"
#include "model/timeline.h"
#include "transform/rebuild.h"

enum { LIVE_BYTES, LIVE_BLOCKS, ALLOCATED_BYTES, ALLOCATED_BLOCKS, FIGURES };
static const hpa_metric METRIC_OF_FIGURE[FIGURES] = {HPA_END_BYTES, HPA_END_BLOCKS, HPA_TOTAL_BYTES,
                                                     HPA_TOTAL_BLOCKS};

/* The facts that are about the process or the profiler, and not about one dump. */
#define SHARED_FACTS                                                                               \
    (HPA_BIT(HPA_FACT_THRESHOLD) | HPA_BIT(HPA_FACT_REALLOC_STAYS)                                 \
     | HPA_BIT(HPA_FACT_TICKS_PER_UNIT))

/* What the dumps can be ordered by, the best first. */
typedef enum { BY_PROFILER_CLOCK, BY_UNIX_TIME, BY_SEQUENCE, BY_ALLOCATED, ORDERS } dump_order;

typedef struct {
    const char *name;
    size_t position; /* as given */
    uint64_t keys[ORDERS], key;
    uint64_t totals[FIGURES];
    uint64_t pid, address_space; /* 0 is unknown */
    uint32_t added;              /* how many dumps were added before it */
    hpa_buffer records;          /* varints: a record of the series, then its figures */
} stored_dump;

struct hpa_dump_series {
    hpa_pool *pool;
    hpa_profile *profile;
    HPA_VEC(stored_dump) dumps;
    uint32_t orders, figures; /* the sets of those that every dump has */
};

hpa_dump_series *hpa_dump_series_new(hpa_pool *pool, const hpa_limits *limits)
{
    hpa_dump_series *series = HPA_NEW(pool, hpa_dump_series, 1);
    *series = (hpa_dump_series){.pool = hpa_pool_new(pool),
                                .profile = hpa_profile_new(pool, limits),
                                .orders = UINT32_MAX,
                                .figures = UINT32_MAX};
    return series;
}

/* ---- Adding ---- */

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
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        hpa_set_property(profile, property, dump->properties[property]);
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
        if (dump->known_facts & SHARED_FACTS & HPA_BIT(fact))
            hpa_set_fact(profile, fact, dump->facts[fact]);
    hpa_set_coverage(profile, dump->coverage);
    profile->format_traits = dump->format_traits;
    profile->name = hpa_profile_string(profile, hpa_text_of(dump->name));
    profile->whole_command = hpa_profile_string(profile, hpa_text_of(dump->whole_command));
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

static hpa_stack_id adopted_record(hpa_profile *profile, const hpa_profile *dump, hpa_stack_id id,
                                   uint32_t *frame_plus_one, hpa_frame_id *frames)
{
    const hpa_record *record = &dump->records.items[id];
    for (uint32_t level = 0; level < record->depth; level++) {
        hpa_frame_id frame = record->frames[level];
        if (!frame_plus_one[frame])
            frame_plus_one[frame] =
                hpa_intern_frame(profile,
                                 hpa_adopted_frame(profile, dump, dump->frames.items[frame]))
                + 1;
        frames[level] = frame_plus_one[frame] - 1;
    }
    return hpa_intern_record(
        profile, (hpa_record){.frames = frames,
                              .depth = record->depth,
                              .type = hpa_profile_string(profile, hpa_text_of(record->type)),
                              .labels = hpa_adopted_labels(profile, dump, record->labels)});
}

static void store_records(hpa_dump_series *series, stored_dump *stored, const hpa_profile *dump,
                          const hpa_metric *columns)
{
    hpa_pool *scratch = hpa_pool_new(series->pool);
    uint32_t *frame_plus_one = HPA_NEW(scratch, uint32_t, dump->frames.count);
    hpa_ids frames = {0};
    for (hpa_stack_id id = 0; id < dump->records.count; id++) {
        HPA_RESERVE(scratch, frames, (size_t)dump->records.items[id].depth + 1);
        hpa_append_varint(series->pool, &stored->records,
                          adopted_record(series->profile, dump, id, frame_plus_one, frames.items));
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

/* ---- Ordering ---- */

static bool differ_only_in_numbers(const char *a, const char *b)
{
    while (*a && *b) {
        if (hpa_is_digit(*a) && hpa_is_digit(*b)) {
            a += strspn(a, "0123456789");
            b += strspn(b, "0123456789");
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return *a == *b;
}

static int by_key(const void *left, const void *right)
{
    const stored_dump *a = left, *b = right;
    return a->key != b->key ? HPA_ORDER(a->key, b->key) : HPA_ORDER(a->position, b->position);
}

static int by_numbers_in_name(const void *left, const void *right)
{
    int order =
        hpa_compare_versions(((const stored_dump *)left)->name, ((const stored_dump *)right)->name);
    return order ? order : by_key(left, right);
}

/* Returns ORDERS if only the names or the given order decide. */
static dump_order sort_dumps(hpa_dump_series *series)
{
    bool are_numbered = true;
    HPA_EACH (dump, series->dumps)
        are_numbered =
            are_numbered && differ_only_in_numbers(series->dumps.items->name, dump->name);
    if (are_numbered)
        HPA_SORT(series->dumps, by_numbers_in_name);
    dump_order order = 0;
    while (order < ORDERS && !(series->orders & HPA_BIT(order)))
        order++;
    if (order == ORDERS)
        return order;
    HPA_EACH (dump, series->dumps) {
        dump->position = (size_t)(dump - series->dumps.items);
        dump->key = dump->keys[order];
    }
    HPA_SORT(series->dumps, by_key);
    return order;
}

static uint64_t time_of(const hpa_dump_series *series, const stored_dump *dump, dump_order order)
{
    enum { NANOSECONDS_PER_MILLISECOND = 1000000 };
    uint64_t since_first = dump->key - series->dumps.items->key;
    return order == BY_PROFILER_CLOCK ? dump->key
           : order == BY_UNIX_TIME    ? since_first / NANOSECONDS_PER_MILLISECOND
           : order == BY_SEQUENCE     ? since_first
                                      : (uint64_t)(dump - series->dumps.items);
}

/* ---- Telling processes apart ---- */

typedef uint64_t record_figures[FIGURES];

static void unpack(const hpa_dump_series *series, const stored_dump *dump, record_figures *figures)
{
    memset(figures, 0, series->profile->records.count * sizeof *figures);
    hpa_text rest = hpa_buffer_text(&dump->records);
    for (uint64_t record, value; hpa_take_varint(&rest, &record);)
        for (size_t figure = 0; figure < FIGURES && hpa_take_varint(&rest, &value); figure++)
            figures[record][figure] += value;
}

static bool counts_allocations(const hpa_dump_series *series)
{
    return series->figures & HPA_BIT(ALLOCATED_BYTES);
}

/* What a process has allocated so far never falls. Dumps that carry their own numbers are tested
 * by the total, which can fall a little if it is an estimate, and others by every stack. */
static bool has_allocated_less(const hpa_dump_series *series, const stored_dump *earlier,
                               const stored_dump *later, record_figures *room[2])
{
    static const double LEAST_FALL_OF_AN_ESTIMATE = 0.1;
    bool is_numbered = series->orders & HPA_BIT(BY_SEQUENCE);
    double slack = is_numbered && hpa_is_estimate(series->profile, HPA_END_BYTES)
                       ? LEAST_FALL_OF_AN_ESTIMATE
                       : 0;
    if ((double)later->totals[ALLOCATED_BYTES]
        < (double)earlier->totals[ALLOCATED_BYTES] * (1 - slack))
        return true;
    if (is_numbered)
        return false;
    unpack(series, earlier, room[0]);
    unpack(series, later, room[1]);
    for (size_t record = 0; record < series->profile->records.count; record++)
        if (room[1][record][ALLOCATED_BYTES] < room[0][record][ALLOCATED_BYTES])
            return true;
    return false;
}

static bool are_known_to_differ(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

typedef enum { MAY_CONTINUE, OTHER_PID, OTHER_ADDRESSES, SAME_NUMBER, STARTS_AGAIN } continuation;

/* Whether `later` may be the next dump of the same process, or else the sign that it is not. */
static continuation continuation_of(const hpa_dump_series *series, const stored_dump *earlier,
                                    const stored_dump *later, record_figures *room[2])
{
    bool is_numbered = series->orders & HPA_BIT(BY_SEQUENCE);
    if (are_known_to_differ(earlier->pid, later->pid))
        return OTHER_PID;
    if (are_known_to_differ(earlier->address_space, later->address_space))
        return OTHER_ADDRESSES;
    if (is_numbered && later->keys[BY_SEQUENCE] == earlier->keys[BY_SEQUENCE])
        return SAME_NUMBER;
    if ((is_numbered && later->keys[BY_SEQUENCE] < earlier->keys[BY_SEQUENCE])
        || (counts_allocations(series) && has_allocated_less(series, earlier, later, room)))
        return STARTS_AGAIN;
    return MAY_CONTINUE;
}

hpa_id_lists hpa_dump_series_processes(hpa_pool *pool, hpa_dump_series *series, bool assumes_series)
{
    /* A dump is tried as the next of this many of the latest processes, to keep the time linear. */
    enum { MOST_CANDIDATES = 64 };
    sort_dumps(series);
    bool shows_order = (series->orders & HPA_BIT(BY_SEQUENCE))
                       || ((series->orders & HPA_BIT(BY_UNIX_TIME)) && counts_allocations(series));
    size_t records = series->profile->records.count + 1;
    record_figures *room[] = {HPA_NEW(series->pool, record_figures, records),
                              HPA_NEW(series->pool, record_figures, records)};
    hpa_id_lists processes = {0};
    const stored_dump **latest = HPA_NEW(series->pool, const stored_dump *, series->dumps.count);
    HPA_EACH (dump, series->dumps) {
        size_t found = processes.count,
               tried = shows_order || assumes_series ? HPA_MIN(found, MOST_CANDIDATES) : 0;
        for (size_t i = processes.count; found == processes.count && i-- > processes.count - tried;)
            if (continuation_of(series, latest[i], dump, room) == MAY_CONTINUE)
                found = i;
        if (found == processes.count)
            HPA_PUSH(pool, processes, (hpa_ids){0});
        HPA_PUSH(pool, processes.items[found], dump->added);
        latest[found] = dump;
    }
    return processes;
}

static void require_one_process(const hpa_dump_series *series)
{
    size_t records = series->profile->records.count + 1;
    record_figures *room[] = {HPA_NEW(series->pool, record_figures, records),
                              HPA_NEW(series->pool, record_figures, records)};
    for (size_t i = 1; i < series->dumps.count; i++) {
        const stored_dump *dump = &series->dumps.items[i];
        continuation sign = continuation_of(series, dump - 1, dump, room);
        if (sign == MAY_CONTINUE)
            continue;
        hpa_pool *pool = series->pool;
        const char *reason =
            sign == OTHER_PID ? hpa_format(pool, "are of process %" PRIu64 " and process %" PRIu64,
                                           dump[-1].pid, dump->pid)
            : sign == SAME_NUMBER
                ? hpa_format(pool, "are both dump %" PRIu64, dump->keys[BY_SEQUENCE])
            : sign == OTHER_ADDRESSES
                ? "have different memory maps, so the process was restarted between them"
                : "are of two processes, as after a restart, since the counts start again between "
                  "them";
        hpa_fail(pool, HPA_UNSUPPORTED, "%s and %s %s: give the dumps of one process at a time",
                 dump[-1].name, dump->name, reason);
    }
}

/* ---- The timeline ---- */

/* Counts of what was allocated say nothing about the time between two dumps if they fall. */
static bool has_allocations(const hpa_dump_series *series)
{
    for (size_t figure = ALLOCATED_BYTES; figure <= ALLOCATED_BLOCKS; figure++)
        HPA_EACH (dump, series->dumps)
            if (!(series->figures & HPA_BIT(figure))
                || (dump > series->dumps.items && dump->totals[figure] < dump[-1].totals[figure]))
                return false;
    return true;
}

/* `counted` has what the snapshots before have given each record, and what `snapshot` gives is
 * added. An estimate can fall a little from dump to dump, so the parts are kept within the whole.
 */
static hpa_text allocations_since(hpa_pool *pool, size_t records, record_figures *figures,
                                  record_figures *counted, hpa_allocation whole)
{
    hpa_share_writer writer = {0};
    for (hpa_stack_id record = 0; record < records; record++) {
        const uint64_t *now = figures[record];
        uint64_t *before = counted[record];
        hpa_allocation part = {
            record,
            HPA_MIN(whole.bytes,
                    now[ALLOCATED_BYTES] - HPA_MIN(now[ALLOCATED_BYTES], before[ALLOCATED_BYTES])),
            HPA_MIN(whole.blocks, now[ALLOCATED_BLOCKS]
                                      - HPA_MIN(now[ALLOCATED_BLOCKS], before[ALLOCATED_BLOCKS])),
            now[LIVE_BLOCKS]};
        whole.bytes -= part.bytes;
        whole.blocks -= part.blocks;
        before[ALLOCATED_BYTES] += part.bytes;
        before[ALLOCATED_BLOCKS] += part.blocks;
        if (part.bytes || part.blocks || part.live_blocks)
            hpa_write_allocation(pool, &writer, part);
    }
    return hpa_buffer_text(&writer.packed);
}

static void add_snapshots(const hpa_dump_series *series, dump_order order, record_figures *figures)
{
    hpa_profile *profile = series->profile;
    record_figures *counted = HPA_NEW(series->pool, record_figures, profile->records.count);
    hpa_snapshot snapshot = {.detailed = true, .has_allocated = has_allocations(series)};
    HPA_EACH (dump, series->dumps) {
        hpa_pool *scratch = hpa_pool_new(series->pool);
        unpack(series, dump, figures);
        hpa_share_writer shares = {0};
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            if (figures[record][LIVE_BYTES])
                hpa_write_share(scratch, &shares, record, figures[record][LIVE_BYTES]);
        snapshot.number = order == BY_SEQUENCE ? dump->key : profile->snapshots.count;
        snapshot.time = time_of(series, dump, order);
        snapshot.heap = dump->totals[LIVE_BYTES];
        snapshot.shares = hpa_buffer_text(&shares.packed);
        if (snapshot.has_allocated) {
            snapshot.allocations = allocations_since(
                scratch, profile->records.count, figures, counted,
                (hpa_allocation){.bytes = dump->totals[ALLOCATED_BYTES] - snapshot.allocated_bytes,
                                 .blocks =
                                     dump->totals[ALLOCATED_BLOCKS] - snapshot.allocated_blocks});
            snapshot.allocated_bytes = dump->totals[ALLOCATED_BYTES];
            snapshot.allocated_blocks = dump->totals[ALLOCATED_BLOCKS];
        }
        hpa_append_snapshot(profile, snapshot);
        hpa_pool_free(scratch);
    }
}

/* `figures` are those of `dump`. */
static void charge_figure(const hpa_dump_series *series, const stored_dump *dump,
                          record_figures *figures, size_t figure, hpa_metric metric)
{
    hpa_profile *profile = series->profile;
    if (!(series->figures & HPA_BIT(figure))) {
        hpa_drop_metrics(profile, HPA_BIT(metric));
        return;
    }
    hpa_precision precision = profile->headers[HPA_END_BYTES].precision;
    hpa_enable_metrics(profile, HPA_BIT(metric));
    profile->headers[metric].precision = precision;
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        hpa_charge(profile, record, metric, figures[record][figure]);
    profile->totals[metric] = dump->totals[figure];
}

hpa_profile *hpa_dump_series_finish(hpa_dump_series *series, bool is_one_process)
{
    hpa_profile *profile = series->profile;
    dump_order order = sort_dumps(series);
    if (!is_one_process)
        require_one_process(series);
    if (order == BY_UNIX_TIME)
        profile->coverage.unix_time = series->dumps.items->key;
    if (order != BY_PROFILER_CLOCK) {
        hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT,
                         order == BY_UNIX_TIME ? "ms" : HPA_UNIT_DUMPS);
        hpa_set_fact(profile, HPA_FACT_TICKS_PER_UNIT, 1);
    }
    record_figures *figures = HPA_NEW(series->pool, record_figures, profile->records.count + 1);
    add_snapshots(series, order, figures);
    for (size_t figure = 0; figure < FIGURES; figure++)
        charge_figure(series, &HPA_LAST(series->dumps), figures, figure, METRIC_OF_FIGURE[figure]);

    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, true);
    const stored_dump *largest = &series->dumps.items[peak - profile->snapshots.items];
    unpack(series, largest, figures);
    charge_figure(series, largest, figures, LIVE_BYTES, HPA_PEAK_BYTES);
    charge_figure(series, largest, figures, LIVE_BLOCKS, HPA_PEAK_BLOCKS);
    hpa_mark_dump(profile);
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, peak->time);
    hpa_set_fact(profile, HPA_FACT_END_TIME, HPA_LAST(profile->snapshots).time);
    hpa_profile_finish(profile);
    hpa_pool_free(series->pool);
    return profile;
}
