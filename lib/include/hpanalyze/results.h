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
} hpa_tree_entry;

/* From the allocation sites outward, down to 1% of the total, unless the options say otherwise. The
 * root comes first, and stands for the frames that all stacks share, if any. Each node comes before
 * its children, which add up to it. */
HPA_API hpa_tree_result *hpa_tree_new(const hpa_selection *selection, const hpa_options *options,
                                      hpa_error *error);
HPA_API const hpa_tree_entry *hpa_tree_at(const hpa_tree_result *tree, size_t index);
HPA_API void hpa_tree_free(hpa_tree_result *tree);
