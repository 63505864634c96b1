#include "analysis/lines.h"

#include "measure/uncertainty.h"

/* ---- Summing ---- */

typedef struct {
    hpa_line_figures figures;
    uint32_t last_row_plus_one;
    uint64_t largest_plus_one; /* of its stacks */
} tally;

typedef struct {
    hpa_pool *scratch;
    const hpa_measure *measure;
    hpa_function_lines *functions;
    uint32_t *last_row_plus_one; /* by symbol */
    uint32_t *tally_plus_one;    /* by frame */
    hpa_interner keys;
    HPA_VEC(tally) tallies;
} summing;

static void add_amount(hpa_amount *sum, hpa_amount more)
{
    sum->value += more.value;
    sum->blocks += more.blocks;
}

static tally *tally_of(summing *self, hpa_frame_id id)
{
    if (!self->tally_plus_one[id]) {
        const hpa_selection *selection = self->measure->selection;
        const hpa_frame *frame = &selection->frames.items[id];
        hpa_line_figures place = {.symbol = selection->symbol_of_frame[id],
                                  .file = frame->line ? frame->file : NULL,
                                  .line = frame->file ? frame->line : 0};
        uint64_t key[] = {hpa_pair(place.symbol, place.line), (uintptr_t)place.file};
        uint32_t index =
            hpa_intern(self->scratch, &self->keys, (hpa_text){(const char *)key, sizeof key});
        if (index == self->tallies.count)
            HPA_PUSH(self->scratch, self->tallies, (tally){.figures = place});
        self->tally_plus_one[id] = index + 1;
    }
    return &self->tallies.items[self->tally_plus_one[id] - 1];
}

static const char *callee_of(const hpa_selection *selection, const hpa_row *row, uint32_t level)
{
    if (level)
        return selection->symbols.items[hpa_symbol_at(selection, row, level - 1)].bare;
    if (row->record == HPA_NONE || !row->folded)
        return NULL;
    const hpa_record *record = &selection->profile->records.items[row->record];
    const hpa_frame *allocator = &selection->profile->frames.items[record->frames[row->folded - 1]];
    return hpa_frame_names(selection->traits, allocator).bare;
}

static void add_row(summing *self, uint32_t index)
{
    const hpa_measure *measure = self->measure;
    const hpa_row *row = &measure->selection->rows.items[index];
    hpa_amount amount = {measure->values[index], measure->blocks ? measure->blocks[index] : 0};
    double variance = hpa_row_variance(measure, index);
    for (uint32_t level = 0; level < row->depth; level++) {
        tally *line = tally_of(self, row->frames[level]);
        hpa_symbol_id symbol = line->figures.symbol;
        if (!level) {
            add_amount(&line->figures.self, amount);
            add_amount(&self->functions[symbol].self, amount);
        }
        if (self->last_row_plus_one[symbol] != index + 1)
            add_amount(&self->functions[symbol].total, amount);
        self->last_row_plus_one[symbol] = index + 1;
        if (line->last_row_plus_one == index + 1)
            continue;
        line->last_row_plus_one = index + 1;
        add_amount(&line->figures.total, amount);
        line->figures.variance += variance;
        if (amount.value >= line->largest_plus_one) {
            line->largest_plus_one = amount.value + 1;
            line->figures.callee = callee_of(measure->selection, row, level);
        }
    }
}

static int by_place(const void *left, const void *right)
{
    const hpa_line_figures *a = left, *b = right;
    if (a->symbol != b->symbol)
        return HPA_ORDER(a->symbol, b->symbol);
    if (a->file == b->file)
        return HPA_ORDER(a->line, b->line);
    return !a->file ? 1 : !b->file ? -1 : strcmp(a->file, b->file);
}

hpa_function_lines *hpa_lines_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    summing self = {.scratch = scratch,
                    .measure = measure,
                    .functions =
                        HPA_NEW(measure->pool, hpa_function_lines, selection->symbols.count),
                    .last_row_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count),
                    .tally_plus_one = HPA_NEW(scratch, uint32_t, selection->frames.count)};
    for (uint32_t index = 0; index < selection->rows.count; index++)
        add_row(&self, index);
    size_t count = self.tallies.count;
    hpa_line_figures *lines = HPA_NEW(measure->pool, hpa_line_figures, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = self.tallies.items[i].figures;
    hpa_sort(lines, count, sizeof *lines, by_place);
    for (hpa_line_figures *line = lines; line < lines + count; line++)
        if (!self.functions[line->symbol].count++)
            self.functions[line->symbol].items = line;
    hpa_pool_free(scratch);
    return self.functions;
}

/* ---- Pairing the lines of two builds ---- */

