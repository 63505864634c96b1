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

static void add_piece(hpa_memray_mappings *self, const hpa_event *event, hpa_mapped_range piece)
{
    hpa_insert_range(self->pool, &self->pieces, piece);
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
    size_t first = hpa_first_range_above(&self->pieces, start), after = first;
    while (start < end && after < self->pieces.count && self->pieces.items[after].start < end)
        feed(self, *event, HPA_FREED, self->pieces.items[after++]);
    if (after == first)
        return;
    hpa_mapped_range head = self->pieces.items[first], tail = self->pieces.items[after - 1];
    hpa_remove_ranges(&self->pieces, first, after - first);
    keep_remainder(self, event,
                   (hpa_mapped_range){.start = head.start, .end = start, .record = head.record});
    keep_remainder(self, event,
                   (hpa_mapped_range){.start = end, .end = tail.end, .record = tail.record});
}

void hpa_memray_map(hpa_memray_mappings *self, const hpa_event *event)
{
    hpa_memray_unmap(self, event);
    if (event->bytes)
        add_piece(self, event,
                  (hpa_mapped_range){.start = event->address,
                                     .end = event->address + event->bytes,
                                     .record = event->stack});
}
