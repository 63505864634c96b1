/* Built like a radix sort: a node's rows are split by their next symbol, level by level. */
#include "analysis/tree.h"

#include "measure/entry_parts.h"
#include "measure/outer_symbols.h"
#include "measure/uncertainty.h"

/* ---- Reading a row in either direction ---- */

/* No stack holds the root, so it can stand for a stack's end. */
static inline hpa_symbol_id symbol_in_row(const hpa_tree_result *tree, uint32_t position,
                                          uint32_t index)
{
    const hpa_selection *selection = tree->measure->selection;
    hpa_frame_id frame =
        hpa_frame_in_row(tree, &selection->rows.items[tree->rows[position]], index);
    return frame == HPA_NONE ? HPA_SYMBOL_ROOT : selection->symbol_of_frame[frame];
}

/* A pass over a node's rows is all cache misses: first on the row, then on its frame.
 * Unless this is inlined first, GCC takes it for a function without effect and drops it. */
__attribute__((always_inline)) static inline void
prefetch_ahead(const hpa_tree_result *tree, uint32_t position, uint32_t end, uint32_t index)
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

/* Reads the symbols at one index in the rows of a node. */
typedef struct {
    const hpa_tree_result *tree;
    const hpa_symbol_id *by_row; /* NULL if they have to come from the stacks */
    uint32_t index, end;
} level_reader;

/* Reads the symbols that follow the node's frames. */
static level_reader next_level(const hpa_tree_result *tree, const hpa_tree_entry *node)
{
    level_reader level = {.tree = tree,
                          .index = node->first_frame + node->frame_count,
                          .end = node->first_row + node->row_count};
    if (tree->options.top_down && tree->options.outer_symbols)
        level.by_row = hpa_outer_symbols_at(tree->options.outer_symbols, level.index);
    return level;
}

__attribute__((always_inline)) static inline hpa_symbol_id read_symbol(const level_reader *level,
                                                                       uint32_t position)
{
    if (level->by_row)
        return level->by_row[level->tree->rows[position]];
    prefetch_ahead(level->tree, position, level->end, level->index);
    return symbol_in_row(level->tree, position, level->index);
}

/* ---- Growing ---- */

typedef struct {
    hpa_tree_entry node;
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
    hpa_tree_result *tree;
    HPA_VEC(draft) drafts; /* each before its children */
    HPA_VEC(branch) branches;
    uint32_t *branch_of_symbol, *branch_of_row, *sorted_rows;
} builder;

static bool reaches_threshold(const hpa_tree_result *tree, uint64_t value)
{
    return hpa_reaches(value, tree->measure->total, tree->options.threshold);
}

/* Returns false if all of the node's stacks end with its frames. */
static bool extend_while_alike(const hpa_tree_result *tree, hpa_tree_entry *node)
{
    for (; node->row_count; node->frame_count++) {
        level_reader level = next_level(tree, node);
        hpa_symbol_id symbol = read_symbol(&level, node->first_row);
        for (uint32_t position = node->first_row + 1; position < level.end; position++)
            if (read_symbol(&level, position) != symbol)
                return true;
        if (symbol == HPA_SYMBOL_ROOT)
            break;
    }
    return false;
}

static void find_branches(builder *self, const hpa_tree_entry *node)
{
    const hpa_tree_result *tree = self->tree;
    self->branches.count = 0;
    level_reader level = next_level(tree, node);
    for (uint32_t position = node->first_row; position < level.end; position++) {
        hpa_symbol_id symbol = read_symbol(&level, position);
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
    hpa_tree_entry node = self->drafts.items[parent].node;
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
                                      .level = node.level + 1,
                                      .first_frame = node.first_frame + node.frame_count},
                             .arrival = way->draft});
        hpa_tree_entry *child = &self->drafts.items[way->draft].node;
        child->count += is_small;
        child->row_count += way->row_count;
    }
    self->drafts.items[parent].first_child = first_child;
    self->drafts.items[parent].node.children = (uint32_t)self->drafts.count - first_child;

    uint32_t end = node.first_row;
    for (size_t id = first_child; id < self->drafts.count; id++)
        self->drafts.items[id].node.first_row = end += self->drafts.items[id].node.row_count;
    for (uint32_t position = end; position-- > node.first_row;) {
        hpa_tree_entry *child =
            &self->drafts.items[self->branches.items[self->branch_of_row[position]].draft].node;
        self->sorted_rows[--child->first_row] = self->tree->rows[position];
    }
    memcpy(self->tree->rows + node.first_row, self->sorted_rows + node.first_row,
           node.row_count * sizeof(uint32_t));
}

/* ---- Sums and significance ---- */

static void sum_rows(const hpa_tree_result *tree, draft *leaf)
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

static bool tests_sums(const hpa_tree_result *tree)
{
    const hpa_select_options *options = &tree->measure->selection->options;
    return tree->options.only && options->by == HPA_BY_ADDRESS && options->keep_allocators;
}

static bool holds_row(const hpa_tree_result *tree, uint32_t id)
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
    return row->record != HPA_NONE
           && hpa_passes_tree_filter(tree->measure->selection->profile, tree->options.only, values);
}