/* A function with more pairs of lines than this has them paired by their numbers alone. */
enum { MOST_PAIRS = 4 << 20 };

/* How much speaks for two lines being one statement, wherever they are. 0 rules it out. */
static uint32_t likeness(const hpa_line_figures *old, const hpa_line_figures *newer)
{
    enum { SAME_FILE = 1, SAME_CALLEE = 8, BOTH_ALLOCATE = 2, SAME_FIGURE = 4 };
    if (!hpa_same(hpa_base_name(old->file), hpa_base_name(newer->file)))
        return 0;
    int score = SAME_FILE + (hpa_same(old->callee, newer->callee) ? SAME_CALLEE : 0)
                + (old->self.value && newer->self.value ? BOTH_ALLOCATE : 0)
                + (old->total.value && old->total.value == newer->total.value ? SAME_FIGURE : 0);
    return (uint32_t)score;
}

static int64_t shift_of(const hpa_line_figures *old, const hpa_line_figures *newer)
{
    return (int64_t)newer->line - old->line;
}

/* How far the function as a whole has moved: the shift that its like lines most agree on. */
static int64_t usual_shift(hpa_pool *pool, const hpa_function_lines *old,
                           const hpa_function_lines *newer)
{
    hpa_map ids = {0};
    hpa_numbers votes = {0};
    int64_t best = 0;
    uint64_t most = 0;
    for (const hpa_line_figures *a = old->items; a < old->items + old->count; a++) {
        for (const hpa_line_figures *b = newer->items; b < newer->items + newer->count; b++) {
            int64_t shift = shift_of(a, b);
            uint32_t id = hpa_map_put(pool, &ids, (uint64_t)shift, (uint32_t)votes.count);
            if (id == votes.count)
                HPA_PUSH(pool, votes, 0);
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a known id has its vote. */
            votes.items[id] += likeness(a, b) / 2;
            if (votes.items[id] > most
                || (votes.items[id] == most && imaxabs(shift) < imaxabs(best))) {
                most = votes.items[id];
                best = shift;
            }
        }
    }
    return best;
}

/* A line with several calls may change which is largest. So two unlike lines can be one too, if
 * they are in the same place and no line was added or removed. */
static uint32_t pair_score(const hpa_line_figures *old, const hpa_line_figures *newer,
                           int64_t shift, bool has_same_count)
{
    enum { USUAL_SHIFT = 3 };
    uint32_t score = likeness(old, newer);
    bool is_in_place = shift_of(old, newer) == shift;
    if (score > 1 || (score && is_in_place && has_same_count))
        return score + (is_in_place ? USUAL_SHIFT : 0);
    return 0;
}

/* The order-keeping pairing with the highest score, as for a longest common subsequence. */
static void align(hpa_pool *pool, const hpa_function_lines *old, const hpa_function_lines *newer,
                  uint32_t *pairs)
{
    int64_t shift = usual_shift(pool, old, newer);
    size_t width = newer->count + 1;
    uint32_t *best = HPA_NEW(pool, uint32_t, (old->count + 1) * width);
    for (size_t i = 1; i <= old->count; i++) {
        for (size_t k = 1; k <= newer->count; k++) {
            uint32_t *cell = &best[i * width + k];
            uint32_t paired = *(cell - width - 1)
                              + pair_score(&old->items[i - 1], &newer->items[k - 1], shift,
                                           old->count == newer->count);
            *cell = HPA_MAX(paired, HPA_MAX(*(cell - width), cell[-1]));
        }
    }
    for (size_t i = old->count, k = newer->count; i && k;) {
        const uint32_t *cell = &best[i * width + k];
        if (*cell == *(cell - width))
            i--;
        else if (*cell == cell[-1])
            k--;
        else
            pairs[--k] = (uint32_t)--i;
    }
}

uint32_t *hpa_pair_lines(hpa_pool *pool, const hpa_function_lines *old,
                         const hpa_function_lines *newer)
{
    uint32_t *pairs = HPA_NEW(pool, uint32_t, newer->count);
    memset(pairs, 0xff, newer->count * sizeof *pairs);
    if (!old->count || !newer->count)
        return pairs;
    hpa_pool *scratch = hpa_pool_new(pool);
    if (old->count * newer->count <= MOST_PAIRS) {
        align(scratch, old, newer, pairs);
    } else {
        hpa_map by_number = {0};
        for (uint32_t i = 0; i < old->count; i++)
            hpa_map_put(scratch, &by_number, old->items[i].line, i);
        for (size_t k = 0; k < newer->count; k++)
            pairs[k] = hpa_map_remove(&by_number, newer->items[k].line);
    }
    hpa_pool_free(scratch);
    return pairs;
}
