/* Snapshots, their bytes by stack, and the profile's clock. */
#pragma once

#include "base/varint.h"
#include "model/profile.h"

/* A snapshot's shares are pairs of varints: the step from the record before, then the bytes. */
typedef struct {
    hpa_buffer packed;
    uint64_t record;
} hpa_share_writer;

static inline void hpa_write_share(hpa_pool *pool, hpa_share_writer *writer, hpa_stack_id record,
                                   uint64_t bytes)
{
    hpa_append_varint(pool, &writer->packed, hpa_step_between(writer->record, record));
    hpa_append_varint(pool, &writer->packed, bytes);
    writer->record = record;
}

typedef struct {
    hpa_text rest;
    uint64_t record, bytes;
} hpa_share_reader;

static inline hpa_share_reader hpa_read_shares(const hpa_snapshot *snapshot)
{
    return (hpa_share_reader){.rest = snapshot->shares};
}

/* A record may come more than once. */
static inline bool hpa_next_share(hpa_share_reader *reader)
{
    hpa_text rest = reader->rest;
    uint64_t step;
    if (!hpa_take_varint(&rest, &step) || !hpa_take_varint(&rest, &reader->bytes))
        return false;
    reader->rest = rest;
    reader->record = hpa_after_step(reader->record, step);
    return true;
}

/* What one record allocated since the snapshot before that has `allocations`, and how many of its
 * blocks are live now. They are packed as four varints: the step from the record before, then
 * these figures. Records rise, and one with nothing allocated and nothing live is left out. */
typedef struct {
    uint64_t record, bytes, blocks, live_blocks;
} hpa_allocation;

static inline bool hpa_has_allocations(const hpa_snapshot *snapshot)
{
    return snapshot->detailed && snapshot->has_allocated;
}

void hpa_write_allocation(hpa_pool *pool, hpa_share_writer *writer, hpa_allocation allocation);

/* Start with a snapshot's `allocations` in `rest`, and a zeroed `allocation`. */
bool hpa_next_allocation(hpa_text *rest, hpa_allocation *allocation);

/* Copies the shares and allocations into the profile. */
void hpa_append_snapshot(hpa_profile *profile, hpa_snapshot snapshot);

/* The first with the most heap, a detailed one before others. NULL if there is none. */
const hpa_snapshot *hpa_largest_snapshot(const hpa_snapshots *snapshots, bool must_be_detailed);

/* Gives a metric a snapshot's heap as its total, and the bytes by stack of `tree`, if any. */
void hpa_charge_snapshot(hpa_profile *profile, hpa_metric metric, uint64_t heap,
                         const hpa_snapshot *tree);

/* A time as the user gives it. */
typedef struct {
    double amount;
    enum {
        HPA_OWN_UNITS,
        HPA_SECONDS,
        HPA_PERCENT_OF_RUN, /* its start is 0, and its end 100 */
        HPA_THE_PEAK
    } unit;
    const char *option; /* that gave it, for messages; NULL for "at" */
} hpa_moment;

/* Whether it can be told in ticks before the profile has been read. */
static inline bool hpa_is_absolute(hpa_moment moment)
{
    return moment.unit == HPA_OWN_UNITS || moment.unit == HPA_SECONDS;
}

/* Unless the moment is absolute, the profile must have snapshots. */
uint64_t hpa_moment_ticks(hpa_pool *pool, const hpa_profile *profile, hpa_moment moment);

/* The heap of a trace before its first event. */
extern const hpa_snapshot hpa_empty_start;

/* The profile must have a detailed snapshot. If it is of a whole trace and `may_be_empty`, the
 * nearest can be hpa_empty_start. */
const hpa_snapshot *hpa_nearest_detailed(hpa_pool *pool, const hpa_profile *profile,
                                         hpa_moment moment, bool may_be_empty);

/* The ticks at which a profile starts, which are 0 unless it is a span of a run, and ends. */
uint64_t hpa_start_time(const hpa_profile *profile);
uint64_t hpa_end_time(const hpa_profile *profile);

/* Whether its sums were worked out from single events, and not by the profiler. */
static inline bool hpa_is_trace(const hpa_profile *profile)
{
    return profile->coverage.is_trace;
}

static inline bool hpa_is_span(const hpa_profile *profile)
{
    return profile->coverage.is_span;
}

double hpa_time_in_units(const hpa_profile *profile, double ticks);

/* 0 if the clock counts something other than time. */
double hpa_seconds_per_unit(const hpa_profile *profile);
