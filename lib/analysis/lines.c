#include "analysis/lines.h"

#include "measure/entry_parts.h"
#include "measure/uncertainty.h"

typedef struct {
    hpa_line_entry figures;
    double variance;
    uint32_t last_row_plus_one;
    uint64_t largest_plus_one; /* of its stacks */
} tally;

typedef struct {
    hpa_pool *scratch;
    const hpa_measure *measure;
    const hpa_measured *measured;
    hpa_functions names;
    hpa_function_lines *functions;
    uint32_t *last_row_plus_one; /* by symbol */
    uint32_t *tally_plus_one;    /* by frame */
    hpa_interner keys;
    HPA_VEC(tally) tallies;
} summing;

static tally *tally_of(summing *self, hpa_frame_id id)
{
    if (!self->tally_plus_one[id]) {
        const hpa_selection *selection = self->measure->selection;
        const hpa_frame *frame = &selection->frames.items[id];
        hpa_line_entry place = {.measured = self->measured,
                                .function =
                                    hpa_function_of(&self->names, selection->symbol_of_frame[id]),
                                .file = frame->line ? frame->file : NULL,
                                .line = frame->file ? frame->line : 0};
        uint64_t key[] = {hpa_pair(place.function->id, place.line), (uintptr_t)place.file};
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
        hpa_symbol_id symbol = line->figures.function->id;
        if (!level) {
            hpa_add_amount(&line->figures.self, amount);
            hpa_add_amount(&self->functions[symbol].self, amount);
        }
        if (self->last_row_plus_one[symbol] != index + 1)
            hpa_add_amount(&self->functions[symbol].total, amount);
        self->last_row_plus_one[symbol] = index + 1;
        if (line->last_row_plus_one == index + 1)
            continue;
        line->last_row_plus_one = index + 1;
        hpa_add_amount(&line->figures.total, amount);
        line->variance += variance;
        if (amount.value >= line->largest_plus_one) {
            line->largest_plus_one = amount.value + 1;
            line->figures.callee = callee_of(measure->selection, row, level);
        }
    }
}

static int by_place(const void *left, const void *right)
{
    const hpa_line_entry *a = left, *b = right;
    if (a->function->id != b->function->id)
        return HPA_ORDER(a->function->id, b->function->id);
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
                    .measured = hpa_measured_by(measure),
                    .names = hpa_functions_of(measure->pool, selection),
                    .functions =
                        HPA_NEW(measure->pool, hpa_function_lines, selection->symbols.count),
                    .last_row_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count),
                    .tally_plus_one = HPA_NEW(scratch, uint32_t, selection->frames.count)};
    for (uint32_t index = 0; index < selection->rows.count; index++)
        add_row(&self, index);
    size_t count = self.tallies.count;
    hpa_line_entry *lines = HPA_NEW(measure->pool, hpa_line_entry, count);
    for (size_t i = 0; i < count; i++) {
        lines[i] = self.tallies.items[i].figures;
        lines[i].total_margin = hpa_margin(self.tallies.items[i].variance);
    }
    hpa_sort(lines, count, sizeof *lines, by_place);
    for (hpa_line_entry *line = lines; line < lines + count; line++)
        if (!self.functions[line->function->id].count++)
            self.functions[line->function->id].items = line;
    hpa_pool_free(scratch);
    return self.functions;
}
