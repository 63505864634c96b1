/* The shape of the functions near the allocations: their lines, callers, callees and sizes. */
#pragma once

#include "transform/folding.h"

/* Counting stops at these, since more would not change a verdict. */
enum { HPA_MANY_LINES = 4, HPA_MANY_CALLERS = 6, HPA_MANY_CALLEES = 4 };

typedef enum {
    HPA_SIZES_UNCLEAR,
    HPA_SIZES_VARIED,
    HPA_SIZES_OF_ONE_OBJECT, /* one small size */
    HPA_SIZES_OF_CHUNKS      /* one large size, as a pool asks for */
} hpa_size_spread;

typedef struct {
    uint64_t key;       /* hpa_function_key */
    hpa_frame_id frame; /* one of its frames */
    uint32_t lines[HPA_MANY_LINES], callers[HPA_MANY_CALLERS];
    uint32_t callees[HPA_MANY_CALLEES]; /* indexes of shapes; what the rules fold is left out */
    uint8_t line_count, caller_count, callee_count;
    uint8_t unlisted_callers; /* those below Massif's threshold */
    bool has_caller_besides_main, uses_library;

    bool has_varied_means;
    uint8_t sums_seen;
    uint64_t size_classes; /* a bit for each, where blocks are counted */
    uint64_t divisor;      /* the greatest common one of its sizes, or else of its stacks' bytes */
} hpa_call_shape;
typedef HPA_VEC(hpa_call_shape) hpa_call_shapes;

/* A record's sizes come from the first of these that it has bytes in. Ends with HPA_NO_METRIC. */
extern const hpa_metric hpa_size_metrics[];

hpa_call_shapes hpa_call_shapes_of(hpa_pool *pool, const hpa_folding *folding);

static inline unsigned hpa_count_callers(const hpa_call_shape *shape)
{
    return (unsigned)HPA_MIN(shape->caller_count + shape->unlisted_callers, HPA_MANY_CALLERS);
}

hpa_size_spread hpa_size_spread_of(const hpa_call_shape *shape);

/* The same for a function's frames in any profile of this process, and for all its overloads and
 * instances of a template. */
uint64_t hpa_function_key(hpa_traits *traits, const hpa_frame *frame);
