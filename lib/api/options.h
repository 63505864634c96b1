/* What hpa_options_set fills in. Each call of the interface takes the part that concerns it. */
#pragma once

#include "base/option.h"
#include "base/setting.h"
#include "debuginfo/options.h"
#include "measure/budget_type.h"
#include "measure/measure.h"
#include "measure/tree_filter.h"
#include "readers/reader.h"
#include "transform/relation.h"
#include "transform/span.h"

enum { HPA_MOST_CHOICES = 2 };

#define HPA_GROUPING_NAMES "function|line|file|module|address|type|thread|label"

#define HPA_SORT_NAMES "size|name"
#define HPA_TREE_FILTER_NAMES "tiny|short-lived|zero-access|low-access|high-access"

struct hpa_options {
    hpa_pool *pool;
    hpa_named_options given; /* as they were set, in order */

    hpa_read_options reading;
    hpa_span span;
    bool has_span;
    hpa_debuginfo_options debuginfo;
    bool redacts;
    bool keeps_private; /* even in what is stored or published, where it is left out by default */
    hpa_select_options selecting;

    hpa_measure_choice choices[HPA_MOST_CHOICES]; /* the second is for a diff within one run */
    hpa_moment moments[HPA_MOST_CHOICES];
    size_t choice_count;
    hpa_setting threshold, top;
    bool sorts_by_name, top_down;
    hpa_tree_filter only;
    hpa_budgets budgets;
    bool is_heap_only; /* memory that the recorder could not see leaves no budget undecided */
    hpa_input_relation files_are;
    hpa_wrappers *wrappers; /* learnt from several profiles; NULL before the first */

    const char *target_format;
    bool root_per_input;
};

/* The rows of the options that the program's commands share. Their fields are in hpa_options. */
extern const hpa_option_info hpa_analysis_options[], hpa_resource_options[];

/* The row of any option that hpa_options_set takes, or NULL. */
const hpa_option_info *hpa_find_option(const char *name);

/* The defaults for NULL. */
const hpa_options *hpa_options_or_defaults(const hpa_options *options);

bool hpa_option_is_given(const hpa_options *options, const char *name);

/* Those that another command needs in order to see the same sites. */
hpa_named_options hpa_repeated_options(hpa_pool *pool, const hpa_options *options);

/* A copy that does not point into `options`. */
hpa_select_options hpa_copy_select_options(hpa_pool *pool, const hpa_options *options);
