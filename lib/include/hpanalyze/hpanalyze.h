/*
 * hpanalyze: read a heap profile, and learn which code holds the memory.
 *
 *     hpa_error error;
 *     hpa_profile *profile = hpa_profile_read("massif.out.123", &error);
 *     hpa_selection *selection = profile ? hpa_selection_new(profile, NULL, &error) : NULL;
 *     hpa_sites_result *sites = selection ? hpa_sites_new(selection, NULL, &error) : NULL;
 *     const hpa_site_entry *first = sites ? hpa_sites_at(sites, 0) : NULL;
 *     if (first && first->function)
 *         printf("%s holds %" PRIu64 " bytes\n", first->function->short_name, first->value);
 *     hpa_sites_free(sites);
 *     hpa_selection_free(selection);
 *     hpa_profile_free(profile);
 *
 * The steps are those of the program, which makes the same calls:
 *
 *     file -> profile -> selection -> sites | blame | tree | diff | check
 *               |  \-> merge -> profile
 *               \-> a file of another format
 *
 * Lifetimes. Each handle has its own `free`, which takes NULL too. A selection needs its profile,
 * and a result its selection, so free them in the reverse order. Options are copied where needed,
 * and may be changed or freed at any time. What a handle hands out lives as long as the handle.
 *
 * Entries. A struct that the library hands out by pointer may gain fields at its end. Never copy,
 * allocate or step through one. A string or pointer in it that is not known is NULL.
 *
 * Text from a profile holds the bytes that the profiler wrote, which need not be UTF-8 and may hold
 * control characters.
 *
 * Threads. A profile does not change once read, so threads may share it. Any other handle, together
 * with the results made from it, is for one thread at a time. The library prints nothing, never
 * exits, and keeps no state between calls.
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
    HPA_STOPPED /* an event callback returned false, or the reader of a pipe has gone */
} hpa_status;

/* Filled in by a call that fails. Wherever one is asked for, NULL is allowed. */
typedef struct hpa_error {
    hpa_status status;
    uint64_t line;      /* in a text input, from 1; otherwise 0 */
    uint64_t offset;    /* how far the (decompressed) input had been read */
    char message[1024]; /* whole, with the file's name and the position */
} hpa_error;

/* ---- Options ---- */

/* Each call takes those that concern it. Wherever options are asked for, NULL is the defaults. */
typedef struct hpa_options hpa_options;

HPA_API hpa_options *hpa_options_new(hpa_error *error);
HPA_API void hpa_options_free(hpa_options *options);

/*
 * Names and values are those of the program's options, without the dashes: ("focus", "Cache::").
 * Messages spell them as the program does: "--focus".
 * An option without a value takes NULL, "true" or "false". One that may be repeated adds up.
 *
 *     reading     from, input-metric, limit, at, between, symbols, sysroot, debuginfod, redact,
 *                 jobs
 *     selecting   focus, ignore, hide, where, alloc-fn, keep-fn, keep-allocators, by, depth,
 *                 full-names, suppressions
 *     measuring   metric, snapshot, at
 *     results     threshold, top; sort for blame; top-down and only for a tree
 *     checking    max, max-growth, heap-only; files-are, also for a diff
 *     merging     root-per-input
 *     writing     to, metric, snapshot, at, threshold
 *
 * Give the same options to every step: an event trace is read once, and keeps only what the options
 * then ask for. "keep-events", which is no option of the program's, makes it keep enough to find
 * the exact peak of any selection. "survey-pages" likewise makes it keep what hpa_rss_new needs.
 */
HPA_API bool hpa_options_set(hpa_options *options, const char *name, const char *value,
                             hpa_error *error);

/* ---- Profiles ---- */

/* What one profiler recorded: figures summed by stack, and snapshots where it has them. */
typedef struct hpa_profile hpa_profile;

/* Reads a file of any known format, compressed or not; "-" is standard input. NULL on failure. */
HPA_API hpa_profile *hpa_profile_read(const char *path, hpa_error *error);

/* The same with options: from a path, or to the end of a descriptor, which stays open. For bytes in
 * memory, pass a pipe or a memfd. `name` is what messages call the input. */
HPA_API hpa_profile *hpa_profile_read_path(const char *path, const hpa_options *options,
                                           hpa_error *error);
