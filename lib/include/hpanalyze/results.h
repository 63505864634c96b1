/* The results of analysing one selection. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif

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

/* A value of the measure, and the number of blocks that make it up. */
typedef struct hpa_amount {
    uint64_t value, blocks;
} hpa_amount;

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
    const char *type;        /* of the blocks, where the profiler records types */
    size_t types;            /* counted as `lines` is */
    const char *old_file;    /* for a change, where the same line was in the older build */
    uint32_t old_line;
    const struct hpa_callers *example; /* private: the largest stack through `called_from` */
} hpa_site_cause;

/* What was allocated in all, and what of that was still live at the end. A figure is 0 if the
 * profile does not record it, which hpa_profile_metric tells. */
typedef struct hpa_volume {
    uint64_t total_bytes, total_blocks, end_bytes, end_blocks;
} hpa_volume;

/* The same by the size of the blocks. */
typedef struct hpa_classed {
    hpa_volume all, classes[4]; /* small, medium, large and extra large */
} hpa_classed;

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

/* ---- Owners: the parts of the program among which the memory splits ---- */

typedef struct hpa_owners_result hpa_owners_result;

/* A function with all that it calls, on one path from main. */
typedef struct hpa_owner_entry {
    const hpa_measured *measured;
    const hpa_function *function;
    /* The path from the outermost function to this one, without recursion and library code. It has
     * `depth` functions, and then NULL. */
    const hpa_function *const *chain;
    size_t depth;
    size_t level; /* 0, or 1 for a part of the last entry of level 0 */
    bool is_self; /* it counts only what the function allocates itself */
    uint64_t value, blocks;
    uint64_t inferred; /* the part of `value` whose stacks were cut short, and placed by a guess */
    double margin;
    uint64_t old_value; /* in a diff */
    bool is_gone;       /* in a diff: `function` is the old build's, since it holds nothing now */
} hpa_owner_entry;

/* At most five entries, the largest first and each followed by its parts. Those of one level do not
 * overlap. There are none where the sites say the same, or unless frames are grouped by function.
 */
HPA_API hpa_owners_result *hpa_owners_new(const hpa_selection *selection,
                                          const hpa_options *options, hpa_error *error);
HPA_API const hpa_owner_entry *hpa_owners_at(const hpa_owners_result *owners, size_t index);
HPA_API void hpa_owners_free(hpa_owners_result *owners);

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
    size_t caller_count, callee_count;
} hpa_blame_entry;

/* Every function that holds anything. The first is the root, which calls each outermost frame; the
 * others follow by their total, or by name. */
HPA_API hpa_blame_result *hpa_blame_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_blame_entry *hpa_blame_at(const hpa_blame_result *blame, size_t index);

/* The entry of the function with that `id`, such as a caller. NULL if it holds nothing. */
HPA_API const hpa_blame_entry *hpa_blame_find(const hpa_blame_result *blame, uint32_t id);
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
    double margin;       /* 0 for a remainder */
    uint32_t frame_count, children;
    bool is_last; /* of its parent's children */

    /* Private: where its frames start in its stacks, which stacks those are, and their sums. */
    uint32_t first_frame, first_row, row_count;
    const uint64_t *metrics;
} hpa_tree_entry;

/* From the allocation sites outward, down to 1% of the total, unless the options say otherwise. The
 * root comes first, and stands for the frames that all stacks share, if any. Each node comes before
 * its children, which add up to it. */
HPA_API hpa_tree_result *hpa_tree_new(const hpa_selection *selection, const hpa_options *options,
                                      hpa_error *error);
HPA_API const hpa_tree_entry *hpa_tree_at(const hpa_tree_result *tree, size_t index);
HPA_API void hpa_tree_free(hpa_tree_result *tree);

/* ---- Leaks: what was still live at the end ---- */

typedef struct hpa_leaks_result hpa_leaks_result;

typedef struct hpa_place {
    const char *file, *module;
    uint32_t line;
} hpa_place;

typedef struct hpa_leak_entry {
    /* NULL for stacks that share `depth` frames; "remainder" for the sum of `count` smaller
     * entries; or "suppressed". */
    const char *kind;
    size_t count, depth;
    const hpa_function *const *frames; /* from the site outward */
    const hpa_place *const *places;    /* for each frame, the line that leaks most */
    const hpa_site_cause *cause;
    hpa_volume volume;
    double margin; /* of the metric that orders the entries */
    /* The bytes that a leak checker found lost: directly, and only through other lost blocks. */
    uint64_t direct_bytes, indirect_bytes;
} hpa_leak_entry;

/* One entry for each site, or with "depth" for each stack of that many frames. They are ordered by
 * "end-bytes", or by "end-blocks" if "metric" counts blocks, and cut by "top" and "threshold".
 * Those with a direct leak come first, and have its line and callers. */
