/*
 * The search follows the largest callee from main until the calls split, and lists the branches
 * there. A large branch is divided once more in the same way. Where the memory scatters into
 * branches that are too small to list, the function above them is the one owner. owner_tree.c
 * simplifies the stacks first, and owner_name.c chooses the function that names each branch. None
 * of this needs knowledge of allocators, so owners help where no one site is the answer.
 */
#include "analysis/owners.h"

#include "analysis/owner_name.h"
#include "measure/entry_parts.h"
#include "model/sampling.h"

#include <math.h>

enum { MOST_OWNERS = 5 };

/* Shares of the total, unless they say otherwise. */
static const struct {
    double split;        /* the calls split where a second branch has this much */
    double trunk;        /* or where the largest has less than this share of what is divided */
    double nearly_all;   /* but not where the largest has this share of it */
    double listed;       /* the smallest branch that is listed */
    double divided;      /* an owner with this much is divided in turn */
    double explained;    /* the owners together must have this much */
    double one_site;     /* a site with this much needs no single owner beside it */
    double same_as_site; /* an owner that is a site with this share of it says nothing new */
} SHARE = {.split = 0.08,
           .trunk = 0.6,
           .nearly_all = 0.85,
           .listed = 0.04,
           .divided = 0.35,
           .explained = 0.25,
           .one_site = 0.8,
           .same_as_site = 0.95};

typedef struct {
    uint32_t node;
    bool is_self; /* only what the node's function allocates itself */
    double weight;
} branch;
typedef HPA_VEC(branch) branches;

typedef struct {
    hpa_pool *pool, *scratch;
    hpa_owner_tree tree;
    double noise;
    const hpa_measured *measured;
    hpa_functions functions[HPA_SIDES];
    hpa_owners owners;
} chooser;

/* ---- Where the calls split ---- */

static int by_weight(const void *left, const void *right)
{
    const branch *a = left, *b = right;
    return a->weight != b->weight ? HPA_ORDER(b->weight, a->weight) : HPA_ORDER(a->node, b->node);
}

/* A node's callees and its own allocations, if they are worth listing. The largest is first. */
static branches branches_at(const chooser *self, uint32_t node)
{
    const hpa_owner_tree *tree = &self->tree;
    const hpa_owner_node *nodes = tree->nodes.items;
    branches all = {0};
    HPA_PUSH(self->scratch, all, (branch){node, true, hpa_owned_weight(tree, &nodes[node].self)});
    for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling)
        HPA_PUSH(self->scratch, all, (branch){child, false, hpa_node_weight(tree, child)});
    HPA_SORT(all, by_weight);
    while (all.count
           && (HPA_LAST(all).weight < SHARE.listed * tree->whole
               || HPA_LAST(all).weight <= self->noise))
        all.count--;
    return all;
}

/* Whether the largest of a node's branches continues the trunk, which began with weight `start`.
 * The root's other branches are threads and stacks that were cut short, and do not divide main. */
static bool is_trunk(const chooser *self, uint32_t node, const branches *all, double start)
{
    if (!all->count || all->items->is_self || all->items->weight < SHARE.trunk * start)
        return false;
    return !node || all->count == 1 || all->items->weight >= SHARE.nearly_all * start
           || all->items[1].weight < SHARE.split * self->tree.whole;
}

/* Follows the trunk from `*node` to the first split, and leaves `*node` there. Returns the branches
 * of that split, with those that left the trunk on the way. */
static branches find_split(const chooser *self, uint32_t *node)
{
    double start = hpa_node_weight(&self->tree, *node);
    branches found = {0};
    for (bool goes_on = true; goes_on;) {
        branches here = branches_at(self, *node);
        goes_on = is_trunk(self, *node, &here, start);
        for (size_t i = goes_on; i < here.count; i++)
            HPA_PUSH(self->scratch, found, here.items[i]);
        if (goes_on)
            *node = here.items->node;
    }
    HPA_SORT(found, by_weight);
    return found;
}

/* Divides a node, and moves each branch to the function that names it. */
static branches divide(const chooser *self, uint32_t *node, size_t most)
{
    const hpa_owner_tree *tree = &self->tree;
    uint32_t top = *node;
    branches found = find_split(self, node), named = {0};
    for (size_t i = 0; i < found.count && named.count < most; i++) {
        branch one = found.items[i];
        const hpa_owner_node *own = &tree->nodes.items[one.node];
        if (one.is_self && one.node == *node && one.node != top && !own->first_child) {
            /* The trunk ends in a site, so the whole of it is one branch. */
            one.is_self = false;
            while (tree->nodes.items[one.node].parent != top
                   && branches_at(self, tree->nodes.items[one.node].parent).count == 1)
                one.node = tree->nodes.items[one.node].parent;
        }
        if (!one.is_self) {
            one.node = hpa_most_telling_node(self->scratch, tree, one.node);
            one.weight = hpa_node_weight(tree, one.node);
        }
        if (one.node && !hpa_owner_symbol(tree, tree->nodes.items[one.node].function)->is_unnamed)
            HPA_PUSH(self->scratch, named, one);
    }
    HPA_SORT(named, by_weight);
    return named;
}

