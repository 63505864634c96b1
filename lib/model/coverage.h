/*
 * What a profile covers: who recorded it, which run and process it is of, how that ended, and what
 * it leaves out. The gate, the warnings and the grouping of inputs all read this one record.
 *
 * A zeroed record shows nothing, and no budget passes on it. A reader adds only the evidence that
 * its file gives. Two more things belong to the coverage but vary within a profile, so they are
 * kept elsewhere: the sampling period is in each column's header (profile.h), and
 * transform/stack_coverage.h tells whether each stack is whole and named.
 */
#pragma once

#include "base/text.h"

/* What a profile can show about itself. A figure has an upper bound only if the evidence that it
 * needs is there. */
typedef enum {
    HPA_SHOWS_START,        /* the recording began with the process */
    HPA_SHOWS_END,          /* it goes on to the exit, or it is a whole dump */
    HPA_SHOWS_ALLOCATIONS,  /* it counted or sampled every allocation */
    HPA_SHOWS_LEAKS,        /* it counts every block that was lost at its end */
    HPA_SHOWS_REACHABLE,    /* it also counts the blocks that were still reachable then */
    HPA_SHOWS_CHILDREN,     /* no process that it stands for is known to be missing */
    HPA_SHOWS_WHOLE_RUN,    /* it is a run by itself, and not one of several files of a run */
    HPA_SHOWS_ALLOCATOR,    /* the recorder could see malloc, so a count of zero is a real zero */
    HPA_SHOWS_UNWINDING,    /* a stack ends early only at the profiler's limit on depth */
    HPA_SHOWS_WHOLE_STACKS, /* no stack ends early */
    HPA_EVIDENCE_KINDS
} hpa_evidence;

/* What an undamaged file of most formats shows. */
#define HPA_SHOWS_HEAP                                                                             \
    (1U << HPA_SHOWS_START | 1U << HPA_SHOWS_END | 1U << HPA_SHOWS_ALLOCATIONS                     \
     | 1U << HPA_SHOWS_LEAKS | 1U << HPA_SHOWS_REACHABLE | 1U << HPA_SHOWS_CHILDREN)

extern const char *const hpa_evidence_names[HPA_EVIDENCE_KINDS];

/* The known causes of missing evidence. */
typedef enum {
    HPA_CUT_OFF,            /* the file ends early, or the program crashed or failed */
    HPA_ATTACHED,           /* the profiler joined a process that was already running */
    HPA_DIFFERENCE,         /* the figures are changes over a span, as with Go's ?seconds=N */
    HPA_SUM_OF_DUMPS,       /* the figures may add up all dumps of a span, as Pyroscope's do */
    HPA_NO_SAMPLES,         /* a sampling profiler took no sample */
    HPA_HEAP_GROWTH,        /* it lists only the calls that made the allocator's heap grow */
    HPA_LEAKS_NOT_RECORDED, /* loss records are missing, or a leak check did not run */
    HPA_SUMS_DISAGREE,      /* a report's leaks do not add up to its summary */
    HPA_REACHABLE_NOT_RECORDED,
    HPA_NO_REPORT,         /* a log without a leak report, which is how a clean run looks */
    HPA_MISSING_PROCESSES, /* the run had processes that are not in the profile */
    HPA_UNSEEN_PROCESSES,  /* it had programs that our own recorder could not see into */
    HPA_LOST_EVENTS,       /* our own recorder's shared memory was damaged */
    HPA_MIXED_PROCESSES,   /* several processes wrote into one trace */
    HPA_SPAN_TOTALS,       /* what is in use is the whole heap, but the allocations are of a span */
    HPA_OMISSION_KINDS
} hpa_omission;

typedef struct {
    const char *code;   /* of its warning */
    uint32_t withdraws; /* the set of hpa_evidence that a profile with this omission lacks */
    const char *advice; /* how to record so that a budget can be judged */
} hpa_omission_info;

extern const hpa_omission_info hpa_omission_table[HPA_OMISSION_KINDS];

/* HPA_OMISSION_KINDS for the code of any other warning. */
hpa_omission hpa_omission_with_code(hpa_text code);

/* Why a process has memory that its recorder could not see. The numbers are stored in hpz files. */
typedef enum {
    HPA_UNSEEN_MAPPINGS, /* no better explanation: mmap, or an allocator of the program's own */
    HPA_UNSEEN_STATIC,
    HPA_UNSEEN_GO,
    HPA_UNSEEN_NODE,
    HPA_UNSEEN_JAVA,
    HPA_UNSEEN_PYTHON,
    HPA_UNSEEN_CAUSES
} hpa_unseen_cause;

