#include "views/listing.h"

#include "views/change.h"
#include "views/estimates.h"
#include "views/source_text.h"

enum { CONTEXT_LINES = 3 };

hpa_annotator hpa_annotator_of(const hpa_measure *measure, const hpa_diff_result *diff,
                               hpa_source_root *root)
{
    hpa_pool *pool = measure->pool;
    hpa_annotator self = {
        .pool = pool,
        .measure = measure,
        .diff = diff,
        .root = root,
        .lines = {diff ? hpa_list_lines(diff->measures[HPA_OLD]) : NULL, hpa_list_lines(measure)}};
    hpa_strings files = {0};
    for (hpa_symbol_id symbol = 0; symbol < measure->selection->symbols.count; symbol++) {
        HPA_EACH (line, self.lines[HPA_NEWER][symbol]) {
            uint32_t id = hpa_map_put(pool, &self.file_ids, (uintptr_t)line->file,
                                      (uint32_t)self.numbers_by_file.count);
            if (id == self.numbers_by_file.count) {
                HPA_PUSH(pool, self.numbers_by_file, (hpa_ids){0});
                HPA_PUSH(pool, files, line->file);
            }
            HPA_PUSH(pool, self.numbers_by_file.items[id], line->line);
        }
    }
    hpa_tell_files_apart(root, &files);
    return self;
}

/* ---- The lines that hold anything ---- */

static bool holds_anything(const hpa_line_entry *figures)
{
    return figures && (figures->total.value || figures->total.blocks);
}

static void add_line(hpa_pool *pool, hpa_listings *listings, const hpa_line_entry *old,
                     const hpa_line_entry *newer)
{
    if (!holds_anything(old) && !holds_anything(newer))
        return;
    const char *file = (newer ? newer : old)->file;
    hpa_listing *listing = NULL;
    /* The baseline may have been built in another directory. */
    HPA_EACH (known, *listings)
        if (newer ? known->file == file : hpa_same(hpa_base_name(known->file), hpa_base_name(file)))
            listing = known;
    if (!listing) {
        HPA_PUSH(pool, *listings, (hpa_listing){.file = file});
        listing = &HPA_LAST(*listings);
    }
    HPA_PUSH(pool, listing->lines,
             (hpa_listed_line){.number = newer ? newer->line : 0, .figures = {old, newer}});
}

/* In each listing the numbered lines come first, in order. */
static hpa_listings figures_of(const hpa_annotator *self, const hpa_symbol_id symbols[HPA_SIDES])
{
    hpa_function_lines sides[HPA_SIDES] = {0};
    for (int side = 0; side < HPA_SIDES; side++)
        if (self->lines[side] && symbols[side] != HPA_NONE)
            sides[side] = self->lines[side][symbols[side]];
    const hpa_function_lines *old = &sides[HPA_OLD], *newer = &sides[HPA_NEWER];
    const uint32_t *pairs = hpa_pair_lines(self->pool, old, newer);
    bool *is_paired = HPA_NEW(self->pool, bool, old->count);
    hpa_listings listings = {0};
    for (size_t i = 0; i < newer->count; i++) {
        if (pairs[i] != HPA_NONE)
            is_paired[pairs[i]] = true;
        add_line(self->pool, &listings, pairs[i] == HPA_NONE ? NULL : &old->items[pairs[i]],
                 &newer->items[i]);
    }
    for (size_t i = 0; i < old->count; i++)
        if (!is_paired[i])
            add_line(self->pool, &listings, &old->items[i], NULL);
    return listings;
}

/* ---- Their source ---- */

typedef HPA_VEC(hpa_extent) extents;

/* Keeps the list in order. A gap of one line is closed, since its mark would take as much room. */
static void add_extent(hpa_pool *pool, extents *list, hpa_extent extent)
{
    while (list->count && extent.first <= HPA_LAST(*list).last + 2) {
        extent.first = HPA_MIN(extent.first, HPA_LAST(*list).first);
        extent.last = HPA_MAX(extent.last, HPA_LAST(*list).last);
        list->count--;
    }
    HPA_PUSH(pool, *list, extent);
}

static void doubt(hpa_pool *pool, hpa_listing *listing, const char *reason)
{
    if (!listing->doubt)
        listing->doubt = hpa_format(pool, "%s seems not to be the file that was compiled: %s.",
                                    listing->source->path, reason);
}

/* An edit that moved one function's lines has moved others', even if theirs still look like calls.
 */
static void check_lines(const hpa_annotator *self, hpa_listing *listing)
{
    uint32_t id = hpa_map_get(&self->file_ids, (uintptr_t)listing->file), first = UINT32_MAX;
    HPA_EACH (number, self->numbers_by_file.items[id])
        if (*number < first && hpa_why_no_call(listing->source, *number))
            first = *number;
    if (first != UINT32_MAX)
        doubt(self->pool, listing,
              hpa_format(self->pool, "the profile has a call on line %" PRIu32 ", which %s", first,
                         hpa_why_no_call(listing->source, first)));
}

