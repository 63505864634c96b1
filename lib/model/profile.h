/* The model: what any profiler recorded, with nothing lost and nothing invented. */
#pragma once

#include "base/hash.h"
#include "base/limit.h"
#include "model/metric.h"

typedef uint32_t hpa_frame_id;

/* The numbers of the enumerations in this file that say so are stored in hpz files. */
typedef enum {
    HPA_FRAME_CODE = 0,
    HPA_FRAME_THRESHOLD = 1, /* stacks that the profiler left out as too small; stored */
    HPA_FRAME_REMAINDER = 2, /* memory that no stack explains; `function` says why */
    HPA_FRAME_INPUT = 3,     /* outermost in a merged profile; `function` names the input */
    HPA_FRAME_KINDS
} hpa_frame_kind;

/* As the profiler wrote it. Strings are interned, so equal ones are one pointer; NULL is unknown.
 */
typedef struct {
    const char *function, *file, *module;
    const char *label; /* the whole frame, where the format has it as one string */
    uint64_t address;
    uint64_t offset; /* from the function's start; from the module's if there is a module */
    uint32_t line;
    uint32_t homonym; /* tells apart the symbols of one name, where no file does */
    uint32_t kind;
    uint32_t has_offset;
} hpa_frame;

/* One row of the file. Two may have the same stack, because their maxima do not add up. */
typedef struct {
    const hpa_frame_id *frames; /* allocation site first */
    uint32_t depth;
    const char *type; /* TraceMalloc's type name, or Memcheck's kind of leak */
} hpa_record;

typedef struct {
    uint64_t total_bytes, total_blocks, end_bytes, end_blocks;
} hpa_usage;

#define HPA_OPEN_ENDED UINT64_MAX

/* The blocks of one size, or of a range of sizes. */
typedef struct {
    uint64_t min, max;
    hpa_usage usage;
    hpa_stack_id record;
} hpa_size_row;
typedef HPA_VEC(hpa_size_row) hpa_size_rows;

enum { HPA_SATURATED_ACCESSES = 65535, HPA_LONGEST_ACCESSED_BLOCK = 65536 };

/* `length` bytes of a record's blocks, following the run before, were each accessed `count` times.
 */
typedef struct {
    hpa_stack_id record;
    uint32_t length, count;
} hpa_access_run;

typedef struct {
    uint64_t number, time, heap, extra, stacks;
    /* Massif's clock can step back a little. `time` never does; the profiler wrote this much less.
     */
    uint64_t clock_rewind;
    bool detailed, marked_peak;
    hpa_text shares; /* if detailed: bytes by record, packed as timeline.h says */
} hpa_snapshot;
typedef HPA_VEC(hpa_snapshot) hpa_snapshots;

typedef enum {
    HPA_PROPERTY_FORMAT,
    HPA_PROPERTY_PROFILER,
    HPA_PROPERTY_COMMAND,
    HPA_PROPERTY_DESCRIPTION,
    HPA_PROPERTY_UNIT, /* what the metrics "in bytes" count */
    HPA_PROPERTY_TIME_UNIT,
    HPA_PROPERTY_ROOT_LABEL,
    HPA_PROPERTY_MODE,
    HPA_PROPERTY_VERB,
    HPA_PROPERTY_ONE_UNIT,
    HPA_PROPERTY_BLOCKS,
    HPA_PROPERTY_MILLION_TICKS,
    HPA_PROPERTIES
} hpa_property;

#define HPA_UNIT_BYTES "bytes"
#define HPA_UNIT_COPIED "copied-bytes"
#define HPA_UNIT_MAPPED "mapped-bytes"

typedef enum {
    HPA_FACT_PID,
    HPA_FACT_END_TIME,
    HPA_FACT_PEAK_TIME,
    HPA_FACT_TICKS_PER_UNIT,    /* where times are fractions of their unit; otherwise 1 */
    HPA_FACT_SHORT_LIFETIME,    /* the longest mean lifetime that counts as short */
    HPA_FACT_THRESHOLD,         /* the profiler's own, in hundredths of a percent */
    HPA_FACT_HAS_OVERHEAD,      /* snapshots hold overhead and stack bytes */
    HPA_FACT_STACKS_MAY_BE_CUT, /* the profiler keeps only so many frames */
    HPA_FACT_REALLOC_STAYS,     /* a reallocated block stays with its first allocation */
    HPA_FACT_EXACT_SIZES,       /* `sizes` holds single sizes, not classes */
    HPA_FACT_SMALL_BOUND,
    HPA_FACT_MEDIUM_BOUND,
    HPA_FACT_LARGE_BOUND,
    HPA_FACT_OPEN_BIN, /* mpatrol's last bin starts at this size */
    HPA_FACT_PEAK_RSS,
    HPA_FACT_MOST_LIVE_BLOCKS,
    HPA_FACT_RESERVED_BYTES,
    HPA_FACT_INTERNAL_BYTES,
    HPA_FACT_MERGED, /* how many profiles this one sums */
    HPA_FACTS
} hpa_fact;

