#include "model/inherited_mappings.h"

void hpa_inherit_mappings(hpa_trace *trace, process_state *child, process_state *parent)
{
    HPA_EACH (range, parent->ranges) {
        if (!range->shared_as)
            range->shared_as = ++trace->shared_ranges;
        hpa_mapped_range copy = *range;
        copy.is_copy = true;
        hpa_insert_range(child->pool, &child->ranges, copy);
    }
    child->usage.most_mapped = child->mapped_bytes = parent->mapped_bytes;
}

/* Takes the pages of `range` that `other` has too out of trace->unheld. */
static void remove_held_pages(hpa_trace *trace, process_state *other, hpa_mapped_range range,
                              bool is_handed_down)
{
    for (size_t index = hpa_first_range_above(&other->ranges, range.start);
         index < other->ranges.count && other->ranges.items[index].start < range.end; index++) {
        hpa_mapped_range *its = &other->ranges.items[index], held;
        while (its->shared_as == range.shared_as
               && hpa_cut_range(trace->pool, &trace->unheld, its->start, its->end, &held))
            its->is_copy = its->is_copy && !is_handed_down;
    }
}

static void release(hpa_trace *trace, const process_state *holder, hpa_mapped_range range,
                    bool is_left_at_exit)
{
    hpa_insert_range(trace->pool, &trace->unheld, range);
    for (size_t i = 0; range.shared_as && trace->unheld.count && i < trace->processes.count; i++)
        if (&trace->processes.items[i] != holder)
            remove_held_pages(trace, &trace->processes.items[i], range, is_left_at_exit);
    for (hpa_mapped_range part;
         hpa_cut_range(trace->pool, &trace->unheld, range.start, range.end, &part);)
        hpa_count_unmapped(trace->mapped, part, is_left_at_exit);
}

void hpa_give_up_range(hpa_trace *trace, const process_state *holder, hpa_mapped_range range)
{
    release(trace, holder, range, false);
}

void hpa_drop_copied_mappings(hpa_trace *trace, process_state *leaving)
{
    size_t kept = 0;
    HPA_EACH (range, leaving->ranges) {
        if (range->is_copy) {
            leaving->mapped_bytes -= range->end - range->start;
            release(trace, leaving, *range, false);
        } else {
            leaving->ranges.items[kept++] = *range;
        }
    }
    if (kept < leaving->ranges.count)
        hpa_remove_ranges(&leaving->ranges, kept, leaving->ranges.count - kept);
}

void hpa_hand_down_mappings(hpa_trace *trace, process_state *ending)
{
    HPA_EACH (range, ending->ranges)
        release(trace, ending, *range, !range->is_copy);
}
