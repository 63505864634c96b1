/*
 * A function was moved if its name is now in another file, under one of its old callers. It was
 * renamed if, in its file and under one of its old callers, a new name has one of its lines, or has
 * lines that the edits around it explain, or allocates just as much. A pair is made only where each
 * is the other's one best candidate.
 */
#include "analysis/renames.h"

#include "measure/measure.h"

#include <stdlib.h>

enum {
    MOST_ROUNDS = 8,     /* each can pair the callees of what the one before paired */
    MOST_PAIRS = 100000, /* of candidates in one file */
    FREE_SHIFT = 20      /* lines, where no function follows to tell how much was inserted */
};

/* What one side shows of a function that is unmatched, or may have moved. */
typedef struct {
    hpa_ids frames, callers; /* without repeats; callers are symbols */
    uint64_t value;          /* of all stacks that it is in */
} outline;

typedef struct {
    hpa_pool *pool;
    const hpa_selection *const *selections;
    hpa_matching *matching;
    outline *outlines[HPA_SIDES];     /* by function */
    uint32_t *first_lines[HPA_SIDES]; /* by function, in its own file; 0 if unknown */
} matcher;

static const hpa_symbol *symbol_of(const matcher *self, int side, uint32_t function)
{
    hpa_symbol_id id = self->matching->functions.items[function].symbols[side];
    return id == HPA_NONE ? NULL : &self->selections[side]->symbols.items[id];
}

/* NULL unless the side has it as a named function in a known file. */
static const char *file_of(const matcher *self, int side, uint32_t function)
{
    const hpa_symbol *symbol = symbol_of(self, side, function);
    return symbol && symbol->kind == HPA_SYMBOL_CODE && !symbol->is_unnamed && !symbol->line
               ? hpa_base_name(symbol->file)
               : NULL;
}

static bool is_in_question(const matcher *self, uint32_t function)
{
    const char *old = file_of(self, HPA_OLD, function), *newer = file_of(self, HPA_NEWER, function);
    return hpa_is_on_one_side(&self->matching->functions.items[function])
               ? old || newer
               : old && newer && !hpa_same(old, newer);
}

/* ---- Outlines ---- */

static void add_once(hpa_pool *pool, hpa_map *seen, uint32_t function, hpa_ids *list, uint32_t id)
{
    uint32_t fresh = (uint32_t)seen->count;
    if (hpa_map_put(pool, seen, hpa_pair(function, id), fresh) == fresh)
        HPA_PUSH(pool, *list, id);
}

static void find_first_lines(matcher *self, int side, const bool *is_used)
{
    const hpa_selection *selection = self->selections[side];
    uint32_t *lines = self->first_lines[side] =
        HPA_NEW(self->pool, uint32_t, self->matching->functions.count);
    for (size_t id = 0; id < selection->frames.count; id++) {
        if (!is_used[id])
            continue;
        const hpa_frame *frame = &selection->frames.items[id];
        uint32_t function =
            self->matching->function_of_symbol[side][selection->symbol_of_frame[id]];
        if (frame->line && (!lines[function] || frame->line < lines[function])
            && hpa_same(hpa_base_name(frame->file), file_of(self, side, function)))
            lines[function] = frame->line;
    }
}

static void survey_side(matcher *self, int side, const bool *in_question, hpa_metric metric)
{
    const hpa_selection *selection = self->selections[side];
    outline *outlines = self->outlines[side] =
        HPA_NEW(self->pool, outline, self->matching->functions.count);
    bool *is_used = HPA_NEW(self->pool, bool, selection->frames.count);
    hpa_map frames = {0}, callers = {0};
    HPA_EACH (row, selection->rows) {
        for (uint32_t level = 0; level < row->depth; level++) {
            is_used[row->frames[level]] = true;
            hpa_symbol_id symbol = hpa_symbol_at(selection, row, level);
            uint32_t function = self->matching->function_of_symbol[side][symbol];
            if (!in_question[function])
                continue;
            outline *own = &outlines[function];
            own->value += hpa_row_value(selection, row, metric);
            add_once(self->pool, &frames, function, &own->frames, row->frames[level]);
            hpa_symbol_id caller =
                level + 1 < row->depth ? hpa_symbol_at(selection, row, level + 1) : symbol;
            if (caller != symbol && selection->symbols.items[caller].kind == HPA_SYMBOL_CODE)
                add_once(self->pool, &callers, function, &own->callers, caller);
        }
    }
    find_first_lines(self, side, is_used);
}

/* ---- Evidence ---- */

/* A function of the old side and one of the new. */
typedef struct {
    uint32_t functions[HPA_SIDES];
} pair;

static const outline *outline_of(const matcher *self, int side, pair two)
{
    return &self->outlines[side][two.functions[side]];
}

