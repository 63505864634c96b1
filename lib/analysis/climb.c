#include "analysis/climb.h"

/* When a stack climbs. Among thousands of stacks, some rise a few times in a row by chance. */
static const struct {
    size_t fewest_rises;   /* from one snapshot to the next */
    size_t rises_per_fall; /* at least */
    size_t exit_part;      /* it may be freed in the last 1/10 of the snapshots */
} CLIMB = {
    .fewest_rises = 12,
    .rises_per_fall = 8,
    .exit_part = 10,
};

bool *hpa_climbing_records(hpa_pool *pool, const hpa_climb *climbs, size_t records,
                           size_t snapshots)
{
    bool *is_climbing = NULL;
    for (size_t record = 0; record < records; record++) {
        const hpa_climb *own = &climbs[record];
        if (own->rises < CLIMB.fewest_rises || own->rises < own->falls * CLIMB.rises_per_fall
            || own->next < snapshots - snapshots / CLIMB.exit_part)
            continue;
        is_climbing = is_climbing ? is_climbing : HPA_NEW(pool, bool, records);
        is_climbing[record] = true;
    }
    return is_climbing;
}

static const hpa_row *row_of(const hpa_selection *selection, size_t record)
{
    return &selection->rows.items[selection->row_of_record[record]];
}

hpa_symbol_id *hpa_climbing_callers(hpa_pool *pool, const hpa_selection *selection,
                                    const hpa_climb *climbs, const bool *is_climbing)
{
    struct largest {
        const hpa_row *row;
        uint64_t bytes;
        uint32_t shared; /* how many of its frames another stack has too */
    } *sites = HPA_NEW(pool, struct largest, selection->symbols.count);
    size_t records = selection->profile->records.count;
    for (size_t record = 0; record < records; record++) {
        if (!is_climbing[record])
            continue;
        struct largest *site = &sites[hpa_symbol_at(selection, row_of(selection, record), 0)];
        if (climbs[record].bytes > site->bytes)
            *site = (struct largest){row_of(selection, record), climbs[record].bytes, 1};
    }
    for (size_t record = 0; record < records; record++) {
        if (is_climbing[record] || !climbs[record].bytes)
            continue;
        const hpa_row *row = row_of(selection, record);
        struct largest *site = &sites[hpa_symbol_at(selection, row, 0)];
        uint32_t level = 0;
        while (site->row && level < HPA_MIN(row->depth, site->row->depth)
               && hpa_symbol_at(selection, row, level)
                      == hpa_symbol_at(selection, site->row, level))
            level++;
        site->shared = HPA_MAX(site->shared, level);
    }
    hpa_symbol_id *callers = HPA_NEW(pool, hpa_symbol_id, selection->symbols.count);
    for (size_t id = 0; id < selection->symbols.count; id++)
        if (sites[id].row && sites[id].shared < sites[id].row->depth)
            callers[id] = hpa_symbol_at(selection, sites[id].row, sites[id].shared);
    return callers;
}
