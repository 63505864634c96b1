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
 * the exact peak of any selection.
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

/* ---- What results are made of ---- */

/* What the values of a result measure. */
typedef struct hpa_measured {
    const char *metric; /* such as "peak-bytes"; "live-bytes" at a snapshot or a moment */
    const char *unit;
    double scale;     /* a value counts this many units: 1, except for "spacetime" */
    uint64_t total;   /* of the whole selection */
    bool has_blocks;  /* if not, every count of blocks is 0 */
    bool is_estimate; /* if so, a margin is half the width of the 95% confidence interval */
} hpa_measured;

/* What counts as one frame: a function, unless the option "by" says otherwise. */
typedef struct hpa_function {
    uint32_t id; /* tells namesakes apart within one selection */
    const char *name, *short_name;
    const char *kind; /* NULL for code; else what it stands for, such as "root" or "threshold" */
    const char *file, *module;
    uint32_t line; /* 0 unless frames are grouped by line or address */
} hpa_function;

/* Where most of a site's figure, or of its change, comes from. */
typedef struct hpa_site_cause {
    const char *file, *module;
    uint32_t line;
    const char *caller;
    size_t lines, callers;   /* 0 if that one has more than half; else how many share the figure */
    const char *called_from; /* "load_index < main" */
    const char *through;     /* the containers and allocators that were folded into it */
} hpa_site_cause;

/* ---- Sites: the code that asks for memory ---- */

typedef struct hpa_sites_result hpa_sites_result;

typedef struct hpa_site_entry {
    const hpa_measured *measured;
    const hpa_function *function; /* NULL for the entry that sums the `count` smaller sites */
    const hpa_site_cause *cause;
    size_t count;
    uint64_t value, blocks;
    double margin;
} hpa_site_entry;

/* The rows of the summary: the ten largest sites of 0.5% or more, unless "top" or "threshold" is
 * set; then the sum of the others; then what is not code. Together they are the total. Under a
 * filter the default is the peak of the selected stacks, and not that of the whole heap. */
HPA_API hpa_sites_result *hpa_sites_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);

/* NULL past the last, as for every result. */
HPA_API const hpa_site_entry *hpa_sites_at(const hpa_sites_result *sites, size_t index);
HPA_API void hpa_sites_free(hpa_sites_result *sites);

/* ---- Blame: each function with its callers and callees ---- */

typedef struct hpa_blame_result hpa_blame_result;

/* The memory that passes between a function and one caller or callee. */
typedef struct hpa_call {
    const hpa_function *function;
    uint64_t value, blocks;
} hpa_call;

/* A block counts once for a function, however often that recurs in its stack. */
typedef struct hpa_blame_entry {
    const hpa_measured *measured;
    const hpa_function *function;
    uint64_t self, self_blocks;   /* what it allocates itself */
    uint64_t total, total_blocks; /* with all that it calls */
    double self_margin, total_margin;
    const hpa_call *const *callers, *const *callees; /* largest first; each list ends with NULL */
} hpa_blame_entry;

/* Every function that holds anything. The first is the root, which calls each outermost frame; the
 * others follow by their total, or by name. */
HPA_API hpa_blame_result *hpa_blame_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_blame_entry *hpa_blame_at(const hpa_blame_result *blame, size_t index);
HPA_API void hpa_blame_free(hpa_blame_result *blame);

/* ---- Tree: stacks, merged for as long as they are alike ---- */

typedef struct hpa_tree_result hpa_tree_result;

typedef struct hpa_tree_entry {
    const hpa_measured *measured;
    const hpa_function *const *frames; /* a run without a branch; ends with NULL */
    /* NULL, or for a node without frames: "self", the stacks that end at its parent, or
     * "remainder", the sum of `count` children below the threshold. */
    const char *kind;
    size_t count;
    size_t parent, level; /* both 0 for the root */
    uint64_t value, blocks;
    bool is_significant; /* if not, it is listed only for a descendant that is */
} hpa_tree_entry;

/* From the allocation sites outward, down to 1% of the total, unless the options say otherwise. The
 * root comes first, and stands for the frames that all stacks share, if any. Each node comes before
 * its children, which add up to it. */
HPA_API hpa_tree_result *hpa_tree_new(const hpa_selection *selection, const hpa_options *options,
                                      hpa_error *error);
HPA_API const hpa_tree_entry *hpa_tree_at(const hpa_tree_result *tree, size_t index);
HPA_API void hpa_tree_free(hpa_tree_result *tree);

