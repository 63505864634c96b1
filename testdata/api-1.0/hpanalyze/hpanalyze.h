/*
 * hpanalyze: read heap profiles into one model, walk it, and write it in another format.
 *
 *     hpa_error error;
 *     hpa_profile *profile = hpa_profile_read("massif.out.123", &error);
 *     uint64_t peak;
 *     if (profile && hpa_profile_metric(profile, "peak-bytes", &peak))
 *         printf("%" PRIu64 "\n", peak);
 *     hpa_profile_free(profile);
 *
 * The library prints nothing, never exits and keeps no global state. A profile does not change
 * once read, so threads may share it. Every string it returns lives as long as the profile, and
 * holds the bytes that the profiler wrote, which need not be UTF-8.
 */
#ifndef HPANALYZE_H
#define HPANALYZE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HPA_API __attribute__((visibility("default")))

/* The library's version, as "MAJOR.MINOR.PATCH". */
HPA_API const char *hpa_version(void);

/* ---- Errors ---- */

typedef enum hpa_status {
    HPA_OK,
    HPA_UNSUPPORTED, /* the request is wrong, or this profile cannot answer it */
    HPA_BAD_INPUT,   /* unreadable, malformed, or past a limit */
    HPA_BAD_OUTPUT,
    HPA_NO_MEMORY,
    HPA_STOPPED /* an event callback returned false */
} hpa_status;

/* Filled in by a call that fails. Wherever one is asked for, NULL is allowed. */
typedef struct hpa_error {
    hpa_status status;
    uint64_t line;      /* in a text input, from 1; otherwise 0 */
    uint64_t offset;    /* how far the (decompressed) input had been read */
    char message[1024]; /* whole, with the file's name and the position */
} hpa_error;

/* ---- Profiles ---- */

typedef struct hpa_profile hpa_profile;

/* Reads a file of any known format, compressed or not; "-" is standard input. NULL on failure. */
HPA_API hpa_profile *hpa_profile_read(const char *path, hpa_error *error);

HPA_API void hpa_profile_free(hpa_profile *profile);

/* Writes `path` whole or not at all, in a format named as for `hpanalyze convert --to`. */
HPA_API bool hpa_profile_write(const hpa_profile *profile, const char *format, const char *path,
                               hpa_error *error);

/* One of "format", "command", "unit" and "time-unit". NULL if the profile does not record it. */
HPA_API const char *hpa_profile_property(const hpa_profile *profile, const char *name);

/* The warning at `index`, such as that the file was cut off. NULL past the last. */
HPA_API const char *hpa_profile_warning(const hpa_profile *profile, size_t index);

/* The whole profile's value of a metric, such as "peak-bytes". False if it is not recorded. */
HPA_API bool hpa_profile_metric(const hpa_profile *profile, const char *metric, uint64_t *value);

/* ---- Stacks: numbered from 0, allocation site first ---- */

typedef uint32_t hpa_stack_id;

/* What is not known is NULL or 0. */
typedef struct hpa_location {
    const char *function, *file, *module;
    uint32_t line;
    uint64_t address;
} hpa_location;

HPA_API size_t hpa_profile_stack_count(const hpa_profile *profile);

/* The frame at `level`, 0 being the innermost. False past the outermost. */
HPA_API bool hpa_stack_frame(const hpa_profile *profile, hpa_stack_id stack, size_t level,
                             hpa_location *location);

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

typedef enum hpa_event_kind { HPA_ALLOCATED, HPA_FREED, HPA_SEEN_LIVE } hpa_event_kind;

/* One call of malloc or free in a trace; the sum of many in any other profile. */
typedef struct hpa_event {
    hpa_event_kind kind;
    hpa_stack_id stack; /* of the allocation, also when the block is freed */
    uint64_t bytes, blocks;
    double time;
    bool has_bytes, has_blocks, has_time;
} hpa_event;

/* Returns false to stop. While a file is being read, only hpa_stack_frame may be called. */
typedef bool hpa_event_callback(const hpa_profile *profile, const hpa_event *event, void *context);

/* Reads like hpa_profile_read, and hands each event to `callback` on the way. */
HPA_API hpa_profile *hpa_profile_read_events(const char *path, hpa_event_callback *callback,
                                             void *context, hpa_error *error);

/* One HPA_SEEN_LIVE event for each stack of a detailed snapshot. False if there is no such
 * snapshot, or the callback stopped the walk. */
HPA_API bool hpa_snapshot_walk(const hpa_profile *profile, size_t index,
                               hpa_event_callback *callback, void *context);

#ifdef __cplusplus
}
#endif

#endif
