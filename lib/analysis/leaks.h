/* What stayed unfreed, by site or by stack. */
#pragma once

#include "analysis/cause.h"
#include "analysis/usage.h"

typedef struct {
    const hpa_row *row; /* one of the group's, which all share its first `depth` functions */
    uint32_t depth;
    hpa_usage usage;
    double variance;        /* from sampling, of the figure that leaks are ranked by */
    hpa_contributions rows; /* those that leak */

    /* Set by hpa_describe_leak. */
    hpa_cause cause;
    const hpa_frame **places; /* for each level, the line that leaks most */
} hpa_leak;
typedef HPA_VEC(hpa_leak) hpa_leaks;

/* Stacks with anything unfreed, told apart by `depth` frames (0: all), largest first. */
hpa_leaks hpa_leaks_of(hpa_pool *pool, const hpa_selection *selection, uint32_t depth,
                       bool by_counts);

/* For the few that are shown. It uses up the leak's `rows`. */
void hpa_describe_leak(hpa_pool *pool, const hpa_selection *selection, hpa_leak *leak);
