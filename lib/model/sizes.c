#include "model/sizes.h"

#include <stddef.h>

void hpa_add_usage(hpa_pool *pool, hpa_usage *sum, hpa_usage more)
{
    sum->total_bytes = hpa_add(pool, sum->total_bytes, more.total_bytes);
    sum->total_blocks = hpa_add(pool, sum->total_blocks, more.total_blocks);
    sum->end_bytes = hpa_add(pool, sum->end_bytes, more.end_bytes);
    sum->end_blocks = hpa_add(pool, sum->end_blocks, more.end_blocks);
}

static uint64_t value_or_total(const hpa_profile *profile, hpa_stack_id record, hpa_metric metric)
{
    return record == HPA_NONE ? profile->totals[metric] : hpa_record_value(profile, record, metric);
}

hpa_usage hpa_record_usage(const hpa_profile *profile, hpa_stack_id record)
{
    return (hpa_usage){value_or_total(profile, record, HPA_TOTAL_BYTES),
                       value_or_total(profile, record, HPA_TOTAL_BLOCKS),
                       value_or_total(profile, record, HPA_END_BYTES),
                       value_or_total(profile, record, HPA_END_BLOCKS)};
}

static int by_record_and_size(const void *left, const void *right)
{
    const hpa_size_row *a = left, *b = right;
    if (a->record != b->record)
        return HPA_ORDER(a->record, b->record);
    return a->min != b->min ? HPA_ORDER(a->min, b->min) : HPA_ORDER(a->max, b->max);
}

/* How many rows come after all those before them. */
static size_t count_in_order(const hpa_size_rows *rows)
{
    const hpa_size_row *last = rows->items;
    size_t count = 0;
    HPA_EACH (row, *rows) {
        if (by_record_and_size(last, row) > 0)
            continue;
        last = row;
        count++;
    }
    return count;
}

/* Readers add most rows in order. So only the others are sorted, and then merged with those. */
static void sort_sizes(hpa_pool *pool, hpa_size_rows *rows)
{
    /* A copy of most rows would take more memory than sorting them all in place. */
    if (count_in_order(rows) < rows->count / 2) {
        HPA_SORT(*rows, by_record_and_size);
        return;
    }
    hpa_size_rows late = {0};
    size_t ordered = 1;
    for (const hpa_size_row *row = rows->items + 1; row < rows->items + rows->count; row++) {
        if (by_record_and_size(&rows->items[ordered - 1], row) <= 0)
            rows->items[ordered++] = *row;
        else
            HPA_PUSH(pool, late, *row);
    }
    HPA_SORT(late, by_record_and_size);
    for (size_t end = rows->count; late.count;)
        rows->items[--end] =
            ordered && by_record_and_size(&rows->items[ordered - 1], &HPA_LAST(late)) > 0
                ? rows->items[--ordered]
                : late.items[--late.count];
    hpa_release(late.items);
}

void hpa_combine_sizes(hpa_pool *pool, hpa_size_rows *rows)
{
    if (rows->count < 2)
        return;
    sort_sizes(pool, rows);
    hpa_size_row *kept = rows->items;
    for (const hpa_size_row *row = kept + 1; row < rows->items + rows->count; row++) {
        if (by_record_and_size(kept, row) == 0)
            hpa_add_usage(pool, &kept->usage, row->usage);
        else
            *++kept = *row;
    }
    rows->count = (size_t)(kept + 1 - rows->items);
}

/* In a list sorted by record: the index of the first item of `record` or of a later one. */
static size_t first_of_record(const void *items, size_t count, size_t item_size,
                              size_t field_offset, hpa_stack_id record)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const hpa_stack_id *)((const char *)items + middle * item_size + field_offset)
            < record)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define FIRST_OF_RECORD(vec, type, wanted)                                                         \
    first_of_record((vec).items, (vec).count, sizeof(type), offsetof(type, record), wanted)

hpa_size_rows hpa_record_sizes(const hpa_profile *profile, hpa_stack_id record)
{
    size_t first = FIRST_OF_RECORD(profile->sizes, hpa_size_row, record), end = first;
    while (end < profile->sizes.count && profile->sizes.items[end].record == record)
        end++;
    return (hpa_size_rows){end > first ? profile->sizes.items + first : NULL, end - first, 0};
}

