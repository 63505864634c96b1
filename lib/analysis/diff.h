/* What changed between two measures: of two profiles, or of two moments of one. */
#pragma once

#include "analysis/matching.h"
#include "analysis/sites.h"
#include "measure/noise.h"

enum { HPA_CHANGE_KINDS = HPA_VANISHED + 1 };
extern const char *const hpa_change_names[HPA_CHANGE_KINDS];

/* Each array has the old side first. Values are in the diff's scale. */
typedef struct {
    hpa_symbol_id symbols[HPA_SIDES]; /* in each side's selection; HPA_NONE where it has none */
    uint64_t self[HPA_SIDES], total[HPA_SIDES];
    uint64_t noise;       /* its own value changes this much by chance */
    hpa_change_kind kind; /* of its own value */
    hpa_relation relation;
} hpa_changed_function;

typedef struct {
    const hpa_row *rows[HPA_SIDES]; /* one of each side's; NULL where it has none */
    uint64_t values[HPA_SIDES];
    double variance; /* of the change, from sampling */
    hpa_change_kind kind;
} hpa_changed_stack;

typedef struct hpa_diff {
    const hpa_measure *measures[HPA_SIDES];
    double scale; /* as in a measure, and the same for both sides */
    uint64_t totals[HPA_SIDES];
    uint64_t precision; /* the profilers' threshold; 0 if neither has one */
    uint64_t noise;     /* the total changes this much by chance: by sampling, or between runs */
    hpa_spread spreads[HPA_SIDES]; /* of the totals, over each side's runs */
    double variances[HPA_SIDES];   /* of the totals, from sampling */

    /* A function of the diff is the same code on both sides, whatever its address, line, build
     * directory or hash. They are numbered as matched; `order` has those that hold anything, the
     * largest change of their own first. */
    HPA_VEC(hpa_changed_function) functions;
    uint32_t *function_of_symbol[HPA_SIDES];
    hpa_ids order;
} hpa_diff;

typedef HPA_VEC(hpa_changed_stack) hpa_changed_stacks;

hpa_diff hpa_diff_of_pair(const hpa_measure *old, const hpa_measure *newer, hpa_matchings *known);

/* The run with the median total. */
const hpa_measure *hpa_middle_measure(const hpa_measures *runs);

/* Compares several runs on each side. Totals and functions have their medians, which need not add
 * up; `measures`, and so stacks and causes, are those of each side's middle run. */
hpa_diff hpa_diff_of_runs(const hpa_measures runs[HPA_SIDES], hpa_matchings *known);

/* The most that a measure's profiler may have left out of any one stack, in the measure's scale. */
uint64_t hpa_threshold_of(const hpa_measure *measure);

/* The stacks that changed, the largest change first. Two count as one if they share their site and
 * their first `most_callers` callers outside library code. SIZE_MAX compares all frames. */
hpa_changed_stacks hpa_diff_stacks(const hpa_diff *diff, size_t most_callers);