HPA_API hpa_leaks_result *hpa_leaks_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_leak_entry *hpa_leaks_at(const hpa_leaks_result *leaks, size_t index);
HPA_API void hpa_leaks_free(hpa_leaks_result *leaks);

/* ---- Sizes: what each site allocates, by size class ---- */

typedef struct hpa_sizes_result hpa_sizes_result;

typedef struct hpa_size_entry {
    const hpa_function *function; /* NULL for the entry that sums the `count` smaller sites */
    size_t count;
    hpa_classed volume;
    double margin;     /* of the metric that orders the entries */
    uint64_t lifetime; /* the sum over its blocks, as the metric "lifetime" counts it */
} hpa_size_entry;

/* Ordered by "metric", which is one of the four in a volume, and cut by "top" and "threshold".
 * Fails if the profile does not record block sizes. */
HPA_API hpa_sizes_result *hpa_sizes_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_size_entry *hpa_sizes_at(const hpa_sizes_result *sizes, size_t index);
HPA_API void hpa_sizes_free(hpa_sizes_result *sizes);

/* ---- Bins: the histogram of block sizes ---- */

typedef struct hpa_bins_result hpa_bins_result;

typedef struct hpa_bin_entry {
    uint64_t min, max; /* in bytes, both included; `max` is UINT64_MAX if there is no upper end */
    hpa_volume volume;
    bool is_by_mean; /* only each stack's mean size is known, and all its blocks count at that */
} hpa_bin_entry;

/* One bin for each size, the smallest first. Fails if the profile does not record block sizes. */
HPA_API hpa_bins_result *hpa_bins_new(const hpa_selection *selection, const hpa_options *options,
                                      hpa_error *error);
HPA_API const hpa_bin_entry *hpa_bins_at(const hpa_bins_result *bins, size_t index);
HPA_API void hpa_bins_free(hpa_bins_result *bins);

/* ---- Rates: what was allocated over time ---- */

typedef struct hpa_rates_result hpa_rates_result;

typedef struct hpa_rate_entry {
    uint64_t start, end; /* in ticks of the profiler's clock */
    uint64_t bytes, blocks;
    double duration; /* in the profile's "time-unit" */
} hpa_rate_entry;

/* Adjoining intervals that add up to all that was allocated. Fails unless the profile is a trace.
 */
HPA_API hpa_rates_result *hpa_rates_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_rate_entry *hpa_rates_at(const hpa_rates_result *rates, size_t index);
HPA_API void hpa_rates_free(hpa_rates_result *rates);

/* ---- Graph: the calls, by mprof's rules ---- */

typedef struct hpa_graph_result hpa_graph_result;

/* A function's outgoing edges add up to its total. A block that passes through the function a
 * second time adds nothing, and marks that edge as cyclic. */
typedef struct hpa_graph_entry {
    const hpa_measured *measured;
    const hpa_function *caller; /* the root calls each outermost frame */
    const hpa_function *callee; /* NULL for what the caller allocates itself */
    bool is_cyclic;
    uint64_t value;
    hpa_classed volume;
} hpa_graph_entry;

/* Every edge, the largest first. */
HPA_API hpa_graph_result *hpa_graph_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_graph_entry *hpa_graph_at(const hpa_graph_result *graph, size_t index);

/* Every function but the root with its total, the largest first. */
HPA_API const hpa_call *hpa_graph_function_at(const hpa_graph_result *graph, size_t index);
HPA_API void hpa_graph_free(hpa_graph_result *graph);

/* ---- Lines: the memory of each source line ---- */

typedef struct hpa_lines_result hpa_lines_result;

typedef struct hpa_line_entry {
    const hpa_measured *measured;
    const hpa_function *function;
    const char *file; /* NULL, with the line 0, for the function's frames that have no line */
    uint32_t line;
    hpa_amount self, total; /* what the line allocates itself, and with all that it calls */
    double total_margin;
    const char *callee; /* the function or allocator that its largest stack calls */
} hpa_line_entry;

/* Every line of every stack, even if it holds nothing: by the function's id, then by file and line.
 * A block counts once for a line, however often that recurs in its stack. */
HPA_API hpa_lines_result *hpa_lines_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_line_entry *hpa_lines_at(const hpa_lines_result *lines, size_t index);
HPA_API void hpa_lines_free(hpa_lines_result *lines);

/* ---- Folds: the program's own functions that were taken for allocators ---- */

typedef struct hpa_folds_result hpa_folds_result;

typedef struct hpa_fold_entry {
    const char *name;
    const char *const *reasons; /* why it is taken for a wrapper; ends with NULL */
} hpa_fold_entry;

/* The wrappers that the selection folded, those that pass on the most memory first. */
HPA_API hpa_folds_result *hpa_folds_new(const hpa_selection *selection, const hpa_options *options,
                                        hpa_error *error);
HPA_API const hpa_fold_entry *hpa_folds_at(const hpa_folds_result *folds, size_t index);
HPA_API void hpa_folds_free(hpa_folds_result *folds);
