#include "views/node.h"

#include "model/sizes.h"
#include "views/parts.h"

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    const uint64_t *sums;
    hpa_buffer line;
} line_writer;

/* "15,360 B (11.3%, 1,417.57/Minstr)" */
static void append_amount(line_writer *self, const char *before, hpa_metric metric, bool with_rate)
{
    const hpa_profile *profile = self->selection->profile;
    uint64_t value = self->sums[metric];
    hpa_append_format(
        self->pool, &self->line, "%s%s (%s%%", before,
        hpa_exact_text(self->pool, profile, hpa_metric_table[metric].dimension, value),
        hpa_decimal(self->pool, 100 * hpa_ratio(value, self->selection->totals[metric])));
    if (with_rate && profile->properties[HPA_PROPERTY_MILLION_TICKS]
        && profile->facts[HPA_FACT_END_TIME])
        hpa_append_format(
            self->pool, &self->line, ", %s/%s",
            hpa_decimal(self->pool, 1e6 * hpa_ratio(value, profile->facts[HPA_FACT_END_TIME])),
            profile->properties[HPA_PROPERTY_MILLION_TICKS]);
    hpa_append_string(self->pool, &self->line, ")");
}

static void append_mean_size(line_writer *self, uint64_t bytes, uint64_t blocks)
{
    if (blocks > 1)
        hpa_append_format(self->pool, &self->line, ", avg %s",
                          hpa_decimal(self->pool, hpa_ratio(bytes, blocks)));
}

static void end_line(line_writer *self, hpa_strings *lines)
{
    if (self->line.count)
        HPA_PUSH(self->pool, *lines, hpa_copy(self->pool, hpa_buffer_text(&self->line)));
    self->line.count = 0;
}

static void append_bytes_and_blocks(line_writer *self, const char *label, hpa_metric bytes)
{
    hpa_metric blocks = hpa_metric_table[bytes].blocks;
    if (!hpa_has(self->selection->profile, bytes)
        || (bytes != HPA_TOTAL_BYTES && !self->sums[bytes] && !self->sums[blocks]))
        return;
    append_amount(self, label, bytes, bytes == HPA_TOTAL_BYTES);
    if (!hpa_has(self->selection->profile, blocks))
        return;
    append_amount(self, " in ", blocks, bytes == HPA_TOTAL_BYTES);
    append_mean_size(self, self->sums[bytes], self->sums[blocks]);
}

static void append_lifetime(line_writer *self)
{
    const hpa_profile *profile = self->selection->profile;
    double mean = hpa_ratio(self->sums[HPA_LIFETIME], self->sums[HPA_TOTAL_BLOCKS]);
    hpa_append_format(self->pool, &self->line, "life   avg %s %s", hpa_decimal(self->pool, mean),
                      hpa_time_unit_name(profile));
    if (profile->facts[HPA_FACT_END_TIME])
        hpa_append_format(
            self->pool, &self->line, " (%s%% of the run)",
            hpa_decimal(self->pool, 100 * mean / (double)profile->facts[HPA_FACT_END_TIME]));
}

hpa_strings hpa_node_details(hpa_pool *pool, const hpa_tree_result *tree,
                             const hpa_tree_entry *node)
{
    static const struct {
        const char *label;
        hpa_metric metric;
    } AMOUNTS[] = {{"total  ", HPA_TOTAL_BYTES},
                   {"peak   ", HPA_PEAK_BYTES},
                   {"end    ", HPA_END_BYTES}},
      ACCESSES[] = {{"reads  ", HPA_READ_BYTES}, {"writes ", HPA_WRITE_BYTES}};
    const hpa_profile *profile = tree->measure->selection->profile;
    line_writer self = {.pool = pool, .selection = tree->measure->selection, .sums = node->metrics};
    hpa_strings lines = {0};
    for (size_t i = 0; i < HPA_COUNT(AMOUNTS); i++) {
        append_bytes_and_blocks(&self, AMOUNTS[i].label, AMOUNTS[i].metric);
        end_line(&self, &lines);
    }
    hpa_stack_id record = hpa_node_record(tree, node);
    if (record != HPA_NONE && hpa_has(profile, HPA_MAX_BYTES)) {
        uint64_t bytes = hpa_record_value(profile, record, HPA_MAX_BYTES),
                 blocks = hpa_record_value(profile, record, HPA_MAX_BLOCKS);
        hpa_append_format(pool, &self.line, "max    %s in %s",
                          hpa_exact_text(pool, profile, HPA_IN_BYTES, bytes),
                          hpa_exact_text(pool, profile, HPA_IN_BLOCKS, blocks));
        append_mean_size(&self, bytes, blocks);
        end_line(&self, &lines);
    }
    if (hpa_has(profile, HPA_LIFETIME))
        append_lifetime(&self);
    end_line(&self, &lines);
    for (size_t i = 0; i < HPA_COUNT(ACCESSES) && hpa_has(profile, ACCESSES[i].metric); i++) {
        append_amount(&self, ACCESSES[i].label, ACCESSES[i].metric, true);
        hpa_append_format(pool, &self.line, ", %s/byte",
                          hpa_decimal(pool, hpa_ratio(self.sums[ACCESSES[i].metric],
                                                      self.sums[HPA_TOTAL_BYTES])));
        end_line(&self, &lines);
    }
    hpa_release(self.line.items);
    return lines;
}

