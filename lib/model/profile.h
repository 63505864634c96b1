/* The model: what any profiler recorded, with nothing lost and nothing invented. */
#pragma once

#include "base/hash.h"
#include "base/limit.h"
#include "model/coverage.h"
#include "model/format_traits.h"
#include "model/metric.h"
#include "model/survey.h"

typedef uint32_t hpa_frame_id;
typedef uint32_t hpa_mapping_id; /* counted from 1; 0 is none */
typedef uint32_t hpa_labels_id;  /* counted from 1; 0 is the empty set */

/* Such as thread=worker-1 on a record, or commit=4f2a on a profile. */
typedef struct {
    const char *key, *value;
} hpa_label;
typedef HPA_VEC(hpa_label) hpa_labels;

/* What came of looking for a binary on this machine. Never stored. */
typedef enum {
    HPA_BINARY_NOT_SOUGHT,
    HPA_BINARY_MISSING,
    HPA_BINARY_DIFFERS,
    HPA_BINARY_STRIPPED, /* found, but not its debug information */
    HPA_BINARY_USED,
} hpa_binary_state;

/* A binary or a part of one, as the process had it loaded. */
typedef struct {
    const char *path;
    const char *build_id; /* lower-case hexadecimal; NULL is unknown */
    uint64_t start, end;  /* `end` is not included; both are 0 if unknown */
    uint64_t file_offset; /* of `start` */
    /* With `has_bias`, address - bias is an address of the ELF file, and the range is not needed.
     * A format that writes the file's own addresses has a bias of 0. */
    uint64_t bias;
    bool has_bias;
    bool has_return_addresses; /* its frames' addresses follow the call: look up address - 1 */
    hpa_binary_state binary;
} hpa_mapping;

/* The numbers of the enumerations in this file that say so are stored in hpz files. */
typedef enum {
    HPA_FRAME_CODE = 0,
    HPA_FRAME_THRESHOLD = 1, /* stacks that the profiler left out as too small; stored */
    HPA_FRAME_REMAINDER = 2, /* memory that no stack explains; `function` says why */
    HPA_FRAME_INPUT = 3,     /* outermost in a merged profile; `function` names the input */
    HPA_FRAME_KINDS
} hpa_frame_kind;

/* The language that a frame's code is written in. The numbers are stored in hpz files. */
typedef enum {
    HPA_LANGUAGE_UNKNOWN, /* the file does not say, so the rules go by names and source files */
    HPA_LANGUAGE_C,
    HPA_LANGUAGE_CXX,
    HPA_LANGUAGE_RUST,
    HPA_LANGUAGE_GO,
    HPA_LANGUAGE_PYTHON,
    HPA_LANGUAGE_JAVASCRIPT,
    HPA_LANGUAGE_JAVA,
    HPA_LANGUAGES
} hpa_language;

/* As the profiler wrote it. Strings are interned, so equal ones are one pointer; NULL is unknown.
 */
typedef struct {
    const char *function, *file, *module;
    const char *label; /* the whole frame, where the format has it as one string */
    uint64_t address;
    uint64_t offset; /* the module offset if there is a module; else from the function's start */
    uint32_t line;
    uint32_t homonym; /* tells apart the symbols of one name, where no file does */
    hpa_mapping_id mapping;
    uint8_t kind;
    uint8_t language; /* an hpa_language */
    bool has_offset;
    bool is_inlined; /* known to be inlined into the next frame outward */
} hpa_frame;