#define HPA_UNKNOWN_AMOUNT UINT64_MAX

/* Every process has some stacks and static data outside its heap. Less than this is not noted. */
#define HPA_LEAST_UNSEEN_BYTES (4U << 20)

/* These stand for a filter and a span of which a file says only that there was one. */
#define HPA_UNKNOWN_FILTER "a filter"
#define HPA_UNKNOWN_SPAN "a span"

/* Throughout, 0 and NULL mean that the profile does not say. Strings belong to the profile. */
typedef struct {
    const char *recorder; /* figures are comparable only between profiles of one recorder */
    uint32_t evidence;    /* a set of hpa_evidence */
    uint32_t omissions;   /* a set of hpa_omission */

    /* The run. Only `hpanalyze run` knows these. */
    uint64_t recording;     /* a random number that all files of one invocation share */
    uint64_t repeat;        /* which of its runs this is, from 1 */
    uint64_t repeats;       /* how many runs it made */
    uint64_t run_processes; /* how many files this run has, if each process has its own */
    bool was_interrupted;   /* the program ended cleanly, but on Ctrl-C or SIGTERM */
    bool lacks_arguments;   /* the command's arguments were left out */

    /* The process. */
    uint64_t pid, parent_pid;
    uint64_t address_space; /* differs between processes, unless one is a fork of the other */
    uint64_t processes;     /* how many processes a log reports on */

    /* The sums of a trace were worked out from single events, and not by the profiler. */
    bool is_trace;
    /* The snapshots were made up or picked by a conversion, and are not all that was recorded. */
    bool has_converted_snapshots;

    /* A dump is taken while the program runs on, so what is live in it is in use, and no leak. */
    bool is_dump, has_sequence;
    uint64_t sequence;  /* its number among the dumps of its process */
    uint64_t unix_time; /* when it was taken, in nanoseconds */

    /* A sum of profiles. Its peak adds up their peaks, which need not have come at one time. */
    uint64_t merged;            /* how many profiles it sums */
    uint64_t largest_peak;      /* the highest peak-bytes of any one of them */
    uint64_t simultaneous_peak; /* the highest sum of the peaks of those that ran at one time */

    /* A span of a run, from `span_start` to the profile's end-time, in ticks. */
    bool is_span, ends_before_exit;
    uint64_t span_start;
    const char *span;       /* as the user asked for it: "50%..100%" */
    uint64_t span_overhang; /* the most bytes in snapshots that were asked for and are not kept */

    /* A profile that was written under --focus, --ignore, --where or --depth. */
    const char *filter;      /* "focus Cache::, ignore main" */
    bool dropped_incomplete; /* the filter dropped incomplete stacks, which may have matched it */
    bool has_filtered_peak;
    uint64_t filtered_peak; /* an upper bound on the peak of the kept stacks, or of a span */
    uint64_t depth;         /* the stacks were cut to this many frames */

    bool lacks_frames;     /* frames were hidden, folded or grouped before it was written */
    bool has_unsure_names; /* some come from a binary that may have been rebuilt since */
    uint64_t whole_below;  /* stacks with fewer frames than this are known to be whole */
    const char *own_peaks; /* the exact peaks of some groups of stacks; see transform/peak_memo.h */
    const char *process_spans; /* when each process held memory; see process_peaks.h */

    /* Private memory outside the heap that was recorded. */
    uint64_t unseen_bytes;      /* HPA_UNKNOWN_AMOUNT if there is some that was not measured */
    uint64_t unseen_cause;      /* an hpa_unseen_cause */
    const char *unseen_program; /* the name of the executable that has most of it */
} hpa_coverage;

static inline bool hpa_shows(const hpa_coverage *coverage, hpa_evidence evidence)
{
    return coverage->evidence >> evidence & 1;
}

static inline bool hpa_omits(const hpa_coverage *coverage, hpa_omission omission)
{
    return coverage->omissions >> omission & 1;
}

/* The record's single fields by name, for the code that stores or copies all of them. */
typedef struct {
    const char *name;
    enum { HPA_FLAG_FIELD, HPA_NUMBER_FIELD, HPA_STRING_FIELD } type;
    size_t offset;
} hpa_coverage_field;

/* It ends with a row that has no name. */
extern const hpa_coverage_field hpa_coverage_fields[];

#define HPA_COVERAGE_FIELD(type, coverage, field) (*(type *)((char *)(coverage) + (field)->offset))

/* The coverage of a profile that is made of two, such as a sum or a series of dumps. It shows only
 * what both show, and it lacks what either lacks. Its strings point into theirs. */
hpa_coverage hpa_combined_coverage(const hpa_coverage *a, const hpa_coverage *b);
