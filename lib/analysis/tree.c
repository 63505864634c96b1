/* Built like a radix sort: a node's rows are split by their next symbol, level by level. */
#include "analysis/tree.h"

#include "measure/uncertainty.h"
#include "model/sizes.h"
#include "model/units.h"
#include "transform/symbols.h"

const char *const hpa_tree_filter_names[HPA_TREE_FILTERS] = {
    "any", "tiny", "short-lived", "zero-access", "low-access", "high-access"};

enum { TINY_BYTES = 16, HIGH_ACCESSES_PER_BYTE = 1000 };
static const double LOW_ACCESSES_PER_BYTE = 0.4;

/* ---- Reading a row in either direction ---- */

static inline hpa_frame_id frame_in_row(const hpa_tree *tree, const hpa_row *row, uint32_t index)
{
    if (!tree->options.top_down)
        return index < row->depth ? row->frames[index] : HPA_NONE;
    bool is_rootless = hpa_starts_at_unknown_callers(tree->measure->selection, row);
    if (is_rootless && !index)
        return hpa_pseudo_frame(tree->measure->selection, HPA_SYMBOL_CALLERS_UNKNOWN);
    uint32_t length = row->depth + is_rootless;
    return index < length ? row->frames[length - 1 - index] : HPA_NONE;
}

/* No stack holds the root, so it can stand for a stack's end. */
static inline hpa_symbol_id symbol_in_row(const hpa_tree *tree, uint32_t position, uint32_t index)
{
    const hpa_selection *selection = tree->measure->selection;
    hpa_frame_id frame = frame_in_row(tree, &selection->rows.items[tree->rows[position]], index);
    return frame == HPA_NONE ? HPA_SYMBOL_ROOT : selection->symbol_of_frame[frame];
}

/* A pass over a node's rows is all cache misses: first on the row, then on its frame.
 * Unless this is inlined first, GCC takes it for a function without effect and drops it. */
__attribute__((always_inline)) static inline void
prefetch_ahead(const hpa_tree *tree, uint32_t position, uint32_t end, uint32_t index)
{
    enum { ROWS_AHEAD = 32, FRAMES_AHEAD = 16 };
    if (end - position <= ROWS_AHEAD)
        return;
    const hpa_row *rows = tree->measure->selection->rows.items;
    const hpa_row *row = &rows[tree->rows[position + FRAMES_AHEAD]];
    uint32_t level = HPA_MIN(index, row->depth - 1);
    __builtin_prefetch(&rows[tree->rows[position + ROWS_AHEAD]]);
    __builtin_prefetch(&row->frames[tree->options.top_down ? row->depth - 1 - level : level]);
}

/* ---- Growing ---- */

typedef struct {
    hpa_node node;
    uint32_t first_child; /* its children are together */
    uint32_t arrival;     /* among its siblings, in the file's order */
    uint64_t *metrics;
    bool is_kept;
} draft;

typedef struct {
    hpa_symbol_id symbol;
    uint32_t row_count, draft;
    uint64_t value;
} branch;

typedef struct {
    hpa_pool *pool;
    hpa_tree *tree;
    HPA_VEC(draft) drafts; /* each before its children */
    HPA_VEC(branch) branches;
    uint32_t *branch_of_symbol, *branch_of_row, *sorted_rows;
} builder;

static bool reaches_threshold(const hpa_tree *tree, uint64_t value)
{
    return hpa_reaches(value, tree->measure->total, tree->options.threshold);
}

/* Returns false if all of the node's stacks end with its frames. */
static bool extend_while_alike(const hpa_tree *tree, hpa_node *node)
{
    for (; node->row_count; node->frame_count++) {
        uint32_t index = node->first_frame + node->frame_count;
        hpa_symbol_id symbol = symbol_in_row(tree, node->first_row, index);
        for (uint32_t i = 1; i < node->row_count; i++) {
            prefetch_ahead(tree, node->first_row + i, node->first_row + node->row_count, index);
            if (symbol_in_row(tree, node->first_row + i, index) != symbol)
                return true;
        }
        if (symbol == HPA_SYMBOL_ROOT)
            break;
    }
    return false;
}

