#include "api/tree.h"

#include "api/entries.h"
#include "api/handle.h"

static const double USUAL_THRESHOLD = 1, FILTERED_THRESHOLD = 0.5;

hpa_measure_choice hpa_choice_for_filter(hpa_measure_choice choice, hpa_tree_filter only)
{
    if (only != HPA_ONLY_ANY && !choice.metric)
        choice.metric = hpa_metric_table[hpa_tree_filter_metric(only)].name;
    return choice;
}

static const char *kind_of(const hpa_node *node)
{
    if (node->folded)
        return "remainder";
    return !node->frame_count && node->parent != HPA_NONE ? "self" : NULL;
}

hpa_tree_result *hpa_list_tree(const hpa_measure *measure, hpa_row_limits limits, bool top_down,
                               hpa_tree_filter only)
{
    hpa_pool *pool = measure->pool;
    hpa_tree_options shape = {
        .top_down = top_down,
        .threshold = hpa_setting_or(limits.threshold,
                                    only == HPA_ONLY_ANY ? USUAL_THRESHOLD : FILTERED_THRESHOLD),
        .top = (size_t)limits.top.value,
        .only = only,
        .with_metrics = true};
    hpa_tree_result *self = HPA_NEW(pool, hpa_tree_result, 1);
    self->tree = hpa_tree_of(pool, measure, shape);
    const hpa_measured *measured = hpa_measured_by(measure);
    hpa_functions functions = hpa_functions_of(pool, measure->selection);
    HPA_EACH (node, self->tree.nodes) {
        const hpa_function **frames = HPA_NEW(pool, const hpa_function *, node->frame_count + 1);
        for (uint32_t i = 0; i < node->frame_count; i++)
            frames[i] = hpa_function_of(&functions, hpa_node_symbol(&self->tree, node, i));
        HPA_PUSH(pool, self->entries,
                 (hpa_tree_entry){.measured = measured,
                                  .frames = frames,
                                  .kind = kind_of(node),
                                  .parent = node->parent == HPA_NONE ? 0 : node->parent,
                                  .level = node->level,
                                  .count = node->folded,
                                  .value = node->value,
                                  .blocks = node->blocks,
                                  .is_significant = node->is_significant,
                                  .margin = hpa_node_margin_of(&self->tree, node)});
    }
    return self;
}

static void *make_tree(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    const hpa_options *options = call->options;
    hpa_measure_choice choice = hpa_choice_for_filter(options->choices[0], options->only);
    return hpa_list_tree(hpa_kept_measure(pool, call->selection, &choice), hpa_limits_of(options),
                         options->top_down, options->only);
}

hpa_tree_result *hpa_tree_new(const hpa_selection *selection, const hpa_options *options,
                              hpa_error *error)
{
    return hpa_make_handle(
        make_tree, &(hpa_analysis_call){selection, hpa_options_or_defaults(options)}, error);
}

const hpa_tree_entry *hpa_tree_at(const hpa_tree_result *tree, size_t index)
{
    return HPA_ITEM_AT(tree->entries, index);
}

void hpa_tree_free(hpa_tree_result *tree)
{
    if (tree)
        hpa_pool_free(tree->tree.measure->pool);
}