/* Also judges whether the file defines the function there. `name` is empty where the file need not
 * define the function. */
static extents extents_of(hpa_pool *pool, hpa_listing *listing, hpa_text name)
{
    const hpa_source_file *source = listing->source;
    extents found = {0};
    bool is_named = !name.length, is_in_function = false;
    HPA_EACH (line, listing->lines) {
        if (!line->number || line->number > source->lines.count
            || (found.count && HPA_LAST(found).is_function && line->number <= HPA_LAST(found).last))
            continue;
        hpa_extent extent = hpa_extent_around(source, line->number, name);
        is_named =
            is_named || extent.is_macro || hpa_mentions(source, extent.first, extent.last, name);
        is_in_function = is_in_function || extent.is_function;
        add_extent(pool, &found, extent);
    }
    if (!is_named && !hpa_mentions(source, 1, (uint32_t)source->lines.count, name)) {
        listing->doubt = NULL;
        doubt(pool, listing, hpa_format(pool, "it has no %.*s", HPA_QUOTE(name)));
        found.count = 0;
    } else if (!is_named && is_in_function) {
        doubt(pool, listing,
              hpa_format(pool, "line %" PRIu32 " is not in %.*s", listing->lines.items[0].number,
                         HPA_QUOTE(name)));
    }
    return found;
}

/* The opening of each function, and the lines around each figure. */
static extents abridged(hpa_pool *pool, const hpa_listing *listing, extents whole)
{
    extents parts = {0};
    HPA_EACH (extent, whole) {
        add_extent(
            pool, &parts,
            (hpa_extent){.first = extent->first, .last = HPA_MIN(extent->first + 1, extent->last)});
        HPA_EACH (line, listing->lines)
            if (line->number >= extent->first && line->number <= extent->last)
                add_extent(
                    pool, &parts,
                    (hpa_extent){.first = line->number
                                          - HPA_MIN(CONTEXT_LINES, line->number - extent->first),
                                 .last = HPA_MIN(line->number + CONTEXT_LINES, extent->last)});
    }
    return parts;
}

static void add_source(hpa_pool *pool, hpa_listing *listing, hpa_text name, size_t longest)
{
    extents shown = extents_of(pool, listing, name);
    if (!shown.count) {
        listing->source = NULL;
        return;
    }
    size_t length = 0;
    HPA_EACH (extent, shown)
        length += extent->last - extent->first + 1;
    if (length > longest)
        shown = abridged(pool, listing, shown);
    const hpa_listed_line *next = listing->lines.items, *end = next + listing->lines.count;
    listing->lines.items = NULL;
    listing->lines.count = listing->lines.capacity = 0;
    HPA_EACH (extent, shown) {
        for (uint32_t number = extent->first; number <= extent->last; number++) {
            hpa_listed_line line = next < end && next->number == number
                                       ? *next++
                                       : (hpa_listed_line){.number = number};
            line.text = listing->source->lines.items[number - 1];
            line.follows_gap = extent > shown.items && number == extent->first;
            HPA_PUSH(pool, listing->lines, line);
        }
    }
    for (; next < end; next++)
        HPA_PUSH(pool, listing->lines, *next);
}

hpa_listings hpa_listings_of(const hpa_annotator *self, const hpa_symbol_id symbols[HPA_SIDES],
                             size_t longest)
{
    hpa_listings listings = figures_of(self, symbols);
    if (symbols[HPA_NEWER] == HPA_NONE)
        return listings;
    const hpa_selection *selection = self->measure->selection;
    /* Where a profiler does not report inlined calls, a function has lines in others' files. */
    const hpa_function_lines *all = &self->lines[HPA_NEWER][symbols[HPA_NEWER]];
    bool is_one_function = selection->options.by == HPA_BY_FUNCTION;
    HPA_EACH (line, *all)
        is_one_function = is_one_function && (!line->file || line->file == all->items[0].file);
    const hpa_symbol *symbol = &selection->symbols.items[symbols[HPA_NEWER]];
    hpa_text name = is_one_function ? hpa_defined_name(symbol->bare, symbol->file) : (hpa_text){0};
    HPA_EACH (listing, listings) {
        if (listing->lines.items[0].number)
            listing->source = hpa_source_file_of(self->root, listing->file);
        if (!listing->source)
            continue;
        check_lines(self, listing);
        add_source(self->pool, listing, name, longest);
    }
    return listings;
}

/* ---- Cells ---- */

/* People get no zeros, so that the lines that matter stand out. */
static hpa_cell blank_if(bool is_zero, hpa_cell cell)
{
    cell.text = is_zero ? NULL : cell.text;
    return cell;
}