static void find_branches(builder *self, const hpa_node *node)
{
    const hpa_tree *tree = self->tree;
    self->branches.count = 0;
    for (uint32_t position = node->first_row; position < node->first_row + node->row_count;
         position++) {
        uint32_t index = node->first_frame + node->frame_count;
        prefetch_ahead(tree, position, node->first_row + node->row_count, index);
        hpa_symbol_id symbol = symbol_in_row(tree, position, index);
        uint32_t *id = &self->branch_of_symbol[symbol];
        if (*id >= self->branches.count || self->branches.items[*id].symbol != symbol) {
            *id = (uint32_t)self->branches.count;
            HPA_PUSH(self->pool, self->branches, (branch){.symbol = symbol});
        }
        self->branch_of_row[position] = *id;
        self->branches.items[*id].row_count++;
        self->branches.items[*id].value += tree->measure->values[tree->rows[position]];
    }
}

/* One child for each branch that reaches the threshold, and one for all the others. */
static void split(builder *self, uint32_t parent)
{
    hpa_node node = self->drafts.items[parent].node;
    find_branches(self, &node);
    uint32_t first_child = (uint32_t)self->drafts.count, remainder = HPA_NONE;
    HPA_EACH (way, self->branches) {
        bool is_small = !reaches_threshold(self->tree, way->value);
        way->draft = is_small && remainder != HPA_NONE ? remainder : (uint32_t)self->drafts.count;
        if (is_small)
            remainder = way->draft;
        if (way->draft == self->drafts.count)
            HPA_PUSH(self->pool, self->drafts,
                     (draft){.node = {.parent = parent,
                                      .first_frame = node.first_frame + node.frame_count},
                             .arrival = way->draft});
        hpa_node *child = &self->drafts.items[way->draft].node;
        child->folded += is_small;
        child->row_count += way->row_count;
    }
    self->drafts.items[parent].first_child = first_child;
    self->drafts.items[parent].node.children = (uint32_t)self->drafts.count - first_child;

    uint32_t end = node.first_row;
    for (size_t id = first_child; id < self->drafts.count; id++)
        self->drafts.items[id].node.first_row = end += self->drafts.items[id].node.row_count;
    for (uint32_t position = end; position-- > node.first_row;) {
        hpa_node *child =
            &self->drafts.items[self->branches.items[self->branch_of_row[position]].draft].node;
        self->sorted_rows[--child->first_row] = self->tree->rows[position];
    }
    memcpy(self->tree->rows + node.first_row, self->sorted_rows + node.first_row,
           node.row_count * sizeof(uint32_t));
}

/* ---- Sums and significance ---- */

static void sum_rows(const hpa_tree *tree, draft *leaf)
{
    const hpa_measure *measure = tree->measure;
    const uint32_t *rows = tree->rows + leaf->node.first_row, *end = rows + leaf->node.row_count;
    for (const uint32_t *row = rows; row < end; row++) {
        leaf->node.value += measure->values[*row];
        leaf->node.blocks += measure->blocks ? measure->blocks[*row] : 0;
    }
    for (hpa_metric metric = 0; leaf->metrics && metric < HPA_STORED_METRICS; metric++) {
        if (!hpa_has(measure->selection->profile, metric) || !hpa_metric_table[metric].adds_up)
            continue;
        for (const uint32_t *row = rows; row < end; row++)
            leaf->metrics[metric] +=
                hpa_row_value(measure->selection, &measure->selection->rows.items[*row], metric);
    }
}

static void add_sums(draft *whole, const draft *part)
{
    whole->node.value += part->node.value;
    whole->node.blocks += part->node.blocks;
    for (hpa_metric metric = 0; whole->metrics && part->metrics && metric < HPA_STORED_METRICS;
         metric++)
        whole->metrics[metric] += part->metrics[metric];
}

