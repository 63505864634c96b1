/* The results of comparing the profiles of two or more builds. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif

/* One value over the runs of a build. */
typedef struct hpa_run_values {
    size_t runs;
    double median, least, most;
} hpa_run_values;

/* ---- Diff: what grew and what shrank ---- */

typedef struct hpa_diff_result hpa_diff_result;

/* From HPA_GREW on, a change is more than noise. */
typedef enum hpa_change_kind {
    HPA_UNCHANGED,
    HPA_WITHIN_PRECISION,  /* too small a change for the profiler to vouch for, or noise */
    HPA_CROSSED_THRESHOLD, /* seen on one side only, and small enough to be hidden on the other */
    HPA_GREW,
    HPA_SHRANK,
    HPA_APPEARED,
    HPA_VANISHED
} hpa_change_kind;

typedef struct hpa_diff_entry {
    const hpa_measured *measured;
    /* NULL on a side that lacks it. Their names differ if it was renamed. */
    const hpa_function *old_function, *new_function;
    const char *status;          /* as in the JSON of `hpanalyze diff`, such as "grew" */
    const hpa_site_cause *cause; /* of the change; it may be NULL after the fifteen largest */
    uint64_t old_self, new_self, old_total, new_total;
    uint64_t noise;            /* a change up to this is chance: of sampling, or between runs */
    const char *warning;       /* in the first entry: that the runs are not alike, or not repeats */
    uint32_t id;               /* of the function, in both builds */
    hpa_change_kind change;    /* the status as a number */
    bool is_renamed, is_moved; /* `is_moved` means that it is now in another file */

    /* Only the first entry has these. */
    const struct hpa_diff_entry *main_change; /* the site that moved the total most; may be NULL */
    size_t old_runs, new_runs;                /* after grouping */
    uint64_t precision;                       /* the profilers' threshold; 0 if neither has one */
    const char *noise_source; /* what a small change is within, such as "the sampling noise" */
    double hidden_growth;     /* under "focus", the growth of incomplete stacks that may match it */
} hpa_diff_entry;

/* The totals of both builds in one metric. */
typedef struct hpa_diff_total {
    const char *metric, *title;
    const char *why_not_compared; /* unless this is NULL, the fields below are empty */
    const char *unit;
    hpa_run_values old_values, new_values;
    double noise;  /* the medians differ this much by chance */
    bool is_count; /* if so, the next two are the medians as exact integers */
    uint64_t old_count, new_count;
    /* It depends on the machine's speed or load, and there are no repeats to measure that by. */
    bool is_wall_clock;
} hpa_diff_total;

/* A stack that changed between the median runs. Its values are measured as those of the entries. */
typedef struct hpa_diff_stack {
    uint64_t old_value, new_value;
    const char *status;
    hpa_change_kind change;
    size_t depth;
} hpa_diff_stack;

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
HPA_API const hpa_diff_total *hpa_diff_total_at(const hpa_diff_result *diff, size_t index);
/* The parts of the program among which the change of the total splits, between the median runs. */
HPA_API const hpa_owner_entry *hpa_diff_owner_at(const hpa_diff_result *diff, size_t index);
/* The stack with the largest change is first. */
HPA_API const hpa_diff_stack *hpa_diff_stack_at(const hpa_diff_result *diff, size_t index);
/* The `id` of the entry for a frame of a stack, where level 0 is the site. UINT32_MAX if there is
 * no such stack or level. */
HPA_API uint32_t hpa_diff_stack_function(const hpa_diff_result *diff, size_t index, size_t level);
HPA_API void hpa_diff_free(hpa_diff_result *diff);

/* ---- Check: whether budgets hold ---- */

typedef struct hpa_check_result hpa_check_result;

/* A recording can leave a value uncertain, so a budget may be neither kept nor exceeded. A gate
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

    /* The parts of the budget. */
    const char *metric, *title; /* "peak-bytes" and "Peak" */
    const char *pattern;        /* NULL for the whole selection, and for any one site */
    bool is_growth, is_per_site, is_percentage;
    double percent;
    uint64_t amount; /* beside a percentage, the growth that is allowed in any case */

    /* The true value lies between these bounds. The upper one may be infinite. */
    double lower_bound, upper_bound;
    double noise;      /* of the value or its growth: between runs, or from sampling */
    const char *basis; /* a sentence on how the value was found, if that is unusual; else NULL */
    hpa_run_values baseline_values, new_values;
    bool has_unrelated_runs;        /* the runs of a build are not known to be repeats */
    bool is_cut_off;                /* a recording ends before its program did */
    const char *const *other_sites; /* that exceed a budget for any one site too */
    size_t other_site_count;

    /* The cause. A decided growth has `changes`, and so has an exceeded size that rose since the
     * baseline. They list functions only, and belong to the check. Any other exceeded budget has
     * `sites`: the five largest, unless "top" is set. Both need recordings with stacks. */
    bool has_stacks;
    const hpa_diff_result *changes;
    const hpa_site_entry *sites;
    size_t site_count;
    const hpa_function *function; /* the one most responsible; may be NULL */
    const hpa_site_cause *cause;  /* its line and callers */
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

