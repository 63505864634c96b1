/*
 * A faster way than trace.h to replay the mallocs and frees of a single process that is not
 * sampled, for a replay that has no listener and keeps no events. The blocks of stacks with very
 * many sizes are kept by ranges of sizes (replay_ranges.h).
 */
#pragma once

#include "model/replay.h"

/* How many calls can be fed at once. Fewer than some dozens are slower. */
enum { HPA_MOST_PLAIN_CALLS = 512 };

typedef struct {
    uint64_t address, bytes, thread;
    hpa_stack_id stack; /* HPA_NONE for a free */
} hpa_plain_call;

typedef struct hpa_plain_calls hpa_plain_calls;

/* It must be made before the replay's first event. */
hpa_plain_calls *hpa_plain_calls_new(hpa_pool *pool, hpa_replay *replay);

/* A free of a block that is not live changes nothing. If a new block has the address of a live one,
 * the earlier one stays unfreed. */
void hpa_replay_plain_calls(hpa_plain_calls *self, const hpa_plain_call *calls, size_t count);