/* One row of the file. Two may have the same stack, because their maxima do not add up. */
typedef struct {
    const hpa_frame_id *frames; /* allocation site first */
    uint32_t depth;
    hpa_labels_id labels;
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

/* How far a column's figures can be trusted. The kinds are stored in hpz files. */
typedef struct {
    enum { HPA_EXACT, HPA_ABOVE_THRESHOLD, HPA_SAMPLED, HPA_PRECISIONS } kind;
    /* HPA_ABOVE_THRESHOLD: smaller stacks are left out; in hundredths of a percent.
     * HPA_SAMPLED: the mean bytes between two samples, or 0 if the file does not say. */
    uint64_t amount;
} hpa_precision;

/* What a profile says of one of its columns. */
typedef struct {
    hpa_metric_info info;
    hpa_precision precision;
    hpa_labels_id labels; /* what all of its figures have in common */
} hpa_column_header;

typedef struct {
    uint64_t number, time, heap, extra, stacks;
    /* Massif's clock can step back a little. `time` never does; the profiler wrote this much less.
     */
    uint64_t clock_rewind;
    uint64_t rss;                               /* if has_rss */
    uint64_t allocated_bytes, allocated_blocks; /* since the start, if has_allocated */
    bool detailed, marked_peak, has_rss, has_allocated;
    hpa_text shares;      /* if detailed: live bytes by record, packed as timeline.h says */
    hpa_text allocations; /* if detailed and has_allocated: likewise, what each record allocated */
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
    HPA_FACT_END_TIME,
    HPA_FACT_PEAK_TIME,
    HPA_FACT_TICKS_PER_UNIT, /* where times are fractions of their unit; otherwise 1 */
    HPA_FACT_SHORT_LIFETIME, /* the longest mean lifetime that counts as short */
    HPA_FACT_THRESHOLD,      /* the profiler's own, in hundredths of a percent */
    HPA_FACT_HAS_OVERHEAD,   /* snapshots hold overhead and stack bytes */
    HPA_FACT_REALLOC_STAYS,  /* a reallocated block stays with its first allocation */
    HPA_FACT_EXACT_SIZES,    /* `sizes` holds single sizes, not classes */
    HPA_FACT_SMALL_BOUND,
    HPA_FACT_MEDIUM_BOUND,
    HPA_FACT_LARGE_BOUND,
    HPA_FACT_OPEN_BIN, /* mpatrol's last bin starts at this size */
    HPA_FACT_PEAK_RSS,
    HPA_FACT_MOST_LIVE_BLOCKS,
    HPA_FACT_RESERVED_BYTES,
    HPA_FACT_INTERNAL_BYTES,
    HPA_FACT_SUPPRESSED_BYTES, /* what the profiler's own suppressions kept out of end-bytes */
    HPA_FACT_SUPPRESSED_BLOCKS,
    HPA_FACT_SUPPRESSED_RECORDS, /* how many stacks they kept out, where it tells no size */
    HPA_FACT_PEAK_RSS_OF_RUN,    /* in a span: that of the whole run */
    HPA_FACTS
} hpa_fact;
_Static_assert(HPA_FACTS <= 32, "a set of facts is a 32-bit word");

extern const char *const hpa_property_names[HPA_PROPERTIES];
extern const char *const hpa_fact_names[HPA_FACTS];

typedef struct {
    const char *code, *message;
} hpa_note;
typedef HPA_VEC(hpa_note) hpa_notes;

struct hpa_profile {
    hpa_pool *pool;
    hpa_limits limits;
    const char *properties[HPA_PROPERTIES];
    uint64_t facts[HPA_FACTS];
    uint32_t known_facts;
    hpa_coverage coverage;
    hpa_format_traits format_traits;
    hpa_labels metadata; /* free keys, each once, in the order in which they were set */

    hpa_interner strings;
    hpa_interner label_sets; /* arrays of hpa_label; see labels.h */
    HPA_VEC(hpa_mapping) mappings;
    HPA_VEC(hpa_frame) frames;
    HPA_VEC(hpa_record) records;
    hpa_index mapping_index, frame_index, record_index;
    uint64_t frames_in_records;
    struct {
        hpa_frame_id *end;
        size_t count;
    } room_for_frames; /* in front of the last record's */

    /* A column has a value for each record. What its sum lacks of the total has no stack. */
    uint32_t metrics;
    uint64_t totals[HPA_COLUMNS];
    uint64_t *columns[HPA_COLUMNS];
    hpa_column_header headers[HPA_COLUMNS];

    hpa_size_rows sizes;              /* by record, then by size */
    hpa_size_rows bins;               /* of the whole profile, where `sizes` is coarser */
    HPA_VEC(hpa_access_run) accesses; /* by record, then by offset */
    hpa_snapshots snapshots;
    hpa_surveys surveys;   /* of the resident set */
    hpa_snapshots moments; /* of an event trace, asked for when it was read; never stored */
    const struct hpa_event_log *event_log; /* likewise; see event_log.h */
    hpa_strings suppressions;
    hpa_notes warnings;
    const char *name;   /* what messages call its file; never stored */
    bool names_blocks;  /* its trace says which block each free is of; never stored */
    const char *remark; /* on how it was made, for whoever asked for it; never stored */
    /* What selections have worked out about its frames, for the next one to use; never stored. */
    struct hpa_frame_knowledge *knowledge;
    const char *whole_command; /* the command before hpa_redact changed it, or NULL; never stored */
};

/* The profile has a pool of its own, under `parent`. */
hpa_profile *hpa_profile_new(hpa_pool *parent, const hpa_limits *limits);

static inline bool hpa_has(const hpa_profile *profile, hpa_metric metric)
{
    if (metric == HPA_SPACETIME)
        return profile->snapshots.count > 0;
    return profile->metrics & HPA_BIT(metric);
}

/* Describes any metric of a profile, and a well-known one even if the profile lacks it. */
static inline const hpa_metric_info *hpa_metric_of(const hpa_profile *profile, hpa_metric metric)
{
    return &profile->headers[metric].info;
}

/* The columns that a profile stores, further ones included. Spacetime is not among them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `metric` is a declarator. */
#define HPA_EACH_COLUMN(metric, profile)                                                           \
    for (hpa_metric metric = hpa_next_column(profile, 0); metric < HPA_COLUMNS;                    \
         metric = hpa_next_column(profile, metric + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline hpa_metric hpa_next_column(const hpa_profile *profile, hpa_metric from)
{
    uint32_t rest = profile->metrics >> from;
    return rest ? from + (hpa_metric)__builtin_ctz(rest) : HPA_COLUMNS;
}

static inline bool hpa_knows(const hpa_profile *profile, hpa_fact fact)
{
    return profile->known_facts & HPA_BIT(fact);
}

/* The command as it was recorded, even if the profile has been redacted since. May be NULL. */
static inline const char *hpa_command_of(const hpa_profile *profile)
{
    return profile->whole_command ? profile->whole_command
                                  : profile->properties[HPA_PROPERTY_COMMAND];
}

static inline const char *hpa_name_of(const hpa_profile *profile)
{
    return profile->name ? profile->name : "the recording";
}

/* Whether a stack that reaches no entry point, such as main, may lack its outer frames. */
static inline bool hpa_may_be_cut(const hpa_profile *profile, const hpa_record *stack)
{
    return !hpa_shows(&profile->coverage, HPA_SHOWS_WHOLE_STACKS)
           && stack->depth >= profile->coverage.whole_below;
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

/* Notes an omission, withdraws the evidence that it contradicts, and adds its warning. */
void hpa_omit(hpa_profile *profile, hpa_omission omission, const char *message);

/* Copies the strings. */
void hpa_set_coverage(hpa_profile *profile, hpa_coverage coverage);

/* The "intern" functions find an equal entry that they made before; "append" always adds one. */
hpa_frame_id hpa_intern_frame(hpa_profile *profile, hpa_frame frame);
hpa_frame_id hpa_append_frame(hpa_profile *profile, hpa_frame frame);
hpa_stack_id hpa_intern_record(hpa_profile *profile, hpa_record record);
hpa_stack_id hpa_append_record(hpa_profile *profile, hpa_record record);

static inline hpa_record hpa_record_of(const hpa_ids *frames)
{
    return (hpa_record){.frames = frames->items, .depth = (uint32_t)frames->count};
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

/* "app" for "./build/app --fast". NULL if the profile does not say. */
const char *hpa_program_name(hpa_pool *pool, const hpa_profile *profile);
