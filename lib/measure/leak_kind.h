/* How a leak checker ranks a block: Memcheck and LeakSanitizer give it as the record's type. */
#pragma once

#include "transform/selection.h"

typedef enum {
    HPA_LEAKS_DIRECTLY,   /* nothing points to it, so this is the place to fix */
    HPA_LEAKS_INDIRECTLY, /* only lost blocks point to it */
    HPA_LEAKS_OTHERWISE   /* it may be reachable, or the profiler does not say */
} hpa_leak_kind;

static inline hpa_leak_kind hpa_leak_kind_of(const hpa_selection *selection, const hpa_row *row)
{
    const char *type =
        row->record == HPA_NONE ? NULL : selection->profile->records.items[row->record].type;
    if (hpa_same(type, "definitely lost") || hpa_same(type, "direct leak"))
        return HPA_LEAKS_DIRECTLY;
    return hpa_same(type, "indirectly lost") || hpa_same(type, "indirect leak")
               ? HPA_LEAKS_INDIRECTLY
               : HPA_LEAKS_OTHERWISE;
}