extern const char *const hpa_property_names[HPA_PROPERTIES];
extern const char *const hpa_fact_names[HPA_FACTS];

typedef struct {
    const char *code, *message;
} hpa_note;
typedef HPA_VEC(hpa_note) hpa_notes;

#define HPA_CUT_OFF "cut-off"

struct hpa_profile {
    hpa_pool *pool;
    hpa_limits limits;
    const char *properties[HPA_PROPERTIES];
    uint64_t facts[HPA_FACTS];
    uint32_t known_facts;

    hpa_interner strings;
    HPA_VEC(hpa_frame) frames;
    HPA_VEC(hpa_record) records;
    hpa_index frame_index, record_index;
    uint64_t frames_in_records;

    /* A column has a value for each record. What its sum lacks of the total has no stack. */
    uint32_t metrics;
    uint64_t totals[HPA_STORED_METRICS];
    uint64_t *columns[HPA_STORED_METRICS];

    hpa_size_rows sizes;              /* by record, then by size */
    hpa_size_rows bins;               /* of the whole profile, where `sizes` is coarser */
    HPA_VEC(hpa_access_run) accesses; /* by record, then by offset */
    hpa_snapshots snapshots;
    hpa_snapshots moments; /* of an event trace, asked for when it was read; never stored */
    hpa_strings suppressions;
    hpa_notes warnings;
};

/* The profile has a pool of its own, under `parent`. */
hpa_profile *hpa_profile_new(hpa_pool *parent, const hpa_limits *limits);

static inline bool hpa_has(const hpa_profile *profile, hpa_metric metric)
{
    if (metric == HPA_SPACETIME)
        return profile->snapshots.count > 0;
    return metric < HPA_STORED_METRICS && (profile->metrics & HPA_BIT(metric));
}

static inline bool hpa_knows(const hpa_profile *profile, hpa_fact fact)
{
    return profile->known_facts & HPA_BIT(fact);
}

/* 0 for a metric that the profile lacks: ask hpa_has before showing it. */
static inline uint64_t hpa_record_value(const hpa_profile *profile, hpa_stack_id record,
                                        hpa_metric metric)
{
    return profile->columns[metric] ? profile->columns[metric][record] : 0;
}

bool hpa_counts_bytes(const hpa_profile *profile);
const hpa_note *hpa_find_note(const hpa_notes *notes, const char *code);

/* ---- Building ---- */

/* Interns a string. Empty text is NULL. */
const char *hpa_profile_string(hpa_profile *profile, hpa_text text);
void hpa_set_property(hpa_profile *profile, hpa_property property, const char *value);
void hpa_set_fact(hpa_profile *profile, hpa_fact fact, uint64_t value);

/* Keeps the first warning of each code. */
void hpa_warn(hpa_profile *profile, const char *code, const char *message);

/* The "intern" functions find an equal entry that they made before; "append" always adds one. */
hpa_frame_id hpa_intern_frame(hpa_profile *profile, hpa_frame frame);
hpa_frame_id hpa_append_frame(hpa_profile *profile, hpa_frame frame);
hpa_stack_id hpa_intern_record(hpa_profile *profile, hpa_record record);
hpa_stack_id hpa_append_record(hpa_profile *profile, hpa_record record);

static inline hpa_record hpa_record_of(const hpa_ids *frames)
{
    return (hpa_record){frames->items, (uint32_t)frames->count, NULL};
}

/* Adds a frame to a stack that is being read, within the limit on depth. */
static inline void hpa_extend_stack(hpa_pool *pool, const hpa_profile *profile, hpa_ids *stack,
                                    hpa_frame_id frame)
{
    hpa_check_limit(pool, &profile->limits, HPA_LIMIT_DEPTH, stack->count + 1);
    HPA_PUSH(pool, *stack, frame);
}

static inline void hpa_check_count(const hpa_profile *profile, uint64_t count)
{
    hpa_check_limit(profile->pool, &profile->limits, HPA_LIMIT_COUNT, count);
}

void hpa_enable_metrics(hpa_profile *profile, uint32_t set);
void hpa_drop_metrics(hpa_profile *profile, uint32_t set);

/* Adds to a record and to the total. With HPA_NONE for a record, to the total alone. */
void hpa_charge(hpa_profile *profile, hpa_stack_id record, hpa_metric metric, uint64_t amount);

/* Ends the building: sorts the sizes, and fails unless all parts fit within their wholes. After
 * it, no sum over records can overflow. */
void hpa_profile_finish(hpa_profile *profile);
