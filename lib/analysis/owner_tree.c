#include "analysis/owner_tree.h"

#include "measure/callers.h"
#include "measure/entry_parts.h"
#include "measure/uncertainty.h"
#include "model/prefetch.h"

#include <math.h>

/* A path ends before a function with less than this share, which keeps the tree small. */
static const double LEAST_SHARE = 0.01;
/* A stack that was cut short continues from a node that has this share of its outermost function.
 */
static const double USUAL_PATH_SHARE = 0.75;

/* What a frame is as a site or a caller: one of these, or FIRST_FUNCTION plus the id of its
 * function. */
enum { UNSEEN, PASSED_OVER, FIRST_FUNCTION };

typedef struct {
    hpa_pool *pool, *scratch;
    hpa_owner_tree tree;
    uint32_t *site_states[HPA_SIDES], *caller_states[HPA_SIDES]; /* by frame */
    hpa_map node_of_call;
    hpa_ids path;         /* of the current row: its functions, the outermost first */
    uint32_t *place;      /* by function: where it last was in `path` */
    uint32_t *usual_node; /* by function: its node that holds most */
    double *placed;       /* by function: what all of its nodes hold */
} builder;

/* Also notes which symbol stands for the function. */
static uint32_t function_at(const builder *self, int side, const hpa_row *row, uint32_t level)
{
    const hpa_owner_input *input = &self->tree.input;
    hpa_symbol_id symbol = hpa_symbol_at(input->measures[side]->selection, row, level);
    uint32_t id = input->function_ids[side] ? input->function_ids[side][symbol] : symbol;
    hpa_owner_function *function = &self->tree.functions[id];
    if (!function->symbol || side > function->side) {
        function->side = side;
        function->symbol = symbol;
    }
    return id;
}

/* A row that is no code is passed over. */
static uint32_t state_of_site(const builder *self, int side, const hpa_row *row)
{
    const hpa_selection *selection = self->tree.input.measures[side]->selection;
    return selection->symbols.items[hpa_symbol_at(selection, row, 0)].kind == HPA_SYMBOL_CODE
               ? FIRST_FUNCTION + function_at(self, side, row, 0)
               : PASSED_OVER;
}

/* Library code is passed over, and so is a frame without a name. */
static uint32_t state_of_caller(const builder *self, int side, const hpa_row *row, uint32_t level)
{
    const hpa_selection *selection = self->tree.input.measures[side]->selection;
    hpa_frame_id id = row->frames[level];
    /* The traits of the profile's own frames need no search. */
    const hpa_frame *frame = id < selection->profile->frames.count
                                 ? &selection->profile->frames.items[id]
                                 : &selection->frames.items[id];
    return hpa_is_telling_caller(selection, row, level)
                   && !hpa_is_nameless(selection->traits, frame)
               ? FIRST_FUNCTION + function_at(self, side, row, level)
               : PASSED_OVER;
}

/* In a stripped program, the only frames with names are those of libraries that call back into it,
 * such as an event loop. They do not own what the program allocates. */
static bool is_in_stripped_program(const hpa_selection *selection, const hpa_row *row)
{
    const hpa_frame *site = &selection->frames.items[row->frames[0]],
                    *outermost = &selection->frames.items[row->frames[row->depth - 1]];
    return !outermost->function && !site->function && hpa_same(site->module, outermost->module);
}

/* Returns the path's new length. A function that recurs takes the path back to its first call:
 * "eval, if, eval, add" becomes "eval, add". */
static inline uint32_t extend_path(uint32_t *path, uint32_t *places, uint32_t count, uint32_t id)
{
    if (places[id] < count && path[places[id]] == id)
        return places[id] + 1;
    places[id] = count;
    path[count] = id;
    return count + 1;
}

