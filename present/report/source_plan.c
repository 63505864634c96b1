#include "report/source_plan.h"

enum { USUAL_SITES = 60, USUAL_LINES = 6000, LONGEST_FUNCTION = 400, SHARE_STEPS = 1 << 30 };

typedef struct {
    const hpa_page *page;
    hpa_pool *pool;
    size_t metrics;
    hpa_source_plan *plan;
    uint32_t *entry_plus_one; /* by symbol; HPA_NONE once it has been passed over */
    size_t lines;
    hpa_interner doubted_files;
} planner;

/* So that figures under different metrics can be ranked together. Only 0 gives 0. */
static uint64_t share_of(uint64_t value, const hpa_measure *measure)
{
    return (uint64_t)(hpa_ratio(value, measure->total) * SHARE_STEPS) + (value > 0);
}

/* ---- One function's rows ---- */

static hpa_source_part *part_for(planner *self, hpa_source_entry *entry, const hpa_listing *listing)
{
    HPA_EACH (part, entry->parts)
        if (part->listing->file == listing->file)
            return part;
    HPA_PUSH(self->pool, entry->parts, (hpa_source_part){.listing = listing});
    return &HPA_LAST(entry->parts);
}

/* Both lists have their numbered lines first, and in order. */
static void merge_lines(hpa_pool *pool, hpa_source_part *part, const hpa_listing *listing,
                        size_t metric)
{
    hpa_source_part merged = {.listing = part->listing};
    size_t next = 0;
    HPA_EACH (line, listing->lines) {
        const hpa_source_row *rows = part->rows.items;
        while (next < part->rows.count
               && (!line->number || (rows[next].number && rows[next].number < line->number)))
            HPA_PUSH(pool, merged.rows, rows[next++]);
        bool is_known = next < part->rows.count && rows[next].number == line->number;
        hpa_source_row row = is_known ? rows[next++] : (hpa_source_row){.number = line->number};
        row.text = row.text ? row.text : line->text;
        if (line->figures[HPA_OLD] || line->figures[HPA_NEWER])
            row.lines[metric] = line;
        HPA_PUSH(pool, merged.rows, row);
    }
    while (next < part->rows.count)
        HPA_PUSH(pool, merged.rows, part->rows.items[next++]);
    *part = merged;
}

static void add_metric(planner *self, hpa_source_entry *entry, size_t metric)
{
    const hpa_annotator *annotator = &self->plan->annotators[metric];
    const hpa_diff_result *diff = annotator->diff;
    hpa_symbol_id symbols[HPA_SIDES] = {HPA_NONE, entry->symbol};
    if (diff)
        symbols[HPA_OLD] =
            hpa_symbol_of_entry(hpa_entry_of_symbol(diff, HPA_NEWER, entry->symbol), HPA_OLD);
    hpa_listings listings = hpa_listings_of(annotator, symbols, LONGEST_FUNCTION);
    HPA_EACH (listing, listings) {
        if (listing->source)
            merge_lines(self->pool, part_for(self, entry, listing), listing, metric);
        if (listing->doubt
            && hpa_intern(self->pool, &self->doubted_files, hpa_text_of(listing->file))
                   == self->plan->doubts.count)
            HPA_PUSH(self->pool, self->plan->doubts, listing->doubt);
    }
}

static bool has_source(const planner *self, hpa_symbol_id symbol)
{
    const hpa_annotator *annotator = self->plan->annotators;
    HPA_EACH (line, annotator->lines[HPA_NEWER][symbol])
        if (hpa_source_path(annotator->root, line->file))
            return true;
    return false;
}

static void add_entry(planner *self, hpa_symbol_id symbol)
{
    hpa_source_entry entry = {.symbol = symbol};
    self->entry_plus_one[symbol] = HPA_NONE;
    if (!has_source(self, symbol))
        return;
    if (self->lines >= hpa_page_limit(self->page, USUAL_LINES)) {
        self->plan->left_out++;
        return;
    }
    for (size_t metric = 0; metric < self->metrics; metric++)
        add_metric(self, &entry, metric);
    if (!entry.parts.count)
        return;
    HPA_EACH (part, entry.parts) {
        self->lines += part->rows.count;
        HPA_EACH (row, part->rows)
            for (size_t metric = 0; metric < self->metrics && row->number && !row->id; metric++)
                if (row->lines[metric])
                    row->id = hpa_embed_line(self->page->sources, part->listing->file, row->number);
    }
    HPA_PUSH(self->pool, self->plan->entries, entry);
    self->entry_plus_one[symbol] = (uint32_t)self->plan->entries.count;
}

