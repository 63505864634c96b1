#include "analysis/cause.h"

#include "measure/callers.h"
#include "measure/leak_kind.h"
#include "model/units.h"
#include "transform/rules.h"
#include "transform/short_name.h"

#include <math.h>

enum { MOST_CONTAINERS = 3, NEGLIGIBLE_PERCENT = 5, SHOWN_CALLERS = 3 };

/* ---- Sums by key ---- */

/* The key of rows that have no caller, type or container. It is never named, and if it has more
 * than half of the sum, no other key is named either. */
static const uint64_t NO_KEY = UINT64_MAX;

typedef struct {
    uint64_t key;
    double sum;
    const hpa_contribution *examples[2]; /* the largest row of each side, or NULL */
} group;

typedef struct {
    hpa_pool *pool;
    hpa_map ids;
    HPA_VEC(group) groups;
} tally;

static void count_row(tally *self, uint64_t key, const hpa_contribution *row)
{
    uint32_t id = hpa_map_put(self->pool, &self->ids, key, (uint32_t)self->groups.count);
    if (id == self->groups.count)
        HPA_PUSH(self->pool, self->groups, (group){.key = key});
    group *own = &self->groups.items[id];
    own->sum += row->weight;
    if (!own->examples[row->side] || fabs(row->weight) > fabs(own->examples[row->side]->weight))
        own->examples[row->side] = row;
}

static const hpa_contribution *example_of(const group *rows)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a group has a row. */
    return rows->examples[1] ? rows->examples[1] : rows->examples[0];
}

/* NULL if no key has a positive sum, or if the rows without a key dominate. `spread` is 0 if the
 * leader dominates, and otherwise the number of groups with a positive sum. */
static const group *leader_of(const tally *self, size_t *spread)
{
    const group *leader = NULL;
    double whole = 0, keyless = 0;
    size_t count = 0;
    HPA_EACH (rows, self->groups) {
        if (rows->sum <= 0)
            continue;
        whole += rows->sum;
        count++;
        if (rows->key == NO_KEY)
            keyless = rows->sum;
        else if (!leader || rows->sum > leader->sum)
            leader = rows;
    }
    leader = 2 * keyless > whole ? NULL : leader;
    *spread = leader && 2 * leader->sum <= whole ? count : 0;
    return leader;
}

static const hpa_row *row_of(const hpa_cause_rows *evidence, const hpa_contribution *row)
{
    return &evidence->selections[row->side]->rows.items[row->row];
}

/* ---- Lines ---- */

const hpa_frame *hpa_site_frame(const hpa_selection *selection, const hpa_row *row)
{
    if (hpa_symbol_at(selection, row, 0) != HPA_SYMBOL_STARTUP || row->record == HPA_NONE)
        return &selection->frames.items[row->frames[0]];
    const hpa_record *stack = &selection->profile->records.items[row->record];
    uint32_t level = 0;
    while (level + 1 < stack->depth
           && hpa_name_matches(
               HPA_PLAIN_ALLOCATORS,
               hpa_frame_names(selection->traits, &selection->frames.items[stack->frames[level]])
                   .bare))
        level++;
    return &selection->frames.items[stack->frames[level]];
}

/* Several addresses can be one line. A profile's strings are interned, and a pointer's 48 bits
 * leave room for all but the top of a line's number. */
static uint64_t line_key(const hpa_frame *frame)
{
    uint64_t place = (uintptr_t)(frame->file ? frame->file : frame->module);
    return place ^ ((uint64_t)frame->line << 44);
}

hpa_contribution hpa_contribution_of(const hpa_selection *selection, size_t row, uint64_t value)
{
    return (hpa_contribution){.weight = (double)value,
                              .line =
                                  line_key(hpa_site_frame(selection, &selection->rows.items[row])),
                              .row = (uint32_t)row};
}

static const hpa_frame *frame_of(const hpa_cause_rows *evidence, const hpa_contribution *row)
{
    return row ? hpa_site_frame(evidence->selections[row->side], row_of(evidence, row)) : NULL;
}

static void find_line(hpa_pool *scratch, const hpa_cause_rows *evidence, hpa_site_cause *cause)
{
    tally lines = {.pool = scratch};
    HPA_EACH (row, evidence->rows)
        count_row(&lines, row->line, row);
    const group *leader = leader_of(&lines, &cause->lines);
    /* A site of empty blocks has a place too. */
    leader = leader ? leader : lines.groups.items;
    const hpa_frame *frame = frame_of(evidence, example_of(leader)),
                    *old = leader->examples[1] ? frame_of(evidence, leader->examples[0]) : NULL;
    cause->file = frame->file;
    cause->module = frame->module;
    cause->line = frame->line;
    cause->lines = frame->line ? cause->lines : 0;
    cause->old_file = old ? old->file : NULL;
    cause->old_line = old ? old->line : 0;
}