/* ---- Diff: what grew and what shrank ---- */

typedef struct hpa_diff_result hpa_diff_result;

typedef struct hpa_diff_entry {
    const hpa_measured *measured;
    /* NULL on a side that lacks it. Their names differ if it was renamed. */
    const hpa_function *old_function, *new_function;
    const char *status;          /* as in the JSON of `hpanalyze diff`, such as "grew" */
    const hpa_site_cause *cause; /* of the change; only the fifteen largest have one */
    uint64_t old_self, new_self, old_total, new_total;
    uint64_t noise;      /* a change up to this is chance: of sampling, or between runs */
    const char *warning; /* in the first entry: that the runs are not alike, or not repeats */
} hpa_diff_entry;

/*
 * Compares one or more profiles on each side. They are grouped by what they show, or as the option
 * "files-are" says: the dumps of one process count as one run, and so do the processes of one run.
 * Several runs are compared by their medians. For two moments of one run, pass it on
 * both sides and set "snapshot" or "at" twice. The first entry has the totals and no function; the
 * others follow by the change in what they allocate themselves, the largest first.
 */
HPA_API hpa_diff_result *hpa_diff_new(const hpa_selection *const *old_runs, size_t old_count,
                                      const hpa_selection *const *new_runs, size_t new_count,
                                      const hpa_options *options, hpa_error *error);
HPA_API const hpa_diff_entry *hpa_diff_at(const hpa_diff_result *diff, size_t index);
HPA_API void hpa_diff_free(hpa_diff_result *diff);

/* ---- Check: whether budgets hold ---- */

typedef struct hpa_check_result hpa_check_result;

/* A recording can leave a figure uncertain, so a budget may be neither kept nor exceeded. A gate
 * passes only if every entry `is_kept`. */
typedef struct hpa_check_entry {
    const char *budget; /* "max-growth peak-bytes=5%" */
    bool is_kept, is_exceeded;
    const char *why_undecided; /* if it is neither: the bounds, and how to record better */
    double value, limit;
    bool has_baseline;
    double baseline;
    const char *site;    /* of a budget for any one site: the worst */
    const char *warning; /* that the budget is tighter than the noise */
} hpa_check_entry;

/* Judges the options "max" and "max-growth", in that order, on profiles that are grouped as for a
 * diff. A "max" holds for every run, and a growth is that of the medians if the runs are repeats.
 * There need be no old run, except for a growth. Fails if there is no budget, or a pattern matches
 * nothing. */
HPA_API hpa_check_result *hpa_check_new(const hpa_selection *const *old_runs, size_t old_count,
                                        const hpa_selection *const *new_runs, size_t new_count,
                                        const hpa_options *options, hpa_error *error);
HPA_API const hpa_check_entry *hpa_check_at(const hpa_check_result *check, size_t index);
HPA_API void hpa_check_free(hpa_check_result *check);

/* ---- Merging ---- */

/* The sum of many profiles. It keeps nothing of them, so each can be freed once it is added. */
typedef struct hpa_merge hpa_merge;

HPA_API hpa_merge *hpa_merge_new(const hpa_options *options, hpa_error *error);

/* `name` is for messages, and for the root frame under "root-per-input". Fails for other units, or
 * if no metric is left in common; the merge can then only be freed. */
HPA_API bool hpa_merge_add(hpa_merge *merge, const hpa_profile *profile, const char *name,
                           hpa_error *error);

/* Call it once. The profile belongs to the merge. */
HPA_API const hpa_profile *hpa_merge_finish(hpa_merge *merge, hpa_error *error);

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

/* The short way, which does not tell the losses. `format` is a value of the option "to". */
HPA_API bool hpa_profile_write(const hpa_profile *profile, const char *format, const char *path,
                               hpa_error *error);

/* ---- Stacks as recorded: numbered from 0, allocation site first, nothing folded ---- */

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

/* One call of malloc or free in a trace. Any other profile has only sums by stack, and gives those:
 * what was live at DHAT's peak and at its end are both HPA_SEEN_LIVE, told apart by their time. */
typedef struct hpa_event {
    hpa_event_kind kind;
    hpa_stack_id stack; /* of the allocation, also when the block is freed */
    uint64_t bytes, blocks;
    double time;
    bool has_bytes, has_blocks, has_time;
} hpa_event;

/* Returns false to stop, and must return: neither throw nor jump out of it. While a file is being
 * read, only hpa_stack_frame may be called on the profile. */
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