/* ---- Trend: steps and drifts over many builds ---- */

typedef struct hpa_trend_result hpa_trend_result;

enum { HPA_TREND_METRICS = 4 }; /* the most that a trend follows */

/* A value moves by `size`, in equal parts at each build from `first` to `last`. */
typedef struct hpa_shift {
    size_t first,
        last; /* builds count from 0; `first` is at least 1, and equals `last` for a step */
    double size;
    double error; /* the standard error of `size` */
} hpa_shift;

typedef struct hpa_trend_change {
    size_t metric;   /* an index for hpa_trend_metric_at */
    hpa_shift shift; /* of the metric's total */
    double before;   /* the total's level before the change */
    uint32_t site;   /* the index of the site with most of it; UINT32_MAX if there is none */
    double site_size;
    const uint32_t *other_sites; /* that changed with it, the largest first */
    size_t other_site_count;
    /* hpa_trend_explain sets these. The names are those that the site had at the time. */
    const char *name, *short_name;
    const hpa_site_cause *cause; /* may stay NULL */
} hpa_trend_change;

typedef struct hpa_trend_metric {
    const char *name, *unit;
    const double *totals; /* one for each build. All fields are empty if a later build lacked it */
    double noise;         /* the standard deviation between builds; it needs six of them */
} hpa_trend_metric;

typedef struct hpa_trend_label {
    const char *key, *value;
} hpa_trend_label;

typedef struct hpa_trend_build {
    const char *name;
    const hpa_trend_label *labels;
    size_t label_count;
} hpa_trend_build;

/* One function through all builds, under its latest name. */
typedef struct hpa_trend_site {
    const char *name, *short_name;
    uint64_t highest[HPA_TREND_METRICS]; /* in any build, for each metric */
} hpa_trend_site;

typedef struct hpa_trend_rename {
    size_t build; /* the first with the new name */
    uint32_t site;
    const char *from, *to;
} hpa_trend_rename;

/*
 * Add the builds from the oldest on, then finish the trend, and then read it. It keeps no stacks,
 * so only two builds need to be in memory at a time. It follows the option "metric", or else the
 * usual ones, and ignores a change below "threshold" percent of the total (1 by default). After a
 * failure, a trend can only be freed.
 */
HPA_API hpa_trend_result *hpa_trend_new(const hpa_options *options, hpa_error *error);
/* `previous` is the selection that was added last, or NULL for the first build. */
HPA_API bool hpa_trend_add(hpa_trend_result *trend, const char *name, const hpa_selection *previous,
                           const hpa_selection *selection, hpa_error *error);
HPA_API bool hpa_trend_finish(hpa_trend_result *trend, hpa_error *error);
/* The changes, by their first build and then by metric. */
HPA_API const hpa_trend_change *hpa_trend_at(const hpa_trend_result *trend, size_t index);
/* Finds the line and the callers of a change. Pass selections of the builds `shift.first - 1` and
 * `shift.last`, made as they were for hpa_trend_add. */
HPA_API bool hpa_trend_explain(hpa_trend_result *trend, size_t index, const hpa_selection *before,
                               const hpa_selection *after, hpa_error *error);
HPA_API const hpa_trend_metric *hpa_trend_metric_at(const hpa_trend_result *trend, size_t index);
HPA_API const hpa_trend_build *hpa_trend_build_at(const hpa_trend_result *trend, size_t index);
HPA_API const hpa_trend_site *hpa_trend_site_at(const hpa_trend_result *trend, size_t index);
HPA_API const hpa_trend_rename *hpa_trend_rename_at(const hpa_trend_result *trend, size_t index);
/* Writes a site's value in each build to `values`. False if there is no such site or metric. */
HPA_API bool hpa_trend_site_values(const hpa_trend_result *trend, size_t site, size_t metric,
                                   double *values);
HPA_API void hpa_trend_free(hpa_trend_result *trend);