static bool passes_filter(const hpa_tree *tree, const uint64_t *sums)
{
    double reads = hpa_ratio(sums[HPA_READ_BYTES], sums[HPA_TOTAL_BYTES]),
           writes = hpa_ratio(sums[HPA_WRITE_BYTES], sums[HPA_TOTAL_BYTES]);
    bool is_unused = !sums[HPA_READ_BYTES] || !sums[HPA_WRITE_BYTES];
    switch (tree->options.only) {
    case HPA_ONLY_TINY:
        return hpa_ratio(sums[HPA_TOTAL_BYTES], sums[HPA_TOTAL_BLOCKS]) <= TINY_BYTES;
    case HPA_ONLY_SHORT_LIVED:
        return hpa_ratio(sums[HPA_LIFETIME], sums[HPA_TOTAL_BLOCKS])
               <= (double)tree->measure->selection->profile->facts[HPA_FACT_SHORT_LIFETIME];
    case HPA_ONLY_ZERO_ACCESS:
        return is_unused;
    case HPA_ONLY_LOW_ACCESS:
        return !is_unused && (reads <= LOW_ACCESSES_PER_BYTE || writes <= LOW_ACCESSES_PER_BYTE);
    default:
        return reads >= HIGH_ACCESSES_PER_BYTE || writes >= HIGH_ACCESSES_PER_BYTE;
    }
}

static bool tests_sums(const hpa_tree *tree)
{
    const hpa_select_options *options = &tree->measure->selection->options;
    return tree->options.only && options->by == HPA_BY_ADDRESS && options->keep_allocators;
}

static bool holds_row(const hpa_tree *tree, uint32_t id)
{
    static const hpa_metric TESTED[] = {HPA_TOTAL_BYTES, HPA_TOTAL_BLOCKS, HPA_LIFETIME,
                                        HPA_READ_BYTES, HPA_WRITE_BYTES};
    if (!tree->measure->listed[id] || (tree->options.rows && !tree->options.rows[id]))
        return false;
    if (!tree->options.only || tests_sums(tree))
        return true;
    const hpa_selection *selection = tree->measure->selection;
    const hpa_row *row = &selection->rows.items[id];
    uint64_t values[HPA_STORED_METRICS] = {0};
    for (size_t i = 0; i < HPA_COUNT(TESTED); i++)
        if (hpa_has(selection->profile, TESTED[i]))
            values[TESTED[i]] = hpa_row_value(selection, row, TESTED[i]);
    return row->record != HPA_NONE && passes_filter(tree, values);
}

static void judge_drafts(builder *self, hpa_pool *tree_pool)
{
    const hpa_tree *tree = self->tree;
    if (tree->options.with_metrics)
        HPA_EACH (entry, self->drafts)
            entry->node.metrics = entry->metrics = HPA_NEW(tree_pool, uint64_t, HPA_STORED_METRICS);
    for (size_t id = self->drafts.count; id-- > 0;) {
        draft *entry = &self->drafts.items[id];
        if (!entry->node.children)
            sum_rows(tree, entry);
        entry->node.is_significant = !entry->node.folded
                                     && reaches_threshold(tree, entry->node.value)
                                     && (!tests_sums(tree) || passes_filter(tree, entry->metrics));
        entry->is_kept = entry->is_kept || entry->node.is_significant;
        if (!id)
            break;
        draft *parent = &self->drafts.items[entry->node.parent];
        add_sums(parent, entry);
        parent->is_kept = parent->is_kept || entry->is_kept;
    }
}

/* ---- Ordering ---- */

static int by_weight(const void *left, const void *right)
{
    const draft *a = left, *b = right;
    if (a->node.value != b->node.value)
        return HPA_ORDER(b->node.value, a->node.value);
    if (a->metrics && a->metrics[HPA_TOTAL_BYTES] != b->metrics[HPA_TOTAL_BYTES])
        return HPA_ORDER(b->metrics[HPA_TOTAL_BYTES], a->metrics[HPA_TOTAL_BYTES]);
    return HPA_ORDER(a->arrival, b->arrival);
}

/* Makes one remainder of the children that are not kept, sorts them, and returns their count. */
static uint32_t settle_children(const hpa_tree *tree, draft *children, uint32_t count)
{
    hpa_sort(children, count, sizeof *children, by_weight);
    draft *remainder = NULL;
    uint32_t settled = 0, kept = 0;
    for (const draft *child = children; child < children + count; child++) {
        bool is_kept = child->is_kept && (!tree->options.top || kept++ < tree->options.top);
        if (!is_kept && remainder) {
            add_sums(remainder, child);
            remainder->node.folded += HPA_MAX(child->node.folded, 1);
            remainder->arrival = HPA_MIN(remainder->arrival, child->arrival);
            continue;
        }
        children[settled++] = *child;
        if (is_kept)
            continue;
        remainder = &children[settled - 1];
        hpa_node *node = &remainder->node;
        *node = (hpa_node){.folded = HPA_MAX(node->folded, 1),
                           .value = node->value,
                           .blocks = node->blocks,
                           .metrics = node->metrics};
    }
    if (remainder)
        hpa_sort(children, settled, sizeof *children, by_weight);
    return settled;
}