static bool share_a_caller(const matcher *self, pair two)
{
    uint32_t *const *functions = self->matching->function_of_symbol;
    HPA_EACH (old, outline_of(self, HPA_OLD, two)->callers)
        HPA_EACH (newer, outline_of(self, HPA_NEWER, two)->callers)
            if (functions[HPA_OLD][*old] == functions[HPA_NEWER][*newer])
                return true;
    return false;
}

static bool share_a_place(const matcher *self, pair two, bool to_the_line)
{
    HPA_EACH (old_id, outline_of(self, HPA_OLD, two)->frames) {
        const hpa_frame *old = &self->selections[HPA_OLD]->frames.items[*old_id];
        HPA_EACH (new_id, outline_of(self, HPA_NEWER, two)->frames) {
            const hpa_frame *newer = &self->selections[HPA_NEWER]->frames.items[*new_id];
            if ((!to_the_line || (old->line && old->line == newer->line)) && old->file
                && hpa_same(hpa_base_name(old->file), hpa_base_name(newer->file)))
                return true;
        }
    }
    return false;
}

static int64_t shift_of(const matcher *self, pair two)
{
    return (int64_t)self->first_lines[HPA_NEWER][two.functions[HPA_NEWER]]
           - self->first_lines[HPA_OLD][two.functions[HPA_OLD]];
}

/* Whether it moved by no more and no less than the matched functions above and below it. */
static bool moved_with_neighbours(const matcher *self, pair two, const hpa_ids *neighbours)
{
    const uint32_t *lines = self->first_lines[HPA_OLD];
    uint32_t line = lines[two.functions[HPA_OLD]], above = HPA_NONE, below = HPA_NONE;
    if (!line || !self->first_lines[HPA_NEWER][two.functions[HPA_NEWER]])
        return false;
    HPA_EACH (other, *neighbours) {
        if (lines[*other] < line && (above == HPA_NONE || lines[*other] > lines[above]))
            above = *other;
        if (lines[*other] > line && (below == HPA_NONE || lines[*other] < lines[below]))
            below = *other;
    }
    int64_t shift = shift_of(self, two),
            before = above == HPA_NONE ? 0 : shift_of(self, (pair){{above, above}});
    if (below == HPA_NONE)
        return llabs(shift - before) <= FREE_SHIFT;
    int64_t after = shift_of(self, (pair){{below, below}});
    return shift >= HPA_MIN(before, after) && shift <= HPA_MAX(before, after);
}

/* 0 if the two are not one function, and otherwise higher the better the evidence. */
static int rename_score(const matcher *self, pair two, const hpa_ids *neighbours)
{
    const outline *old = outline_of(self, HPA_OLD, two), *newer = outline_of(self, HPA_NEWER, two);
    bool knows_callers = old->callers.count && newer->callers.count;
    if (knows_callers && !share_a_caller(self, two))
        return 0;
    bool has_same_line = share_a_place(self, two, true);
    if (!knows_callers)
        return has_same_line;
    return 4 * (old->value && old->value == newer->value)
           + 2 * moved_with_neighbours(self, two, neighbours) + has_same_line;
}

/* ---- Pairing ---- */

/* The functions that have one key: a file, or a name. */
typedef struct {
    hpa_ids unmatched[HPA_SIDES];
    hpa_ids neighbours; /* of a file: those matched in it, with lines on both sides */
} bucket;
typedef HPA_VEC(bucket) buckets;

static buckets sort_into_buckets(const matcher *self, hpa_relation relation)
{
    buckets all = {0};
    hpa_interner keys = {0};
    for (uint32_t id = 0; id < self->matching->functions.count; id++) {
        int side = symbol_of(self, HPA_OLD, id) ? HPA_OLD : HPA_NEWER;
        const char *file = file_of(self, side, id);
        if (!file)
            continue;
        const char *key = relation == HPA_MOVED ? symbol_of(self, side, id)->bare : file;
        uint32_t index = hpa_intern(self->pool, &keys, hpa_text_of(key));
        if (index >= all.count)
            HPA_PUSH(self->pool, all, (bucket){0});
        if (hpa_is_on_one_side(&self->matching->functions.items[id]))
            HPA_PUSH(self->pool, all.items[index].unmatched[side], id);
        else if (self->first_lines[HPA_OLD][id] && self->first_lines[HPA_NEWER][id]
                 && hpa_same(file, file_of(self, HPA_NEWER, id)))
            HPA_PUSH(self->pool, all.items[index].neighbours, id);
    }
    return all;
}

typedef struct {
    int score;
    size_t partner;
    bool is_tied;
} best_candidate;

static void consider(best_candidate *best, size_t partner, int score)
{
    if (score > best->score)
        *best = (best_candidate){score, partner, false};
    else if (score == best->score)
        best->is_tied = true;
}