const hpa_frame *hpa_leading_frame(hpa_pool *pool, const hpa_cause_rows *evidence, uint32_t level)
{
    const hpa_frame *frames = evidence->selections[0]->frames.items;
    tally lines = {.pool = hpa_pool_new(pool)};
    HPA_EACH (row, evidence->rows)
        count_row(&lines, line_key(&frames[row_of(evidence, row)->frames[level]]), row);
    size_t spread;
    const group *leader = leader_of(&lines, &spread);
    const hpa_row *example = row_of(evidence, leader ? example_of(leader) : evidence->rows.items);
    hpa_pool_free(lines.pool);
    return &frames[example->frames[level]];
}

/* ---- Types and containers ---- */

typedef const char *row_property(hpa_pool *pool, const hpa_selection *selection,
                                 const hpa_row *row);

static const char *type_of(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row)
{
    (void)pool;
    return row->record == HPA_NONE ? NULL : selection->profile->records.items[row->record].type;
}

static const char *container_of(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row)
{
    if (!row->folded
        || selection->symbols.items[hpa_symbol_at(selection, row, 0)].kind != HPA_SYMBOL_CODE)
        return NULL;
    return hpa_through_text(pool, &selection->folding,
                            &selection->profile->records.items[row->record], row->folded);
}

/* A key is the text's number among `texts`. */
static tally tally_texts(hpa_pool *scratch, const hpa_cause_rows *evidence, row_property *property,
                         hpa_interner *texts)
{
    tally sums = {.pool = scratch};
    HPA_EACH (row, evidence->rows) {
        const char *text =
            property(scratch, evidence->selections[row->side], row_of(evidence, row));
        count_row(&sums, text ? hpa_intern(scratch, texts, hpa_text_of(text)) : NO_KEY, row);
    }
    return sums;
}

static void find_type(hpa_pool *scratch, const hpa_cause_rows *evidence, hpa_site_cause *cause)
{
    tally types = tally_texts(scratch, evidence, type_of, &(hpa_interner){0});
    const group *leader = leader_of(&types, &cause->types);
    if (leader)
        cause->type = type_of(scratch, evidence->selections[example_of(leader)->side],
                              row_of(evidence, example_of(leader)));
}

static int by_sum(const void *left, const void *right)
{
    const group *a = left, *b = right;
    return a->sum != b->sum ? HPA_ORDER(b->sum, a->sum) : HPA_ORDER(a->key, b->key);
}

static const char *containers_text(hpa_pool *pool, hpa_pool *scratch,
                                   const hpa_cause_rows *evidence)
{
    hpa_interner names = {0};
    tally containers = tally_texts(scratch, evidence, container_of, &names);
    HPA_SORT(containers.groups, by_sum);
    double whole = 0;
    HPA_EACH (rows, containers.groups)
        whole += HPA_MAX(rows->sum, 0);
    hpa_text largest[MOST_CONTAINERS];
    size_t count = 0;
    HPA_EACH (rows, containers.groups)
        if (rows->key != NO_KEY && count < MOST_CONTAINERS && rows->sum > 0
            && rows->sum >= whole * NEGLIGIBLE_PERCENT / 100)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a key has a name. */
            largest[count++] = names.keys.items[rows->key];
    if (count < 2)
        return count ? hpa_copy(pool, largest[0]) : NULL;
    /* In a list, "std::string in map" is just "string". */
    hpa_interner listed = {0};
    hpa_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        hpa_text rest = largest[i], name = rest;
        hpa_take_field(&rest, " in ", &name);
        hpa_take(&name, "std::");
        size_t known = listed.keys.count;
        if (hpa_intern(scratch, &listed, name) == known)
            hpa_append_item(pool, &text, ", ", HPA_LAST(listed.keys).data);
    }
    return hpa_buffer_string(pool, &text);
}

/* ---- Callers ---- */

static uint64_t caller_key(const hpa_cause_rows *evidence, const hpa_contribution *row)
{
    const hpa_row *stack = row_of(evidence, row);
    if (row->level == stack->depth)
        return NO_KEY;
    hpa_symbol_id symbol = hpa_symbol_at(evidence->selections[row->side], stack, row->level);
    return evidence->function_ids[row->side] ? evidence->function_ids[row->side][symbol] : symbol;
}

/* The site, and the callers that the chain has so far. */
typedef struct {
    uint64_t keys[SHOWN_CALLERS + 1];
    size_t count;
} named_functions;

static bool is_named(const named_functions *named, uint64_t key)
{
    for (size_t i = 0; i < named->count; i++)
        if (named->keys[i] == key)
            return true;
    return false;
}

/* Passes over the functions that are named already, so that recursion does not hide the caller that
 * started it. */