/* False if the row is no code. */
static bool find_path(builder *self, int side, const hpa_row *row)
{
    uint32_t *site = &self->site_states[side][row->frames[0]];
    if (*site == UNSEEN)
        *site = state_of_site(self, side, row);
    if (*site == PASSED_OVER)
        return false;
    const hpa_selection *selection = self->tree.input.measures[side]->selection;
    HPA_RESERVE(self->scratch, self->path, row->depth);
    uint32_t *path = self->path.items, *places = self->place, *states = self->caller_states[side];
    const hpa_frame_id *frames = row->frames;
    uint32_t count = 0;
    for (uint32_t level = is_in_stripped_program(selection, row) ? 1 : row->depth; --level;) {
        uint32_t *state = &states[frames[level]];
        if (*state == UNSEEN)
            *state = state_of_caller(self, side, row, level);
        if (*state != PASSED_OVER)
            count = extend_path(path, places, count, *state - FIRST_FUNCTION);
    }
    self->path.count = extend_path(path, places, count, *site - FIRST_FUNCTION);
    return true;
}

/* Scales are powers of two. */
static uint64_t rescaled(const hpa_owner_input *input, int side, uint64_t value)
{
    if (!value || input->scale == input->measures[side]->scale)
        return value;
    int shift = ilogb(input->scale / input->measures[side]->scale);
    return shift < 64 ? value >> shift : 0;
}

static hpa_owned owned_by_row(const builder *self, int side, size_t index)
{
    const hpa_measure *measure = self->tree.input.measures[side];
    hpa_owned owned = {.variance =
                           hpa_measure_period(measure) ? hpa_row_variance(measure, index) : 0};
    owned.amounts[side] = (hpa_amount){rescaled(&self->tree.input, side, measure->values[index]),
                                       measure->blocks ? measure->blocks[index] : 0};
    return owned;
}

static void add_owned(hpa_owned *sum, const hpa_owned *more)
{
    for (int side = 0; side < HPA_SIDES; side++)
        hpa_add_amount(&sum->amounts[side], more->amounts[side]);
    sum->inferred += more->inferred;
    sum->variance += more->variance;
}

static void weigh_functions(builder *self, int side, size_t index)
{
    hpa_owned owned = owned_by_row(self, side, index);
    double weight = hpa_owned_weight(&self->tree, &owned);
    HPA_EACH (id, self->path)
        self->tree.functions[*id].total += weight;
    self->tree.functions[HPA_LAST(self->path)].self += weight;
}

static uint32_t child_of(builder *self, uint32_t parent, uint32_t function)
{
    hpa_owner_tree *tree = &self->tree;
    uint32_t first = tree->nodes.items[parent].first_child;
    if (first && tree->nodes.items[first].function == function)
        return first;
    uint32_t node = hpa_map_put(self->scratch, &self->node_of_call, hpa_pair(parent, function),
                                (uint32_t)tree->nodes.count);
    if (node == tree->nodes.count) {
        HPA_PUSH(self->pool, tree->nodes,
                 (hpa_owner_node){.function = function, .parent = parent, .next_sibling = first});
        tree->nodes.items[parent].first_child = node;
    }
    return node;
}

static double held_by(const hpa_owned *owned)
{
    return (double)owned->amounts[HPA_OLD].value + (double)owned->amounts[HPA_NEWER].value;
}

/* `owned` has just been added to the node's total. */
static void note_usual_node(builder *self, uint32_t node, const hpa_owned *owned)
{
    const hpa_owner_node *nodes = self->tree.nodes.items;
    uint32_t function = nodes[node].function, *usual = &self->usual_node[function];
    self->placed[function] += held_by(owned);
    if (!*usual || held_by(&nodes[node].total) > held_by(&nodes[*usual].total))
        *usual = node;
}

/* Whole stacks are charged to their last node only. This adds them to the callers, in one pass. */
static void sum_upward(builder *self)
{
    hpa_owner_node *nodes = self->tree.nodes.items;
    for (uint32_t node = (uint32_t)self->tree.nodes.count - 1; node; node--) {
        note_usual_node(self, node, &nodes[node].total);
        add_owned(&nodes[nodes[node].parent].total, &nodes[node].total);
    }
}

/* The node that calls `function` in most of the stacks so far, or else the root. */
static uint32_t usual_caller(const builder *self, uint32_t function)
{
    const hpa_owner_node *usual = &self->tree.nodes.items[self->usual_node[function]];
    return held_by(&usual->total) >= USUAL_PATH_SHARE * self->placed[function] ? usual->parent : 0;
}

