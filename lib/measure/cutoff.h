/* How many rows a result has. */
#pragma once

#include "base/setting.h"
#include "measure/measure.h"

typedef struct {
    hpa_setting threshold, top;
    bool is_complete; /* without either of the two, show every row and not just a screenful */
} hpa_row_limits;

static inline bool hpa_user_limits_rows(hpa_row_limits limits)
{
    return limits.threshold.is_given || limits.top.is_given;
}

/* Whether the view is left to pick what fits a screen. */
static inline bool hpa_wants_screenful(hpa_row_limits limits)
{
    return !limits.is_complete && !hpa_user_limits_rows(limits);
}

/* For a table that is a screenful by default wherever it goes, such as the summary's. */
static inline hpa_row_limits hpa_never_complete(hpa_row_limits limits)
{
    limits.is_complete = false;
    return limits;
}

/* Which rows of a sorted list are shown; the others make one counted remainder. */
typedef struct {
    double threshold;
    size_t top;        /* 0 is no limit */
    bool is_screenful; /* the user did not choose these limits */
} hpa_cutoff;

/* `threshold` and `top` make a screenful. Whoever sets one does not expect the other to cut too. */
static inline hpa_cutoff hpa_cutoff_of(hpa_row_limits limits, double threshold, size_t top)
{
    if (hpa_wants_screenful(limits))
        return (hpa_cutoff){threshold, top, true};
    return (hpa_cutoff){hpa_setting_or(limits.threshold, 0), (size_t)hpa_setting_or(limits.top, 0),
                        false};
}

static inline bool hpa_makes_the_cut(hpa_cutoff cutoff, size_t rank, uint64_t value, uint64_t total)
{
    return (!cutoff.top || rank < cutoff.top) && hpa_reaches(value, total, cutoff.threshold);
}

/* Whether the row after `shown` others is the last of `count`. "(1 more site)" would take as much
 * room as that row, so a screenful names it. */
static inline bool hpa_is_lone_remainder(hpa_cutoff cutoff, size_t shown, size_t count)
{
    return cutoff.is_screenful && shown + 1 == count;
}
