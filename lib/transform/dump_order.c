/* Puts the dumps of a series in order, and tells their processes apart. */
#include "transform/dump_series.h"
#include "transform/dump_series_state.h"

#include "base/numbered_names.h"
#include "base/platform.h"
#include "model/column.h"
#include "model/sampling.h"

/* ---- Ordering ---- */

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

dump_order hpa_sort_dumps(hpa_dump_series *series)
{
    bool are_numbered = true;
    HPA_EACH (dump, series->dumps)
        are_numbered = are_numbered
                       && hpa_differ_only_in_numbers(series->dumps.items->name, dump->name, false);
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

/* ---- Telling processes apart ---- */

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
    hpa_unpack_dump(series, earlier, room[0]);
    hpa_unpack_dump(series, later, room[1]);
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
    hpa_sort_dumps(series);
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

void hpa_require_one_process(const hpa_dump_series *series)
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
