/* The results of comparing the profiles of two or more builds. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif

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
