#include "report/stack_table.h"

#include "measure/leak_kind.h"
#include "measure/tree_result.h"
#include "report/packed_numbers.h"
#include "report/stack_columns.h"
#include "transform/net_rise.h"
#include "transform/suppressions.h"

enum { PERCENT_FOR_CUT_SITES = 15, BYTES_OF_A_SHARED_FIGURE = 5, BYTES_OF_A_GAP = 1 };

/* What a stack, or the cut stacks of a line, are worth to the page and cost it. */
typedef struct {
    double weight;
    size_t bytes;
} claim;

typedef struct {
    const hpa_page *page;
    const hpa_selection *selection;
    const hpa_held_moments *moments;
    hpa_stack_table table;
    uint32_t *first_row; /* by row: the first with the same stack, as in another thread */
    const bool *is_suppressed_by_option; /* by frame */
    claim *claims;                       /* by first row */
    size_t columns, figure_bytes;
    hpa_map node_of_call;
    hpa_ids frames, unseen; /* of the entry being added; its site is first */
} builder;

/* A net rise is taken for each stack over all threads, so their rows must be one entry. */
static void find_first_rows(builder *self)
{
    hpa_pool *pool = self->page->pool;
    const hpa_selection *selection = self->selection;
    const hpa_stack_id *firsts = hpa_first_records_of_stacks(pool, selection->profile);
    hpa_map row_of_stack = {0};
    self->first_row = HPA_NEW(pool, uint32_t, selection->rows.count);
    for (uint32_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        bool stands_alone = row->record == HPA_NONE || hpa_replaces_stacks(selection->options.by)
                            || !selection->profile->records.items[row->record].labels;
        self->first_row[index] =
            stands_alone
                ? index
                : hpa_map_put(pool, &row_of_stack,
                              hpa_pair(firsts[row->record], hpa_leak_kind_of(selection, row)),
                              index);
    }
}

/* A stack weighs its shares of all columns. Each moment has the same part in that, so what fills a
 * short span is kept even if it is little of the whole run. */
static void weigh_column(void *context, const hpa_stack_column *column)
{
    enum { WEIGHT_OF_ALL_MOMENTS = 3 };
    builder *self = context;
    size_t rows = self->selection->rows.count;
    double total = 0;
    for (size_t row = 0; row < rows; row++)
        total += (double)column->values[row];
    double weight = column->kind < HPA_LIVE_COLUMN
                        ? 1
                        : WEIGHT_OF_ALL_MOMENTS / (double)self->moments->all.count;
    weight = total == 0 || column->kind == HPA_BYTE_VARIANCE_COLUMN ? 0 : weight / total;
    self->columns++;
    for (size_t row = 0; row < rows; row++) {
        uint64_t value = column->values[row], before = column->before ? column->before[row] : 0;
        if (!value && !before)
            continue;
        claim *own = &self->claims[self->first_row[row]];
        own->weight += weight * (double)value;
        if (value != before)
            own->bytes += BYTES_OF_A_GAP + hpa_packed_length(hpa_step_between(before, value));
    }
}

static hpa_ranking heaviest_first(hpa_pool *pool, const claim *claims, size_t count)
{
    const double STEPS_IN_A_WEIGHT = 1e15;
    hpa_ranking ranking = {0};
    for (uint32_t id = 0; id < count; id++)
        if (claims[id].weight > 0)
            HPA_PUSH(pool, ranking,
                     (hpa_ranked){(uint64_t)(claims[id].weight * STEPS_IN_A_WEIGHT), id});
    HPA_SORT(ranking, hpa_by_rank);
    return ranking;
}

static size_t bytes_used(const builder *self)
{
    return self->table.entries.count + self->table.frames->bytes + self->figure_bytes;
}

/* Adds an entry with the builder's `frames` and `unseen`, and returns its number. */
static uint32_t add_entry(builder *self, uint32_t flags, size_t figure_bytes)
{
    hpa_pool *pool = self->page->pool;
    hpa_buffer *text = &self->table.entries;
    uint32_t node = 0;
    size_t fresh = self->frames.count;
    for (; fresh; fresh--) {
        uint32_t callee =
            hpa_map_get(&self->node_of_call, hpa_pair(node, self->frames.items[fresh - 1]));
        if (callee == HPA_NONE)
            break;
        node = callee;
    }
    hpa_pack_number(pool, text, flags);
    hpa_pack_number(pool, text, node);
    hpa_pack_number(pool, text, fresh);
    while (fresh--) {
        hpa_pack_number(pool, text, self->frames.items[fresh]);
        node = hpa_map_put(pool, &self->node_of_call, hpa_pair(node, self->frames.items[fresh]),
                           (uint32_t)self->node_of_call.count + 1);
    }
    hpa_pack_number(pool, text, self->unseen.count);
    HPA_EACH (subject, self->unseen)
        hpa_pack_number(pool, text, *subject);
    self->figure_bytes += figure_bytes;
    return self->table.entry_count++;
}

/* A span that ends before the exit drops the suppressions that the profile has itself. */
static const bool *suppressed_by_option(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_profile without_its_own = *selection->profile;
    without_its_own.suppressions.count = 0;
    return hpa_suppressed_frames(pool, &without_its_own, selection->traits,
                                 &selection->options.suppressions);
}