uint64_t hpa_class_bound(const hpa_profile *profile, int size_class)
{
    static const uint64_t MPATROL_DEFAULTS[] = {32, 256, 2048};
    if (size_class >= HPA_SIZE_CLASSES - 1)
        return HPA_OPEN_ENDED;
    hpa_fact fact = (hpa_fact)(HPA_FACT_SMALL_BOUND + size_class);
    return hpa_knows(profile, fact) ? profile->facts[fact] : MPATROL_DEFAULTS[size_class];
}

int hpa_size_class(const hpa_profile *profile, uint64_t size)
{
    int size_class = 0;
    while (size > hpa_class_bound(profile, size_class))
        size_class++;
    return size_class;
}

bool hpa_has_sizes(const hpa_profile *profile)
{
    return (hpa_has(profile, HPA_TOTAL_BYTES) && hpa_has(profile, HPA_TOTAL_BLOCKS))
           || (hpa_has(profile, HPA_END_BYTES) && hpa_has(profile, HPA_END_BLOCKS));
}

uint64_t hpa_mean_size(hpa_usage usage)
{
    uint64_t bytes = usage.total_blocks ? usage.total_bytes : usage.end_bytes;
    uint64_t blocks = usage.total_blocks ? usage.total_blocks : usage.end_blocks;
    if (!blocks)
        return bytes;
    return bytes / blocks + (bytes % blocks >= blocks - bytes % blocks);
}

void hpa_add_to_classes(hpa_pool *pool, const hpa_profile *profile, hpa_stack_id record,
                        hpa_usage classes[HPA_SIZE_CLASSES])
{
    hpa_size_rows rows = hpa_record_sizes(profile, record);
    HPA_EACH (row, rows)
        hpa_add_usage(pool, &classes[hpa_size_class(profile, row->min)], row->usage);
    if (rows.count)
        return;
    hpa_usage usage = hpa_record_usage(profile, record);
    hpa_add_usage(pool, &classes[hpa_size_class(profile, hpa_mean_size(usage))], usage);
}

size_t hpa_accessed_length(const hpa_profile *profile, hpa_stack_id record)
{
    size_t length = 0;
    for (size_t i = FIRST_OF_RECORD(profile->accesses, hpa_access_run, record);
         i < profile->accesses.count && profile->accesses.items[i].record == record; i++)
        length += profile->accesses.items[i].length;
    return length;
}

hpa_numbers hpa_sum_accesses(hpa_pool *pool, const hpa_profile *profile,
                             const hpa_stack_id *records, size_t count)
{
    size_t length = count ? hpa_accessed_length(profile, records[0]) : 0;
    for (size_t i = 1; length && i < count; i++)
        if (hpa_accessed_length(profile, records[i]) != length)
            length = 0;
    hpa_numbers sums = {0};
    if (!length)
        return sums;

    HPA_RESERVE(pool, sums, length);
    memset(sums.items, 0, length * sizeof *sums.items);
    for (size_t i = 0; i < count; i++) {
        const hpa_access_run *run =
            profile->accesses.items
            + FIRST_OF_RECORD(profile->accesses, hpa_access_run, records[i]);
        for (sums.count = 0; sums.count < length; run++) {
            for (uint64_t *sum = sums.items + sums.count;
                 sum < sums.items + sums.count + run->length; sum++)
                *sum = run->count == HPA_SATURATED_ACCESSES || *sum == HPA_COUNTLESS
                           ? HPA_COUNTLESS
                           : *sum + run->count;
            sums.count += run->length;
        }
    }
    return sums;
}

void hpa_charge_usage(hpa_profile *profile, hpa_stack_id record, hpa_usage usage)
{
    hpa_charge(profile, record, HPA_TOTAL_BYTES, usage.total_bytes);
    hpa_charge(profile, record, HPA_TOTAL_BLOCKS, usage.total_blocks);
    hpa_charge(profile, record, HPA_END_BYTES, usage.end_bytes);
    hpa_charge(profile, record, HPA_END_BLOCKS, usage.end_blocks);
}