static void join(const matcher *self, pair two, hpa_relation relation, uint32_t *joined_plus_one)
{
    uint32_t kept = two.functions[HPA_OLD], dropped = two.functions[HPA_NEWER];
    hpa_match *matches = self->matching->functions.items;
    bool keeps_name =
        hpa_same(symbol_of(self, HPA_OLD, kept)->bare, symbol_of(self, HPA_NEWER, dropped)->bare);
    /* Other arguments under the same name, in the same file, are no rename worth telling. */
    matches[kept].relation = relation == HPA_RENAMED && keeps_name ? HPA_IN_PLACE : relation;
    matches[kept].symbols[HPA_NEWER] = matches[dropped].symbols[HPA_NEWER];
    matches[dropped].symbols[HPA_NEWER] = HPA_NONE;
    self->first_lines[HPA_NEWER][kept] = self->first_lines[HPA_NEWER][dropped];
    joined_plus_one[dropped] = kept + 1;
}

static size_t pair_bucket(const matcher *self, const bucket *candidates, hpa_relation relation,
                          uint32_t *joined_plus_one)
{
    const hpa_ids *old = &candidates->unmatched[HPA_OLD],
                  *newer = &candidates->unmatched[HPA_NEWER];
    if (!old->count || !newer->count
        || old->count * newer->count > MOST_PAIRS / (1 + candidates->neighbours.count / 100))
        return 0;
    best_candidate *of_old = HPA_NEW(self->pool, best_candidate, old->count),
                   *of_new = HPA_NEW(self->pool, best_candidate, newer->count);
    for (size_t i = 0; i < old->count; i++) {
        for (size_t j = 0; j < newer->count; j++) {
            pair two = {{old->items[i], newer->items[j]}};
            int score = relation == HPA_RENAMED
                            ? rename_score(self, two, &candidates->neighbours)
                            : share_a_caller(self, two) && !share_a_place(self, two, false);
            consider(&of_old[i], j, score);
            consider(&of_new[j], i, score);
        }
    }
    size_t joined = 0;
    for (size_t i = 0; i < old->count; i++) {
        size_t j = of_old[i].partner;
        if (!of_old[i].score || of_old[i].is_tied || of_new[j].is_tied || of_new[j].partner != i)
            continue;
        join(self, (pair){{old->items[i], newer->items[j]}}, relation, joined_plus_one);
        joined++;
    }
    return joined;
}

static size_t pair_all(const matcher *self, hpa_relation relation)
{
    uint32_t *joined_plus_one = HPA_NEW(self->pool, uint32_t, self->matching->functions.count);
    buckets all = sort_into_buckets(self, relation);
    size_t joined = 0;
    HPA_EACH (candidates, all)
        joined += pair_bucket(self, candidates, relation, joined_plus_one);
    uint32_t *functions = self->matching->function_of_symbol[HPA_NEWER];
    for (size_t symbol = 0; symbol < self->selections[HPA_NEWER]->symbols.count; symbol++)
        if (joined_plus_one[functions[symbol]])
            functions[symbol] = joined_plus_one[functions[symbol]] - 1;
    return joined;
}

void hpa_match_renames(hpa_pool *pool, const hpa_selection *const selections[HPA_SIDES],
                       hpa_matching *matching)
{
    matcher self = {.pool = hpa_pool_new(pool), .selections = selections, .matching = matching};
    const hpa_profile *old = selections[HPA_OLD]->profile, *newer = selections[HPA_NEWER]->profile;
    bool *in_question = HPA_NEW(self.pool, bool, matching->functions.count), on[HPA_SIDES] = {0};
    for (uint32_t id = 0; id < matching->functions.count; id++) {
        in_question[id] = is_in_question(&self, id);
        for (int side = 0; side < HPA_SIDES; side++)
            on[side] = on[side] || (in_question[id] && symbol_of(&self, side, id));
    }
    if (on[HPA_OLD] && on[HPA_NEWER] && selections[HPA_NEWER]->options.by == HPA_BY_FUNCTION) {
        for (int side = 0; side < HPA_SIDES; side++)
            survey_side(&self, side, in_question,
                        hpa_preferred_metric(old->metrics & newer->metrics));
        /* Profilers differ in the file that they give a function with inlined code. */
        bool files_compare = hpa_same(old->properties[HPA_PROPERTY_PROFILER],
                                      newer->properties[HPA_PROPERTY_PROFILER]);
        for (uint32_t id = 0; files_compare && id < matching->functions.count; id++)
            if (in_question[id] && !hpa_is_on_one_side(&matching->functions.items[id])
                && !share_a_place(&self, (pair){{id, id}}, false))
                matching->functions.items[id].relation = HPA_MOVED;
        for (size_t round = 0, joined = 1; joined && round < MOST_ROUNDS; round++) {
            joined = pair_all(&self, HPA_MOVED);
            joined += pair_all(&self, HPA_RENAMED);
        }
    }
    hpa_pool_free(self.pool);
}