static uint32_t suppression_flags(const builder *self, const hpa_row *row)
{
    if (!row->is_suppressed)
        return 0;
    const hpa_record *record = &self->selection->profile->records.items[row->record];
    for (uint32_t level = 0; level < record->depth; level++)
        if (self->is_suppressed_by_option[record->frames[level]])
            return HPA_ENTRY_SUPPRESSED | HPA_ENTRY_SUPPRESSED_BY_OPTION;
    return HPA_ENTRY_SUPPRESSED;
}

static uint32_t flags_of(const builder *self, const hpa_row *row)
{
    const hpa_selection *selection = self->selection;
    hpa_leak_kind kind = hpa_leak_kind_of(selection, row);
    return suppression_flags(self, row)
           | (kind == HPA_LEAKS_DIRECTLY ? HPA_ENTRY_LEAKS_DIRECTLY : 0)
           | (kind == HPA_LEAKS_INDIRECTLY ? HPA_ENTRY_LEAKS_INDIRECTLY : 0)
           | (hpa_folds_nameless(selection, row) ? HPA_ENTRY_FOLDS_NAMELESS : 0);
}

static void add_whole_stack(builder *self, uint32_t index)
{
    const hpa_row *row = &self->selection->rows.items[index];
    self->frames.count = 0;
    for (uint32_t level = 0; level < row->depth; level++)
        HPA_PUSH(self->page->pool, self->frames, hpa_hold_frame(self->table.frames, row, level));
    if (hpa_starts_at_unknown_callers(self->selection, row))
        HPA_PUSH(self->page->pool, self->frames,
                 hpa_hold_pseudo_frame(self->table.frames, HPA_SYMBOL_CALLERS_UNKNOWN));
    hpa_hold_unseen_subjects(self->table.frames, row, &self->unseen);
    self->table.entry_of_row[index] =
        add_entry(self, flags_of(self, row), self->claims[index].bytes);
    self->table.whole_stacks++;
}

/* Stacks that are left get an entry for each line that allocates, as far as there is room. */
static void add_cut_stacks(builder *self, const hpa_ranked *stacks, size_t count, size_t room)
{
    hpa_pool *pool = self->page->pool;
    const hpa_row *rows = self->selection->rows.items;
    size_t frames = self->selection->frames.count;
    claim *sites = HPA_NEW(pool, claim, frames);
    uint32_t *example = HPA_NEW(pool, uint32_t, frames), *entry = HPA_NEW(pool, uint32_t, frames);
    for (const hpa_ranked *stack = stacks; stack < stacks + count; stack++) {
        hpa_frame_id site = rows[stack->id].frames[0];
        sites[site].weight += self->claims[stack->id].weight;
        sites[site].bytes += self->claims[stack->id].bytes;
        example[site] = stack->id;
    }
    uint32_t cut = hpa_hold_pseudo_frame(self->table.frames, HPA_SYMBOL_ROOT);
    self->frames.count = self->unseen.count = 0;
    HPA_PUSH(pool, self->frames, cut);
    size_t most_bytes = self->columns * BYTES_OF_A_SHARED_FIGURE;
    uint32_t rest = add_entry(self, HPA_ENTRY_CUT, most_bytes);
    hpa_ranking ranking = heaviest_first(pool, sites, frames);
    HPA_EACH (site, ranking) {
        entry[site->id] = rest;
        if (bytes_used(self) >= room)
            continue;
        self->frames.count = 0;
        HPA_PUSH(pool, self->frames,
                 hpa_hold_frame(self->table.frames, &rows[example[site->id]], 0));
        HPA_PUSH(pool, self->frames, cut);
        entry[site->id] =
            add_entry(self, HPA_ENTRY_CUT, HPA_MIN(sites[site->id].bytes, most_bytes));
    }
    for (const hpa_ranked *stack = stacks; stack < stacks + count; stack++)
        self->table.entry_of_row[stack->id] = entry[rows[stack->id].frames[0]];
}

hpa_stack_table hpa_stack_table_of(const hpa_page *page, const hpa_held_moments *moments,
                                   size_t room)
{
    const hpa_selection *selection = page->input->selection;
    size_t rows = selection->rows.count;
    builder self = {.page = page,
                    .selection = selection,
                    .moments = moments,
                    .table = {.frames = hpa_held_frames_new(page),
                              .entry_of_row = HPA_NEW(page->pool, uint32_t, rows)},
                    .is_suppressed_by_option = suppressed_by_option(page->pool, selection),
                    .claims = HPA_NEW(page->pool, claim, rows)};
    memset(self.table.entry_of_row, 0xff, rows * sizeof *self.table.entry_of_row);
    find_first_rows(&self);
    hpa_visit_stack_columns(page->pool, page->analyses, moments, weigh_column, &self);
    hpa_ranking stacks = heaviest_first(page->pool, self.claims, rows);
    self.table.stacks = stacks.count;
    /* The stacks of a deep recursion share their frames, and so take much time but little room. */
    enum { MOST_FRAMES = 10000000 };
    size_t whole = 0;
    for (size_t frames = 0; whole < stacks.count && frames < MOST_FRAMES
                            && bytes_used(&self) < room / 100 * (100 - PERCENT_FOR_CUT_SITES);
         whole++) {
        add_whole_stack(&self, stacks.items[whole].id);
        frames += self.frames.count;
    }
    self.table.first_cut_entry = self.table.entry_count;
    if (whole < stacks.count)
        add_cut_stacks(&self, stacks.items + whole, stacks.count - whole, room);
    for (size_t row = 0; row < rows; row++)
        self.table.entry_of_row[row] = self.table.entry_of_row[self.first_row[row]];
    return self.table;
}