static void add_access_lines(hpa_pool *pool, hpa_numbers accesses, const char *opening,
                             size_t columns, hpa_strings *lines)
{
    line_writer self = {.pool = pool};
    hpa_append_string(pool, &self.line, opening);
    for (size_t start = 0, end; start < accesses.count; start = end) {
        uint64_t count = accesses.items[start];
        for (end = start + 1; end < accesses.count && accesses.items[end] == count;)
            end++;
        hpa_append_format(pool, &self.line, "%s%zu", start && self.line.count ? ", " : "", start);
        if (end > start + 1)
            hpa_append_format(pool, &self.line, "-%zu", end - 1);
        hpa_append_format(pool, &self.line, ": %s",
                          count == HPA_COUNTLESS ? "∞" : hpa_format(pool, "%" PRIu64, count));
        if (self.line.count >= columns)
            end_line(&self, lines);
    }
    end_line(&self, lines);
    hpa_release(self.line.items);
    hpa_release(accesses.items);
}

hpa_strings hpa_access_lines(hpa_pool *pool, const hpa_tree_result *tree,
                             const hpa_tree_entry *node, size_t columns)
{
    hpa_strings lines = {0};
    add_access_lines(pool, hpa_node_accesses(pool, tree, node), "", columns, &lines);
    if (lines.count || node->children)
        return lines;
    hpa_access_groups groups = hpa_node_accesses_by_size(pool, tree, node);
    HPA_EACH (group, groups)
        add_access_lines(pool, *group, hpa_format(pool, "%s B: ", hpa_grouped(pool, group->count)),
                         columns, &lines);
    hpa_release(groups.items);
    return lines;
}

const char *hpa_node_margin(hpa_pool *pool, const hpa_tree_result *tree, const hpa_tree_entry *node)
{
    if (!node->row_count || !hpa_measure_period(tree->measure))
        return NULL;
    return hpa_plus_minus_cell(pool, node->value, node->margin).text;
}

const char *hpa_empty_tree_text(hpa_pool *pool, const hpa_tree_result *tree)
{
    const char *test =
        hpa_tree_filter_test(pool, tree->measure->selection->profile, tree->options.only);
    /* A test on sums may also have failed for the threshold. */
    if (tree->entries.items[0].row_count)
        return hpa_format(pool, "No context with %g%% of %s qualifies: none has blocks that %s.",
                          tree->options.threshold, tree->measure->name, test);
    return hpa_format(pool, "No stack qualifies: none has blocks that %s.", test);
}

const char *hpa_significance_text(hpa_pool *pool, const hpa_tree_result *tree)
{
    const char *test = "";
    if (tree->options.only)
        test = hpa_format(
            pool, ", in blocks that %s",
            hpa_tree_filter_test(pool, tree->measure->selection->profile, tree->options.only));
    return hpa_format(pool, "Significant: at least %.3g%% of %s%s. %s 0 shows all.",
                      tree->options.threshold, tree->measure->name, test,
                      hpa_option_name(pool, "threshold"));
}

const char *hpa_node_place(hpa_pool *pool, const hpa_tree_result *tree, const hpa_tree_entry *node,
                           uint32_t index)
{
    const hpa_selection *selection = tree->measure->selection;
    if (selection->options.by != HPA_BY_FUNCTION)
        return NULL;
    hpa_frame place = selection->frames.items[hpa_node_frame(tree, node, index)];
    for (hpa_tree_entry other = *node;
         place.line && other.first_row < node->first_row + node->row_count; other.first_row++)
        if (selection->frames.items[hpa_node_frame(tree, &other, index)].line != place.line)
            place.line = 0;
    return selection->symbols.items[node->frames[index]->id].line ? NULL
                                                                  : hpa_frame_place(pool, &place);
}

const char *hpa_frameless_text(hpa_pool *pool, const hpa_tree_result *tree,
                               const hpa_tree_entry *node)
{
    if (node->count)
        return hpa_format(pool, "(%s insignificant)", hpa_grouped(pool, node->count));
    return tree->options.top_down ? "(allocates itself)" : "(the stack ends here)";
}
