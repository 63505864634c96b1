/*
 * Each call needs a slot of the table of live blocks and the sums of its kind or range, and both
 * are seldom in the cache. So a batch of calls goes through several passes, and each asks for the
 * memory that the next one needs. The plain version would finish one call before it took the next.
 */
#include "model/plain_calls.h"

#include "model/address_table.h"
#include "model/replay_ranges.h"

enum { AHEAD = 32 }; /* how many calls before its turn a slot is asked for */

#define LARGEST_RANGED (UINT32_C(1) << 31)

/* What the passes find out about one call. */
typedef struct {
    uint64_t hash; /* of the address */
    uint32_t kind; /* or a range, with HPA_RANGED; HPA_NONE for a free of no live block */
    uint32_t size; /* of a block in a range */
} step;

typedef struct {
    uint64_t size, least, most; /* of the block, and of those that go to the same place */
    hpa_stack_id record;
    uint32_t kind; /* as above; before the lookup, only HPA_RANGED or 0 */
} lookup;

/* The latest ranges of a stack: one whose `bits` are even, and one whose `bits` are odd. These take
 * far less of the cache than the replay's index of all ranges. */
typedef struct {
    uint32_t ids[2];          /* with HPA_RANGED */
    uint8_t bits_plus_one[2]; /* 0 where there is none yet */
} recent_ranges;

struct hpa_plain_calls {
    hpa_pool *pool;
    hpa_replay *replay;
    hpa_address_table blocks;
    HPA_VEC(recent_ranges) recent; /* by record */
    step steps[HPA_MOST_PLAIN_CALLS + AHEAD];
    lookup lookups[HPA_MOST_PLAIN_CALLS];
    uint32_t freed[HPA_MOST_PLAIN_CALLS + 1]; /* from 1, the kinds of frees, without repeats */
};

hpa_plain_calls *hpa_plain_calls_new(hpa_pool *pool, hpa_replay *replay)
{
    hpa_plain_calls *self = HPA_NEW(pool, hpa_plain_calls, 1);
    self->pool = pool;
    self->replay = replay;
    replay->feeds_ranges = true;
    return self;
}

static inline lookup start_lookup(const hpa_plain_calls *self, const hpa_plain_call *call)
{
    const hpa_index *kinds = &self->replay->kind_index;
    __builtin_prefetch(&self->replay->live_by_record.items[call->stack], 1);
    if (call->bytes <= LARGEST_RANGED && hpa_goes_into_range(self->replay, call->stack)) {
        __builtin_prefetch(&self->recent.items[call->stack]);
        uint64_t most = UINT64_C(1) << hpa_bits_of_range(call->bytes);
        return (lookup){call->bytes, most > 1 ? most / 2 + 1 : 0, most, call->stack, HPA_RANGED};
    }
    if (kinds->slots)
        __builtin_prefetch(&kinds->slots[hpa_hash_of_kind(call->stack, call->bytes) & kinds->mask]);
    return (lookup){call->bytes, call->bytes, call->bytes, call->stack, 0};
}

/* Lists the allocations whose kind or range must be looked up, and returns how many those are. A
 * stack mostly allocates several times in a row, so the others are like the one before them. Each
 * allocation's `kind` is its place in that list for now. */
static size_t list_lookups(hpa_plain_calls *self, const hpa_plain_call *calls, size_t count)
{
    lookup last = {.record = HPA_NONE};
    size_t lookups = 0;
    for (size_t i = 0; i < count; i++) {
        const hpa_plain_call *call = &calls[i];
        step *next = &self->steps[i];
        next->hash = hpa_hash_of_address(call->address);
        __builtin_prefetch(&self->blocks.tags[next->hash & self->blocks.mask], 1);
        if (call->stack == HPA_NONE)
            continue;
        if (call->stack != last.record || call->bytes < last.least || call->bytes > last.most)
            self->lookups[lookups++] = last = start_lookup(self, call);
        next->kind = (uint32_t)lookups - 1;
        next->size = (uint32_t)call->bytes;
    }
    return lookups;
}