static void add_amount_cells(const hpa_annotator *self, hpa_table *table, const char *key,
                             const char *blocks_key, const char *title, hpa_amount amount)
{
    hpa_add_cell(table, key, title, HPA_RIGHT,
                 blank_if(!amount.value, hpa_rounded_cell(self->measure, amount.value)));
    hpa_add_cell(
        table, blocks_key, self->diff ? NULL : "Blocks", HPA_RIGHT | HPA_OPTIONAL,
        hpa_cell_if(self->measure->blocks,
                    blank_if(!amount.blocks, hpa_integer_cell(self->pool, amount.blocks))));
}

static void add_change_cell(const hpa_annotator *self, hpa_table *table, const char *key,
                            uint64_t old, uint64_t newer)
{
    uint64_t values[HPA_SIDES] = {old, newer};
    /* Spacetime is counted in steps, and the diff has one step for both sides. */
    for (int side = 0; side < HPA_SIDES; side++)
        if (self->diff->measures[side]->scale != self->diff->unit.scale)
            values[side] = (uint64_t)((double)values[side] * self->diff->measures[side]->scale
                                      / self->diff->unit.scale);
    hpa_add_cell(table, key, "Change", HPA_RIGHT,
                 blank_if(!hpa_distance(values),
                          hpa_signed_cell(&self->diff->unit, values[HPA_OLD], values[HPA_NEWER])));
}

void hpa_add_listed_figures(const hpa_annotator *self, hpa_table *table,
                            const hpa_listed_line *line)
{
    static const hpa_line_entry NOTHING = {0};
    const hpa_line_entry *old = line->figures[HPA_OLD] ? line->figures[HPA_OLD] : &NOTHING,
                         *newer = line->figures[HPA_NEWER] ? line->figures[HPA_NEWER] : &NOTHING;
    add_amount_cells(self, table, "self", "self-blocks", "Own", newer->self);
    if (self->diff)
        add_change_cell(self, table, "self-change", old->self.value, newer->self.value);
    add_amount_cells(self, table, "total", "total-blocks", "Total", newer->total);
    if (self->diff)
        add_change_cell(self, table, "total-change", old->total.value, newer->total.value);
    hpa_add_plus_minus_cell(table, self->measure->selection->profile, "margin", "Margin",
                            newer->total.value, newer->total_margin);
    if (hpa_is_sampled(self->measure->selection->profile) && !newer->total.value)
        HPA_LAST(table->cells).text = NULL;
}

static hpa_cell number_cell(hpa_pool *pool, uint32_t number)
{
    return hpa_cell_if(number,
                       hpa_toned(HPA_FAINT, hpa_text_cell(hpa_format(pool, "%" PRIu32, number))));
}

const char *hpa_line_description(hpa_pool *pool, const hpa_listed_line *line)
{
    const hpa_line_entry *newer = line->figures[HPA_NEWER];
    const char *callee = (newer ? newer : line->figures[HPA_OLD])->callee;
    const char *action = callee ? hpa_format(pool, "call of %s", callee) : "allocation";
    return hpa_format(pool, "(%s%s)", action, newer ? "" : ", only in the baseline");
}

static void add_row(const hpa_annotator *self, hpa_table *table, const hpa_listed_line *line,
                    hpa_cell code)
{
    const hpa_line_entry *old = line->figures[HPA_OLD];
    hpa_begin_row(table);
    hpa_add_listed_figures(self, table, line);
    hpa_add_cell(table, NULL, "Was", HPA_RIGHT | HPA_OPTIONAL,
                 number_cell(self->pool, old && old->line != line->number ? old->line : 0));
    hpa_add_cell(table, NULL, "Line", HPA_RIGHT, number_cell(self->pool, line->number));
    hpa_add_cell(table, NULL, "", HPA_CLIPPABLE, code);
}

hpa_table *hpa_listing_table(const hpa_annotator *self, const hpa_listing *listing)
{
    hpa_table *table = hpa_table_new(self->pool);
    table->is_drawing = true;
    HPA_EACH (line, listing->lines) {
        if (line->follows_gap)
            add_row(self, table, &(hpa_listed_line){0}, hpa_toned(HPA_FAINT, hpa_text_cell("…")));
        if (!line->text) {
            add_row(self, table, line,
                    hpa_toned(HPA_FAINT, hpa_text_cell(hpa_line_description(self->pool, line))));
            continue;
        }
        size_t indent = strspn(line->text, " ");
        hpa_cell code = hpa_text_cell(line->text + indent);
        code.guide = hpa_copy(self->pool, (hpa_text){line->text, indent});
        code.tone = line->figures[HPA_NEWER] ? HPA_STRONG : HPA_PLAIN;
        add_row(self, table, line, code);
    }
    return table;
}