/* ---- Whether the owners say more than the sites ---- */

static bool repeats_a_site(const hpa_owner_tree *tree, const branch *owner)
{
    const hpa_owner_node *node = &tree->nodes.items[owner->node];
    return hpa_owned_weight(tree, &node->self)
           >= SHARE.same_as_site * fmax(owner->weight, tree->functions[node->function].self);
}

static bool has_dominant_site(const hpa_owner_tree *tree)
{
    for (size_t id = 0; id < tree->input.function_count; id++)
        if (tree->functions[id].self >= SHARE.one_site * tree->whole)
            return true;
    return false;
}

static bool says_more_than_sites(const hpa_owner_tree *tree, const branches *owners)
{
    double explained = 0, news = 0;
    HPA_EACH (owner, *owners) {
        explained += owner->weight;
        news += repeats_a_site(tree, owner) ? 0 : owner->weight;
    }
    bool is_split = owners->count > 1 && owners->items[1].weight >= SHARE.split * tree->whole;
    return explained >= SHARE.explained * tree->whole && news >= SHARE.split * tree->whole
           && (is_split || !has_dominant_site(tree));
}

/* ---- Entries ---- */

static const hpa_function *function_of_node(const chooser *self, uint32_t node)
{
    const hpa_owner_function *own = &self->tree.functions[self->tree.nodes.items[node].function];
    return hpa_function_of(&self->functions[own->side], own->symbol);
}

static void add_owner(chooser *self, const branch *owner, size_t level)
{
    const hpa_owner_node *nodes = self->tree.nodes.items, *node = &nodes[owner->node];
    const hpa_owned *owned = owner->is_self ? &node->self : &node->total;
    size_t depth = 0;
    for (uint32_t at = owner->node; at; at = nodes[at].parent)
        depth++;
    const hpa_function **chain = HPA_NEW(self->pool, const hpa_function *, depth + 1);
    for (uint32_t at = owner->node, place = (uint32_t)depth; at; at = nodes[at].parent)
        chain[--place] = function_of_node(self, at);
    HPA_PUSH(self->pool, self->owners,
             (hpa_owner_entry){.measured = self->measured,
                               .function = chain[depth - 1],
                               .chain = chain,
                               .depth = depth,
                               .level = level,
                               .is_self = owner->is_self && node->first_child,
                               .is_gone = self->tree.functions[node->function].side == HPA_OLD,
                               .value = owned->amounts[HPA_NEWER].value,
                               .blocks = owned->amounts[HPA_NEWER].blocks,
                               .old_value = owned->amounts[HPA_OLD].value,
                               .inferred = owned->inferred,
                               .margin = hpa_margin(owned->variance)});
}

/* The parts of a large owner, in the `room` that the others leave. */
static branches parts_of(const chooser *self, const branch *owner, size_t room)
{
    if (owner->is_self || owner->weight < SHARE.divided * self->tree.whole || room < 2)
        return (branches){0};
    branches parts = divide(self, &(uint32_t){owner->node}, room);
    while (parts.count && HPA_LAST(parts).weight < SHARE.split * self->tree.whole)
        parts.count--;
    return parts.count > 1 ? parts : (branches){0};
}

static void choose_owners(chooser *self)
{
    const hpa_owner_tree *tree = &self->tree;
    uint32_t split = 0;
    branches owners = divide(self, &split, MOST_OWNERS);
    /* Where the memory scatters below one function, that function is the owner. */
    double below = 0;
    HPA_EACH (owner, owners)
        below += owner->weight;
    if (below < SHARE.explained * tree->whole && tree->nodes.items[split].parent) {
        owners.count = 0;
        HPA_PUSH(self->scratch, owners, (branch){split, false, hpa_node_weight(tree, split)});
    }
    if (!says_more_than_sites(tree, &owners))
        return;
    /* The parts of a large owner come before the owners that are too small to make a split. */
    size_t promised = 0;
    HPA_EACH (owner, owners)
        promised += owner->weight >= SHARE.split * tree->whole;
    HPA_EACH (owner, owners) {
        if (self->owners.count == MOST_OWNERS)
            break;
        promised -= promised > 0;
        add_owner(self, owner, 0);
        branches parts = parts_of(self, owner, MOST_OWNERS - self->owners.count - promised);
        HPA_EACH (part, parts)
            add_owner(self, part, 1);
    }
}

hpa_owners hpa_owners_of(hpa_pool *pool, hpa_owner_input input, const hpa_measured *measured,
                         uint64_t noise)
{
    if (input.measures[HPA_NEWER]->selection->options.by != HPA_BY_FUNCTION)
        return (hpa_owners){0};
    hpa_pool *scratch = hpa_pool_new(pool);
    chooser self = {.pool = pool,
                    .scratch = scratch,
                    .tree = hpa_owner_tree_of(scratch, input),
                    .noise = (double)noise,
                    .measured = measured};
    for (int side = 0; side < HPA_SIDES; side++)
        if (input.measures[side])
            self.functions[side] = hpa_functions_of(pool, input.measures[side]->selection);
    if (self.tree.whole > self.noise)
        choose_owners(&self);
    hpa_pool_free(scratch);
    return self.owners;
}
