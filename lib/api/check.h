/* The verdicts on the budgets of some options. */
#pragma once

#include "api/entries.h"

/* Of an exceeded budget on a run of several programs: the one that grew most, or else has most. */
typedef struct {
    const char *name; /* NULL if there is none */
    enum { HPA_PROGRAM_HAS_MOST, HPA_PROGRAM_GREW, HPA_PROGRAM_IS_NEW } kind;
    double values[HPA_SIDES]; /* its own figures, if `has_values` */
    bool has_values;
} hpa_blamed_program;

/* A public entry, and the measure that formats its values and has the symbols of its sites. */
typedef struct {
    hpa_check_entry entry;
    const hpa_measure *measure;
    hpa_blamed_program program;
    bool is_step;   /* the entry's baseline is the previous build. Without one, its limit is NaN */
    bool is_unlike; /* the two sides were not recorded alike */
    bool has_slack; /* the baseline is so high that the budget has over twice its intended room */
} hpa_checked_budget;

struct hpa_check_result {
    hpa_pool *pool;
    HPA_VEC(hpa_checked_budget) budgets;
};

/* As hpa_check_new, but it also judges "max-step" against the runs of the previous build. If there
 * are none, those budgets are undecided for the reason given, a sentence without its full stop. */
hpa_check_result *hpa_check_budgets(hpa_pool *pool, const hpa_comparison_call *call,
                                    hpa_selections previous, const char *why_no_previous);

/* These fail for a fault that would void every verdict, so that it can be reported before a new run
 * is recorded. */
void hpa_require_budgets(hpa_pool *pool, const hpa_options *options, bool has_baseline);
void hpa_require_whole_baseline(hpa_pool *pool, const hpa_profile *baseline);

/* Fails if a filter matches no frame in any of the runs, or if the filters leave no stack. */
void hpa_require_working_filters(hpa_pool *pool, const hpa_selections *runs);

/* Whether a profile is empty although neither its reader nor a verdict will say why. */
bool hpa_is_inexplicably_empty(const hpa_profile *profile);