HPA_API hpa_profile *hpa_profile_read_descriptor(int descriptor, const char *name,
                                                 const hpa_options *options, hpa_error *error);

/* The span of a run that the option "between" names, without reading the file again. It is exact
 * for a trace that was read with "keep-events". Free it before `profile`, whose stacks it shares.
 */
HPA_API hpa_profile *hpa_profile_span(const hpa_profile *profile, const hpa_options *options,
                                      hpa_error *error);

HPA_API void hpa_profile_free(hpa_profile *profile);

/* One of "format", "command", "unit" and "time-unit". NULL if the profile does not record it. */
HPA_API const char *hpa_profile_property(const hpa_profile *profile, const char *name);

/* The warning at `index`, and its code: "cut-off" for a file that ends early. NULL past the last.
 */
HPA_API const char *hpa_profile_warning(const hpa_profile *profile, size_t index);
HPA_API const char *hpa_profile_warning_code(const hpa_profile *profile, size_t index);

/*
 * Describes the profile's metric at `index`. NULL past the last, and for another property than:
 *
 *     "name"       such as "peak-bytes"
 *     "counts"     "bytes" (of the profile's "unit"), "blocks" or "time"
 *     "precision"  "exact"; "threshold" if small stacks are left out; "sampled" for an estimate
 */
HPA_API const char *hpa_profile_metric_property(const hpa_profile *profile, size_t index,
                                                const char *property);

/* The whole profile's value of a metric, such as "peak-bytes". False if it is not recorded. */
HPA_API bool hpa_profile_metric(const hpa_profile *profile, const char *metric, uint64_t *value);

/* ---- Selections ---- */

/* A profile's stacks after the filters, with allocators folded into their callers and frames
 * grouped into functions. Every analysis starts from one. */
typedef struct hpa_selection hpa_selection;

HPA_API hpa_selection *hpa_selection_new(const hpa_profile *profile, const hpa_options *options,
                                         hpa_error *error);
HPA_API void hpa_selection_free(hpa_selection *selection);

/* Which of a program's own functions are allocators is judged from the profile. Before profiles are
 * compared, show each to the options, so that all are folded alike. Nothing of it is kept. */
HPA_API bool hpa_options_learn_allocators(hpa_options *options, const hpa_profile *profile,
                                          hpa_error *error);

/* A profile of its own with just the selected stacks, to be merged or written. */
HPA_API hpa_profile *hpa_selection_to_profile(const hpa_selection *selection, hpa_error *error);

/* ---- Merging ---- */

/* The sum of many profiles. It keeps nothing of them, so each can be freed once it is added. */
typedef struct hpa_merge hpa_merge;

HPA_API hpa_merge *hpa_merge_new(const hpa_options *options, hpa_error *error);

/* `name` is for messages, and for the root frame under "root-per-input". Fails for other units, or
 * if no metric is left in common; the merge can then only be freed. */
HPA_API bool hpa_merge_add(hpa_merge *merge, const hpa_profile *profile, const char *name,
                           hpa_error *error);

/* Call it once. The profile belongs to the merge. */
HPA_API hpa_profile *hpa_merge_finish(hpa_merge *merge, hpa_error *error);

/* After that, one line on what was dropped and what the sums mean, or NULL. */
HPA_API const char *hpa_merge_note(const hpa_merge *merge);
HPA_API void hpa_merge_free(hpa_merge *merge);

/* ---- Writing ---- */

/* What a written file could not hold. */
typedef struct hpa_losses hpa_losses;

/* Writes `path` whole or not at all, or standard output for NULL. The format is the option "to", or
 * else follows from the name; ".gz" or ".zst" compresses. NULL on failure. */
HPA_API hpa_losses *hpa_profile_export(const hpa_profile *profile, const char *path,
                                       const hpa_options *options, hpa_error *error);

/* One line on what was left out or made up. NULL if the file holds everything. */
HPA_API const char *hpa_losses_note(const hpa_losses *losses);
HPA_API void hpa_losses_free(hpa_losses *losses);

/* ---- The other subjects ---- */

#include "results.h"

#include "findings.h"

#include "resident.h"

#include "comparing.h"

#include "recorded.h"

#ifdef __cplusplus
}
#endif

#endif
