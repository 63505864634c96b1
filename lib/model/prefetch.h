/* A pass over a large profile's stacks would wait for memory at nearly each of them. */
#pragma once

#include "model/profile.h"

enum { HPA_STACKS_AHEAD = 12 };

static inline void hpa_prefetch_frames(const hpa_frame_id *frames, uint32_t depth)
{
    __builtin_prefetch(frames);
    __builtin_prefetch(frames + depth);
}

/* For a loop that is at `index` of a vector of records or rows: fetches a later one's frames. */
#define HPA_PREFETCH_STACK(vec, index)                                                             \
    ((size_t)(index) + HPA_STACKS_AHEAD < (vec).count                                              \
         ? hpa_prefetch_frames((vec).items[(index) + HPA_STACKS_AHEAD].frames,                     \
                               (vec).items[(index) + HPA_STACKS_AHEAD].depth)                      \
         : (void)0)