static tally step_to_callers(hpa_pool *scratch, const hpa_cause_rows *evidence,
                             const named_functions *named)
{
    tally callers = {.pool = scratch};
    HPA_EACH (row, evidence->rows) {
        const hpa_selection *selection = evidence->selections[row->side];
        const hpa_row *stack = row_of(evidence, row);
        for (row->level++; row->level < stack->depth; row->level++) {
            if (is_named(named, caller_key(evidence, row)))
                row->level = hpa_end_of_recursion(stack, row->level);
            else if (hpa_is_telling_caller(selection, stack, row->level))
                break;
        }
        count_row(&callers, caller_key(evidence, row), row);
    }
    return callers;
}

static bool is_mostly_recursive(hpa_pool *scratch, const hpa_cause_rows *evidence)
{
    tally callers = {.pool = scratch};
    HPA_EACH (row, evidence->rows) {
        const hpa_selection *selection = evidence->selections[row->side];
        const hpa_row *stack = row_of(evidence, row);
        uint32_t level = hpa_next_caller(selection, stack, 1, HPA_NONE);
        bool recurs =
            level < stack->depth
            && hpa_symbol_at(selection, stack, level) == hpa_symbol_at(selection, stack, 0);
        count_row(&callers, recurs ? 0 : NO_KEY, row);
    }
    size_t spread;
    return leader_of(&callers, &spread) != NULL;
}

/* Follows the callers outward for as long as one of them dominates. */
static void find_callers(hpa_pool *pool, hpa_pool *scratch, hpa_cause_rows *evidence,
                         hpa_site_cause *cause)
{
    hpa_buffer chain = {0};
    size_t shown = is_mostly_recursive(scratch, evidence), spread = 0;
    hpa_append_string(pool, &chain, shown ? "itself" : "");
    HPA_EACH (row, evidence->rows)
        row->level = 0;
    named_functions named = {{caller_key(evidence, evidence->rows.items)}, 1};
    for (; !spread; shown++) {
        tally callers = step_to_callers(scratch, evidence, &named);
        const group *leader = leader_of(&callers, &spread);
        if (!leader)
            break;
        if (shown == SHOWN_CALLERS) {
            hpa_append_string(pool, &chain, " < …");
            break;
        }
        named.keys[named.count++] = leader->key;
        const hpa_contribution *example = example_of(leader);
        const hpa_selection *selection = evidence->selections[example->side];
        const hpa_row *stack = row_of(evidence, example);
        uint32_t level = example->level;
        hpa_append_item(pool, &chain, " < ", hpa_name_in_chain(selection, stack, level));
        hpa_append_string(pool, &chain, hpa_others_text(pool, spread, "other"));
        hpa_callers *largest = HPA_NEW(pool, hpa_callers, 1);
        *largest = (hpa_callers){selection, stack, 1, level, spread ? spread - 1 : 0};
        cause->example = largest;
        if (!cause->caller) {
            cause->caller = hpa_plain_name(selection, hpa_symbol_at(selection, stack, level));
            cause->callers = spread;
        }
        size_t kept = 0;
        HPA_EACH (row, evidence->rows)
            if (caller_key(evidence, row) == leader->key)
                evidence->rows.items[kept++] = *row;
        evidence->rows.count = kept;
    }
    cause->called_from = chain.count ? hpa_buffer_string(pool, &chain) : NULL;
}

/* ---- The whole ---- */

void hpa_charge_direct_leaks(hpa_cause_rows *evidence)
{
    double sums[HPA_LEAKS_OTHERWISE + 1] = {0};
    HPA_EACH (row, evidence->rows)
        sums[hpa_leak_kind_of(evidence->selections[row->side], row_of(evidence, row))] +=
            row->weight;
    if (sums[HPA_LEAKS_DIRECTLY] <= 0 || sums[HPA_LEAKS_INDIRECTLY] <= 0)
        return;
    size_t kept = 0;
    HPA_EACH (row, evidence->rows) {
        hpa_leak_kind kind =
            hpa_leak_kind_of(evidence->selections[row->side], row_of(evidence, row));
        if (kind == HPA_LEAKS_DIRECTLY)
            row->weight *= 1 + sums[HPA_LEAKS_INDIRECTLY] / sums[HPA_LEAKS_DIRECTLY];
        if (kind != HPA_LEAKS_INDIRECTLY)
            evidence->rows.items[kept++] = *row;
    }
    evidence->rows.count = kept;
}

const hpa_site_cause *hpa_cause_of(hpa_pool *pool, hpa_cause_rows *evidence)
{
    hpa_site_cause *cause = HPA_NEW(pool, hpa_site_cause, 1);
    if (!evidence->rows.count)
        return cause;
    hpa_pool *scratch = hpa_pool_new(pool);
    find_type(scratch, evidence, cause);
    hpa_charge_direct_leaks(evidence);
    find_line(scratch, evidence, cause);
    cause->through = containers_text(pool, scratch, evidence);
    find_callers(pool, scratch, evidence, cause);
    hpa_pool_free(scratch);
    return cause;
}