/* ---- Which functions ---- */

/* By the largest own or total share under any of the first `metrics`. */
static void add_largest(planner *self, size_t metrics, bool by_own, size_t most)
{
    size_t count = self->page->input->selection->symbols.count;
    uint64_t *shares = HPA_NEW(self->pool, uint64_t, count);
    for (size_t metric = 0; metric < metrics; metric++) {
        const hpa_annotator *annotator = &self->plan->annotators[metric];
        for (hpa_symbol_id id = 0; id < count; id++) {
            const hpa_function_lines *function = &annotator->lines[HPA_NEWER][id];
            uint64_t share =
                share_of((by_own ? function->self : function->total).value, annotator->measure);
            shares[id] = HPA_MAX(shares[id], share);
        }
    }
    hpa_ranking ranking = hpa_rank(self->pool, shares, count);
    HPA_EACH (ranked, ranking)
        if (!self->entry_plus_one[ranked->id] && self->plan->entries.count < most)
            add_entry(self, ranked->id);
}

static void add_callers(planner *self)
{
    const hpa_selection *selection = self->page->input->selection;
    hpa_map positions = {0}; /* in an entry's callers, by the entry and the caller's line */
    hpa_map line_ids = {0};
    for (size_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        uint64_t share = 0;
        for (size_t metric = 0; metric < self->metrics; metric++) {
            const hpa_measure *measure = self->plan->annotators[metric].measure;
            share += share_of(measure->values[index], measure);
        }
        for (uint32_t level = 1; share && level < row->depth; level++) {
            uint32_t entry = self->entry_plus_one[hpa_symbol_at(selection, row, level - 1)];
            if (!entry || entry == HPA_NONE)
                continue;
            hpa_frame_id frame = row->frames[level];
            uint32_t line = hpa_map_put(
                self->pool, &line_ids,
                hpa_pair(selection->symbol_of_frame[frame], selection->frames.items[frame].line),
                frame);
            hpa_ranking *callers = &self->plan->entries.items[entry - 1].callers;
            uint32_t at = hpa_map_put(self->pool, &positions, hpa_pair(entry, line),
                                      (uint32_t)callers->count);
            if (at == callers->count)
                HPA_PUSH(self->pool, *callers, (hpa_ranked){.id = frame});
            callers->items[at].value += share;
        }
    }
    HPA_EACH (entry, self->plan->entries)
        HPA_SORT(entry->callers, hpa_by_rank);
}

hpa_source_plan *hpa_plan_source(const hpa_page *page)
{
    const hpa_analyses *analyses = page->analyses;
    planner self = {.page = page,
                    .pool = page->pool,
                    .metrics = analyses->breakdown_count,
                    .plan = HPA_NEW(page->pool, hpa_source_plan, 1),
                    .entry_plus_one =
                        HPA_NEW(page->pool, uint32_t, page->input->selection->symbols.count)};
    hpa_forget_embedded_lines(page->sources);
    for (size_t i = 0; i < self.metrics; i++)
        self.plan->annotators[i] =
            hpa_annotator_of(&analyses->breakdowns[i].measure, analyses->breakdowns[i].diff,
                             hpa_root_of_sources(page->sources));
    /* The first metric's sites, those singled out, the other metrics', and then what calls them. */
    add_largest(&self, 1, true, USUAL_SITES / 2);
    HPA_EACH (site, analyses->singled_out)
        if (!self.entry_plus_one[*site])
            add_entry(&self, *site);
    add_largest(&self, self.metrics, true, USUAL_SITES);
    add_largest(&self, self.metrics, false, SIZE_MAX);
    add_callers(&self);
    return self.plan;
}