static void emit_nodes(builder *self, hpa_pool *tree_pool)
{
    hpa_tree *tree = self->tree;
    hpa_ids pending = {0};
    self->drafts.items[0].node.is_last = true;
    HPA_PUSH(self->pool, pending, 0);
    while (pending.count) {
        draft *entry = &self->drafts.items[pending.items[--pending.count]];
        draft *children = self->drafts.items + entry->first_child;
        entry->node.children = settle_children(tree, children, entry->node.children);
        for (uint32_t i = entry->node.children; i-- > 0;) {
            children[i].node.parent = (uint32_t)tree->nodes.count;
            children[i].node.level = entry->node.level + 1;
            children[i].node.is_last = i + 1 == entry->node.children;
            HPA_PUSH(self->pool, pending, entry->first_child + i);
        }
        HPA_PUSH(tree_pool, tree->nodes, entry->node);
    }
}

/* ---- The interface ---- */

hpa_metric hpa_tree_filter_metric(hpa_tree_filter filter)
{
    if (filter == HPA_ONLY_TINY || filter == HPA_ONLY_SHORT_LIVED)
        return HPA_TOTAL_BLOCKS;
    return filter == HPA_ONLY_HIGH_ACCESS ? HPA_READ_BYTES : HPA_TOTAL_BYTES;
}

static hpa_metric tested_metric(hpa_tree_filter filter)
{
    return filter == HPA_ONLY_TINY          ? HPA_TOTAL_BLOCKS
           : filter == HPA_ONLY_SHORT_LIVED ? HPA_LIFETIME
                                            : HPA_READ_BYTES;
}

bool hpa_tree_filter_applies(const hpa_profile *profile, hpa_tree_filter filter)
{
    /* A trace of too few ticks has lifetimes, but cannot tell a short one. */
    if (filter == HPA_ONLY_SHORT_LIVED && hpa_is_trace(profile)
        && !hpa_knows(profile, HPA_FACT_SHORT_LIFETIME))
        return false;
    return filter == HPA_ONLY_ANY
           || (hpa_has(profile, HPA_TOTAL_BYTES) && hpa_has(profile, HPA_TOTAL_BLOCKS)
               && hpa_has(profile, tested_metric(filter)));
}

hpa_tree hpa_tree_of(hpa_pool *pool, const hpa_measure *measure, hpa_tree_options options)
{
    const hpa_selection *selection = measure->selection;
    if (!hpa_tree_filter_applies(selection->profile, options.only))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile cannot tell which blocks are %s; record with %s",
                 selection->profile->properties[HPA_PROPERTY_PROFILER],
                 hpa_tree_filter_names[options.only],
                 hpa_metric_table[tested_metric(options.only)].recorded_by);
    options.with_metrics = options.with_metrics || options.only != HPA_ONLY_ANY;
    hpa_tree tree = {.measure = measure,
                     .options = options,
                     .rows = HPA_NEW(pool, uint32_t, selection->rows.count)};
    hpa_node root = {.parent = HPA_NONE};
    for (uint32_t row = 0; row < selection->rows.count; row++)
        if (holds_row(&tree, row))
            tree.rows[root.row_count++] = row;

    hpa_pool *scratch = hpa_pool_new(pool);
    builder self = {.pool = scratch,
                    .tree = &tree,
                    .branch_of_symbol = HPA_NEW(scratch, uint32_t, selection->symbols.count),
                    .branch_of_row = HPA_NEW(scratch, uint32_t, root.row_count),
                    .sorted_rows = HPA_NEW(scratch, uint32_t, root.row_count)};
    HPA_PUSH(scratch, self.drafts, (draft){.node = root});
    for (uint32_t id = 0; id < self.drafts.count; id++) {
        hpa_node *node = &self.drafts.items[id].node;
        if (!node->folded && extend_while_alike(&tree, node))
            split(&self, id);
    }
    judge_drafts(&self, pool);
    emit_nodes(&self, pool);
    hpa_pool_free(scratch);
    return tree;
}