static void judge_drafts(builder *self)
{
    const hpa_tree_result *tree = self->tree;
    if (tree->options.with_metrics)
        HPA_EACH (entry, self->drafts)
            entry->node.metrics = entry->metrics =
                HPA_NEW(tree->pool, uint64_t, HPA_STORED_METRICS);
    for (size_t id = self->drafts.count; id-- > 0;) {
        draft *entry = &self->drafts.items[id];
        if (!entry->node.children)
            sum_rows(tree, entry);
        entry->node.is_significant =
            !entry->node.count && reaches_threshold(tree, entry->node.value)
            && (!tests_sums(tree)
                || hpa_passes_tree_filter(tree->measure->selection->profile, tree->options.only,
                                          entry->metrics));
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
static uint32_t settle_children(const hpa_tree_result *tree, draft *children, uint32_t count)
{
    hpa_sort(children, count, sizeof *children, by_weight);
    draft *remainder = NULL;
    uint32_t settled = 0, kept = 0;
    for (const draft *child = children; child < children + count; child++) {
        bool is_kept = child->is_kept && (!tree->options.top || kept++ < tree->options.top);
        if (!is_kept && remainder) {
            add_sums(remainder, child);
            remainder->node.count += HPA_MAX(child->node.count, 1);
            remainder->arrival = HPA_MIN(remainder->arrival, child->arrival);
            continue;
        }
        children[settled++] = *child;
        if (is_kept)
            continue;
        remainder = &children[settled - 1];
        hpa_tree_entry *node = &remainder->node;
        *node = (hpa_tree_entry){.count = HPA_MAX(node->count, 1),
                                 .value = node->value,
                                 .blocks = node->blocks,
                                 .metrics = node->metrics};
    }
    if (remainder)
        hpa_sort(children, settled, sizeof *children, by_weight);
    return settled;
}

/* ---- The entries ---- */

static void complete_entry(const hpa_tree_result *tree, const hpa_functions *functions,
                           hpa_tree_entry *node)
{
    const hpa_function **frames = HPA_NEW(tree->pool, const hpa_function *, node->frame_count + 1);
    for (uint32_t i = 0; i < node->frame_count; i++)
        frames[i] =
            hpa_function_of(functions, symbol_in_row(tree, node->first_row, node->first_frame + i));
    node->frames = frames;
    node->kind = node->count ? "remainder" : !node->frame_count && node->level ? "self" : NULL;
    if (!hpa_measure_period(tree->measure))
        return;
    double variance = 0;
    for (uint32_t i = 0; i < node->row_count; i++)
        variance += hpa_row_variance(tree->measure, tree->rows[node->first_row + i]);
    node->margin = hpa_margin(variance);
}

static void emit_nodes(builder *self)
{
    hpa_tree_result *tree = self->tree;
    const hpa_measured *measured = hpa_measured_by(tree->measure);
    hpa_functions functions = hpa_functions_of(tree->pool, tree->measure->selection);
    hpa_ids pending = {0};
    self->drafts.items[0].node.is_last = true;
    HPA_PUSH(self->pool, pending, 0);
    while (pending.count) {
        draft *entry = &self->drafts.items[pending.items[--pending.count]];
        draft *children = self->drafts.items + entry->first_child;
        entry->node.children = settle_children(tree, children, entry->node.children);
        for (uint32_t i = entry->node.children; i-- > 0;) {
            children[i].node.parent = tree->entries.count;
            children[i].node.level = entry->node.level + 1;
            children[i].node.is_last = i + 1 == entry->node.children;
            HPA_PUSH(self->pool, pending, entry->first_child + i);
        }
        entry->node.measured = measured;
        complete_entry(tree, &functions, &entry->node);
        HPA_PUSH(tree->pool, tree->entries, entry->node);
    }
}

static bool is_empty(const hpa_tree_result *tree)
{
    if (!tests_sums(tree))
        return (tree->options.only || tree->options.rows) && !tree->entries.items[0].row_count;
    HPA_EACH (node, tree->entries)
        if (node->is_significant)
            return false;
    return true;
}

hpa_tree_result *hpa_tree_of(hpa_pool *pool, const hpa_measure *measure, hpa_tree_options options)
{
    const hpa_selection *selection = measure->selection;
    hpa_require_tree_filter(pool, selection->profile, options.only);
    options.with_metrics = options.with_metrics || options.only != HPA_ONLY_ANY;
    hpa_tree_result *tree = HPA_NEW(pool, hpa_tree_result, 1);
    *tree = (hpa_tree_result){.pool = pool,
                              .measure = measure,
                              .options = options,
                              .rows = HPA_NEW(pool, uint32_t, selection->rows.count)};
    hpa_tree_entry root = {0};
    for (uint32_t row = 0; row < selection->rows.count; row++)
        if (holds_row(tree, row))
            tree->rows[root.row_count++] = row;

    hpa_pool *scratch = hpa_pool_new(pool);
    builder self = {.pool = scratch,
                    .tree = tree,
                    .branch_of_symbol = HPA_NEW(scratch, uint32_t, selection->symbols.count),
                    .branch_of_row = HPA_NEW(scratch, uint32_t, root.row_count),
                    .sorted_rows = HPA_NEW(scratch, uint32_t, root.row_count)};
    HPA_PUSH(scratch, self.drafts, (draft){.node = root});
    for (uint32_t id = 0; id < self.drafts.count; id++) {
        hpa_tree_entry *node = &self.drafts.items[id].node;
        /* Whether a node passes a test of sums can depend on any of its descendants. */
        bool is_deepest =
            options.most_levels && node->level == options.most_levels && !tests_sums(tree);
        if (!node->count && extend_while_alike(tree, node) && !is_deepest)
            split(&self, id);
    }
    judge_drafts(&self);
    emit_nodes(&self);
    tree->is_empty = is_empty(tree);
    hpa_pool_free(scratch);
    return tree;
}
