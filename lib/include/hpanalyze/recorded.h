/* Stacks, snapshots and events, as the profiler recorded them. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif

/* ---- Stacks as recorded: numbered from 0, allocation site first, nothing folded ---- */

typedef uint32_t hpa_stack_id;

/* What is not known is NULL or 0. */
typedef struct hpa_location {
    const char *function, *file, *module;
    uint32_t line;
    uint64_t address; /* of the code, as the profiler wrote it */
} hpa_location;

HPA_API size_t hpa_profile_stack_count(const hpa_profile *profile);

/* The frame at `level`, 0 being the innermost. False past the outermost. */
HPA_API bool hpa_stack_frame(const hpa_profile *profile, hpa_stack_id stack, size_t level,
                             hpa_location *location);

/* The offset of the same frame within its module. False if the profile does not record it. */
HPA_API bool hpa_stack_module_offset(const hpa_profile *profile, hpa_stack_id stack, size_t level,
                                     uint64_t *offset);

/* One stack's value of a metric. The stacks may add up to less than the whole profile. */
HPA_API bool hpa_stack_metric(const hpa_profile *profile, hpa_stack_id stack, const char *metric,
                              uint64_t *value);

/* ---- Snapshots: memory over time ---- */

/* Overhead and stacks are 0 where the profiler does not measure them: see the two flags. */
typedef struct hpa_sample {
    double time; /* in the profile's "time-unit" */
    uint64_t heap_bytes, extra_bytes, stack_bytes;
    bool has_extra_bytes, has_stack_bytes;
    bool detailed; /* whether its bytes are known by stack */
} hpa_sample;

/* The snapshot at `index`. False past the last. */
HPA_API bool hpa_profile_snapshot(const hpa_profile *profile, size_t index, hpa_sample *sample);

/* ---- Events ---- */

typedef enum hpa_event_kind {
    HPA_ALLOCATED,
    HPA_FREED,
    HPA_SEEN_LIVE,
    HPA_MAPPED,  /* an anonymous mapping, which is no part of the heap */
    HPA_UNMAPPED /* all or a part of one mapping */
} hpa_event_kind;

/* One call of malloc, free, mmap or munmap in a trace. Any other profile has only sums by stack,
 * and gives those: what was live at DHAT's peak and at its end are both HPA_SEEN_LIVE, told apart
 * by their time. A field with a has_ flag is present only where the format records it. */
typedef struct hpa_event {
    hpa_event_kind kind;
    hpa_stack_id stack; /* of the allocation or mapping, also when it is freed or unmapped */
    uint64_t bytes, blocks;
    double time; /* in the profile's "time-unit" */
    bool has_bytes, has_blocks, has_time;

    uint64_t address;
    uint64_t block_number; /* the profiler's own number for the block */
    uint64_t thread;       /* the thread that made this call */
    double lifetime;       /* of a freed block, in the profile's "time-unit" */
    uint32_t process;      /* counted from 1, or 0 if the trace does not tell processes apart */
    bool has_address, has_block_number, has_thread, has_lifetime;
    /* A reallocation is two events, since other threads may act between them: the old block is
     * freed, and the new one is allocated. Both have this flag, if the format tells. */
    bool is_reallocation;
} hpa_event;

/* Returns false to stop, and must return: neither throw nor jump out of it. While a file is being
 * read, only hpa_stack_frame and hpa_stack_module_offset may be called on the profile. */
typedef bool hpa_event_callback(const hpa_profile *profile, const hpa_event *event, void *context);

/* Reads like hpa_profile_read, and hands each event to `callback` on the way. */
HPA_API hpa_profile *hpa_profile_read_events(const char *path, hpa_event_callback *callback,
                                             void *context, hpa_error *error);

/* One HPA_SEEN_LIVE event for each stack of a detailed snapshot. False if there is no such
 * snapshot, or the callback stopped the walk. */
HPA_API bool hpa_snapshot_walk(const hpa_profile *profile, size_t index,
                               hpa_event_callback *callback, void *context);
