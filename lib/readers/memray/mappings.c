#include "readers/memray/mappings.h"

#include "model/replay_ranges.h"
#include "readers/memray/stacks.h"

static void feed(hpa_memray_mappings *self, hpa_event event, hpa_event_kind kind,
                 hpa_mapped_range piece)
{
    event.kind = kind;
    event.stack = piece.record;
    event.address = piece.start;
    event.bytes = piece.end - piece.start;
    /* An allocator may hand out a block at the very address of its mapping. */
    event.block_number = ~piece.start;
    event.has_block_number = true;
    hpa_trace_feed(self->trace, &event);
    if (self->replay->feeds_ranges)
        hpa_count_in_record(self->replay, piece.record, event.bytes, kind == HPA_FREED);
    if (hpa_is_arena_size(event.bytes))
        self->arena_bytes += kind == HPA_FREED ? 0 - event.bytes : event.bytes;
}

/* The index of the first piece that ends after the address. */
static size_t first_after(const hpa_mapped_ranges *pieces, uint64_t address)
{
    size_t low = 0, high = pieces->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pieces->items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void add_piece(hpa_memray_mappings *self, const hpa_event *event, hpa_mapped_range piece)
{
    size_t at = first_after(&self->pieces, piece.start);
    HPA_PUSH(self->pool, self->pieces, piece);
    hpa_mapped_range *slot = &self->pieces.items[at];
    memmove(slot + 1, slot, (self->pieces.count - 1 - at) * sizeof *slot);
    *slot = piece;
    feed(self, *event, HPA_ALLOCATED, piece);
}

/* What munmap leaves of a mapping is live, but is no new allocation. */
static void keep_remainder(hpa_memray_mappings *self, const hpa_event *event,
                           hpa_mapped_range piece)
{
    if (piece.start >= piece.end)
        return;
    add_piece(self, event, piece);
    hpa_replay_discount(self->replay);
}

void hpa_memray_unmap(hpa_memray_mappings *self, const hpa_event *event)
{
    uint64_t start = event->address, end = hpa_add(self->pool, start, event->bytes);
    size_t first = first_after(&self->pieces, start), after = first;
    while (start < end && after < self->pieces.count && self->pieces.items[after].start < end)
        feed(self, *event, HPA_FREED, self->pieces.items[after++]);
    if (after == first)
        return;
    hpa_mapped_range *pieces = self->pieces.items, head = pieces[first], tail = pieces[after - 1];
    memmove(pieces + first, pieces + after, (self->pieces.count - after) * sizeof *pieces);
    self->pieces.count -= after - first;
    keep_remainder(self, event, (hpa_mapped_range){head.start, start, head.record});
    keep_remainder(self, event, (hpa_mapped_range){end, tail.end, tail.record});
}

void hpa_memray_map(hpa_memray_mappings *self, const hpa_event *event)
{
    hpa_memray_unmap(self, event);
    if (event->bytes)
        add_piece(self, event,
                  (hpa_mapped_range){event->address, event->address + event->bytes, event->stack});
}