bool hpa_tree_is_empty(const hpa_tree *tree)
{
    if (!tests_sums(tree))
        return (tree->options.only || tree->options.rows) && !tree->nodes.items[0].row_count;
    HPA_EACH (node, tree->nodes)
        if (node->is_significant)
            return false;
    return true;
}

const char *hpa_tree_filter_test(hpa_pool *pool, const hpa_profile *profile, hpa_tree_filter filter)
{
    switch (filter) {
    case HPA_ONLY_TINY:
        return hpa_format(pool, "average %d B or less", TINY_BYTES);
    case HPA_ONLY_SHORT_LIVED:
        return hpa_format(
            pool, "live at most %s on average",
            hpa_time_text(pool, profile, (double)profile->facts[HPA_FACT_SHORT_LIFETIME]));
    case HPA_ONLY_ZERO_ACCESS:
        return "are never read or never written";
    case HPA_ONLY_LOW_ACCESS:
        return hpa_format(pool, "are read or written, but at most %s times for each byte",
                          hpa_decimal(pool, LOW_ACCESSES_PER_BYTE));
    default:
        return hpa_format(pool, "are read or written at least %s times for each byte",
                          hpa_grouped(pool, HIGH_ACCESSES_PER_BYTE));
    }
}

hpa_frame_id hpa_node_frame(const hpa_tree *tree, const hpa_node *node, uint32_t index)
{
    return frame_in_row(tree, &tree->measure->selection->rows.items[tree->rows[node->first_row]],
                        node->first_frame + index);
}

hpa_symbol_id hpa_node_symbol(const hpa_tree *tree, const hpa_node *node, uint32_t index)
{
    return symbol_in_row(tree, node->first_row, node->first_frame + index);
}

double hpa_node_margin_of(const hpa_tree *tree, const hpa_node *node)
{
    if (!hpa_measure_period(tree->measure))
        return 0;
    double variance = 0;
    for (uint32_t i = 0; i < node->row_count; i++)
        variance += hpa_row_variance(tree->measure, tree->rows[node->first_row + i]);
    return hpa_margin(variance);
}

hpa_stack_id hpa_node_record(const hpa_tree *tree, const hpa_node *node)
{
    return node->row_count == 1 && node->parent != HPA_NONE
               ? tree->measure->selection->rows.items[tree->rows[node->first_row]].record
               : HPA_NONE;
}

hpa_numbers hpa_node_accesses(hpa_pool *pool, const hpa_tree *tree, const hpa_node *node)
{
    const hpa_selection *selection = tree->measure->selection;
    if (!selection->profile->accesses.count)
        return (hpa_numbers){0};
    hpa_stack_id *records = hpa_resize(pool, NULL, node->row_count, sizeof *records);
    for (uint32_t i = 0; i < node->row_count; i++)
        records[i] = selection->rows.items[tree->rows[node->first_row + i]].record;
    hpa_numbers sums = hpa_sum_accesses(pool, selection->profile, records, node->row_count);
    hpa_release(records);
    return sums;
}

hpa_access_groups hpa_node_accesses_by_size(hpa_pool *pool, const hpa_tree *tree,
                                            const hpa_node *node)
{
    const hpa_selection *selection = tree->measure->selection;
    hpa_access_groups groups = {0};
    hpa_ranking by_size = {0};
    for (uint32_t i = 0; selection->profile->accesses.count && i < node->row_count; i++) {
        hpa_stack_id record = selection->rows.items[tree->rows[node->first_row + i]].record;
        size_t size = hpa_accessed_length(selection->profile, record);
        if (size)
            HPA_PUSH(pool, by_size, (hpa_ranked){size, record});
    }
    HPA_SORT(by_size, hpa_by_rank);
    hpa_ids records = {0};
    for (size_t i = by_size.count; i-- > 0;) {
        HPA_PUSH(pool, records, by_size.items[i].id);
        if (i && by_size.items[i - 1].value == by_size.items[i].value)
            continue;
        HPA_PUSH(pool, groups,
                 hpa_sum_accesses(pool, selection->profile, records.items, records.count));
        records.count = 0;
    }
    hpa_release(records.items);
    hpa_release(by_size.items);
    return groups;
}
