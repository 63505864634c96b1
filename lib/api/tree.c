#include "api/tree.h"

#include "analysis/tree.h"
#include "api/entries.h"

static const double USUAL_THRESHOLD = 1, FILTERED_THRESHOLD = 0.5;

hpa_measure_choice hpa_choice_for_filter(hpa_measure_choice choice, hpa_tree_filter only)
{
    if (only != HPA_ONLY_ANY && !choice.metric)
        choice.metric = hpa_metric_table[hpa_tree_filter_metric(only)].name;
    return choice;
}

double hpa_usual_tree_threshold(hpa_tree_filter only)
{
    return only == HPA_ONLY_ANY ? USUAL_THRESHOLD : FILTERED_THRESHOLD;
}

hpa_tree_result *hpa_list_tree(hpa_pool *pool, const hpa_measure *measure, hpa_tree_options options)
{
    return hpa_tree_of(pool, measure, options);
}

static void *make_tree(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    const hpa_options *options = call->options;
    hpa_measure_choice choice = hpa_choice_for_filter(options->choices[0], options->only);
    hpa_tree_options shape = {
        .top_down = options->top_down,
        .threshold = hpa_setting_or(options->threshold, hpa_usual_tree_threshold(options->only)),
        .top = (size_t)options->top.value,
        .only = options->only,
        .with_metrics = true};
    return hpa_list_tree(pool, hpa_kept_measure(pool, call->selection, &choice), shape);
}

HPA_DEFINE_RESULT(tree, hpa_tree_entry)
