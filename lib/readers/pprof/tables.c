#include "readers/pprof/tables.h"

uint32_t hpa_pprof_location_index(hpa_reader *reader, hpa_pprof_tables *tables, uint64_t id)
{
    /* Producers number their locations from 1, so an array holds all ids of most files. */
    enum { SMALL_IDS = 1 << 20 };
    hpa_ids *small = &tables->location_by_small_id;
    uint32_t fresh = (uint32_t)tables->locations.count;
    while (id < SMALL_IDS && small->count <= id)
        HPA_PUSH(reader->pool, *small, HPA_NONE);
    if (id < SMALL_IDS && small->items[id] == HPA_NONE)
        small->items[id] = fresh;
    uint32_t index = id < SMALL_IDS ? small->items[id]
                                    : hpa_map_put(reader->pool, &tables->location_by_id, id, fresh);
    if (index == fresh) {
        hpa_check_count(reader->profile, tables->locations.count + 1);
        HPA_PUSH(reader->pool, tables->locations, (hpa_pprof_location){.id = id});
    }
    return index;
}

hpa_text hpa_pprof_text(const hpa_reader *reader, const hpa_pprof_tables *tables, uint64_t index)
{
    if (index >= tables->strings.count)
        hpa_malformed(reader, "string %" PRIu64 " is missing: the file is cut off or damaged",
                      index);
    return tables->strings.items[index];
}