/* The callers that Massif leaves out as too small are known not to be the usual ones. */
static bool was_cut_short(const hpa_selection *selection, const hpa_row *row)
{
    return row->is_cut
           && selection->frames.items[row->frames[row->depth - 1]].kind != HPA_FRAME_THRESHOLD;
}

static void add_path(builder *self, int side, size_t index)
{
    hpa_owner_tree *tree = &self->tree;
    const hpa_selection *selection = tree->input.measures[side]->selection;
    hpa_owned owned = owned_by_row(self, side, index);
    uint32_t node = was_cut_short(selection, &selection->rows.items[index])
                        ? usual_caller(self, self->path.items[0])
                        : 0;
    owned.inferred = node ? owned.amounts[HPA_NEWER].value : 0;
    size_t length = 0;
    for (; length < self->path.count; length++) {
        uint32_t function = self->path.items[length];
        if (fabs(tree->functions[function].total) < LEAST_SHARE * tree->whole)
            break;
        node = child_of(self, node, function);
    }
    if (length == self->path.count)
        add_owned(&tree->nodes.items[node].self, &owned);
    add_owned(&tree->nodes.items[node].total, &owned);
    /* The place of the next stack that is cut short can depend on this one. */
    for (; selection->rows.items[index].is_cut && node; node = tree->nodes.items[node].parent) {
        note_usual_node(self, node, &owned);
        add_owned(&tree->nodes.items[tree->nodes.items[node].parent].total, &owned);
    }
}

typedef void row_visitor(builder *self, int side, size_t index);

/* Visits the rows of code that hold anything, with `path` set: the whole stacks, or the others. */
static void visit_rows(builder *self, row_visitor *visit, bool is_cut)
{
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_measure *measure = self->tree.input.measures[side];
        for (size_t index = 0; measure && index < measure->selection->rows.count; index++) {
            const hpa_selection *selection = measure->selection;
            const hpa_row *row = &selection->rows.items[index];
            if (!measure->values[index] || row->is_cut != is_cut)
                continue;
            HPA_PREFETCH_STACK(selection->rows, index);
            if (find_path(self, side, row))
                visit(self, side, index);
        }
    }
}

hpa_owner_tree hpa_owner_tree_of(hpa_pool *pool, hpa_owner_input input)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    size_t count = input.function_count;
    builder self = {.pool = pool,
                    .scratch = scratch,
                    .tree = {.input = input,
                             .functions = HPA_NEW(pool, hpa_owner_function, count),
                             .direction = 1},
                    .place = HPA_NEW(scratch, uint32_t, count),
                    .usual_node = HPA_NEW(scratch, uint32_t, count),
                    .placed = HPA_NEW(scratch, double, count)};
    hpa_owned all = {0};
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_measure *measure = input.measures[side];
        if (!measure)
            continue;
        all.amounts[side].value = rescaled(&input, side, measure->total);
        self.site_states[side] = HPA_NEW(scratch, uint32_t, measure->selection->frames.count);
        self.caller_states[side] = HPA_NEW(scratch, uint32_t, measure->selection->frames.count);
    }
    double change = hpa_owned_weight(&self.tree, &all);
    self.tree.direction = change < 0 ? -1 : 1;
    self.tree.whole = fabs(change);
    HPA_PUSH(pool, self.tree.nodes, (hpa_owner_node){0});
    if (self.tree.whole > 0) {
        visit_rows(&self, weigh_functions, false);
        visit_rows(&self, weigh_functions, true);
        visit_rows(&self, add_path, false);
        sum_upward(&self);
        visit_rows(&self, add_path, true);
    }
    hpa_pool_free(scratch);
    return self.tree;
}

const hpa_symbol *hpa_owner_symbol(const hpa_owner_tree *tree, uint32_t function)
{
    const hpa_owner_function *own = &tree->functions[function];
    return &tree->input.measures[own->side]->selection->symbols.items[own->symbol];
}

uint32_t hpa_heaviest_child(const hpa_owner_tree *tree, uint32_t node)
{
    const hpa_owner_node *nodes = tree->nodes.items;
    uint32_t heaviest = nodes[node].first_child;
    for (uint32_t child = heaviest; child; child = nodes[child].next_sibling)
        if (hpa_node_weight(tree, child) >= hpa_node_weight(tree, heaviest))
            heaviest = child;
    return heaviest;
}