static uint32_t range_of(hpa_plain_calls *self, const lookup *wanted)
{
    recent_ranges *recent = &self->recent.items[wanted->record];
    uint32_t bits = hpa_bits_of_range(wanted->size);
    if (recent->bits_plus_one[bits % 2] != bits + 1) {
        recent->bits_plus_one[bits % 2] = (uint8_t)(bits + 1);
        recent->ids[bits % 2] =
            HPA_RANGED | hpa_intern_range(self->replay, wanted->record, wanted->size);
    }
    return recent->ids[bits % 2];
}

/* Asks for the sums of a kind or range, and returns where they name their record. Unless this is
 * inlined early, GCC finds that it has no effect, and drops the calls. */
__attribute__((always_inline)) static inline const hpa_stack_id *
prefetch_sums(const hpa_replay *replay, uint32_t kind)
{
    if (!(kind & HPA_RANGED)) {
        __builtin_prefetch(&replay->kinds.items[kind], 1);
        return &replay->kinds.items[kind].record;
    }
    const hpa_size_range *range = &replay->ranges.items[kind & ~HPA_RANGED];
    __builtin_prefetch(range, 1);
    __builtin_prefetch(&range->max, 1);
    return &range->record;
}

static void look_up(hpa_plain_calls *self, size_t count)
{
    for (lookup *each = self->lookups; each < self->lookups + count; each++) {
        each->kind = each->kind ? range_of(self, each)
                                : hpa_intern_kind(self->replay, each->record, each->size);
        prefetch_sums(self->replay, each->kind);
    }
}

/* Gives each free the kind of its block. */
static void pair_frees(hpa_plain_calls *self, const hpa_plain_call *calls, size_t count)
{
    size_t freed = 0;
    hpa_address_table blocks = self->blocks; /* a copy can stay in registers */
    for (size_t i = 0; i < AHEAD; i++)
        hpa_prefetch_address(&blocks, self->steps[i].hash);
    for (size_t i = 0; i < count; i++) {
        step *next = &self->steps[i];
        hpa_prefetch_address(&blocks, next[AHEAD].hash);
        const hpa_addressed_block *live = hpa_take_address(&blocks, calls[i].address, next->hash);
        if (calls[i].stack != HPA_NONE) {
            next->kind = self->lookups[next->kind].kind;
            hpa_add_address(&blocks,
                            (hpa_addressed_block){calls[i].address, next->kind, next->size},
                            next->hash);
        } else if (!live) {
            next->kind = HPA_NONE;
        } else {
            next->kind = live->kind;
            next->size = live->size;
            self->freed[freed + 1] = live->kind;
            freed += live->kind != self->freed[freed];
        }
    }
    self->blocks = blocks;
    for (size_t i = 1; i <= freed; i++)
        __builtin_prefetch(
            &self->replay->live_by_record.items[*prefetch_sums(self->replay, self->freed[i])], 1);
}

static void add_up(const hpa_plain_calls *self, const hpa_plain_call *calls, size_t count)
{
    hpa_replay *replay = self->replay;
    for (size_t i = 0; i < count; i++) {
        step next = self->steps[i];
        bool frees = calls[i].stack == HPA_NONE;
        if (!(next.kind & HPA_RANGED)) {
            hpa_replay_event(replay, next.kind, frees);
            const hpa_block_kind *kind = &replay->kinds.items[next.kind];
            hpa_count_in_record(replay, kind->record, kind->size, frees);
        } else if (!frees) {
            hpa_allocate_in_range(replay, next.kind, next.size);
        } else if (next.kind != HPA_NONE) {
            hpa_free_in_range(replay, next.kind, next.size);
        }
    }
}

void hpa_replay_plain_calls(hpa_plain_calls *self, const hpa_plain_call *calls, size_t count)
{
    hpa_replay *replay = self->replay;
    hpa_reserve_addresses(self->pool, &self->blocks, count);
    while (replay->live_by_record.count < replay->profile->records.count) {
        HPA_PUSH(replay->pool, replay->live_by_record, 0);
        HPA_PUSH(self->pool, self->recent, (recent_ranges){0});
    }
    look_up(self, list_lookups(self, calls, count));
    pair_frees(self, calls, count);
    add_up(self, calls, count);
    replay->profile->names_blocks |= replay->event > 0;
    hpa_check_count(replay->profile, self->blocks.count);
    hpa_pool_rare_sizes(replay);
}
