/* The lists of functions, and the page of one. */
#include "browse/pages.h"

#include "views/blame_function.h"
#include "views/blame_rows.h"
#include "views/selection_notes.h"
#include "views/site_table.h"

#include <stdlib.h>

/* The rows of a list are worked out for little more than a page at first. */
static size_t listed_rows(const page *self)
{
    enum { USUAL_ROWS = 60 };
    return expanded_rows(self, HPA_MAX(self->place.rows, USUAL_ROWS));
}

/* Enter on a row such as "(12 more callers)" lists more of them. */
static page_answer press_on_list(page *self, int key)
{
    const sheet_line *line = line_at_cursor(self->sheet);
    if ((key != PRESSED_ENTER && key != PRESSED_RIGHT) || !line || !line->is_remainder)
        return (page_answer){0};
    self->expansions++;
    return (page_answer){.kind = NEEDS_BUILDING};
}

/* A page that is one long list also grows when the cursor moves down to that row. */
static page_answer press_on_long_list(page *self, int key)
{
    if (key != PRESSED_DOWN && key != PRESSED_PAGE_DOWN)
        return press_on_list(self, key);
    size_t line = self->sheet->position.cursor;
    move_in_sheet(self->sheet, key);
    while (line < self->sheet->position.cursor && !self->sheet->lines.items[line].is_remainder)
        line++;
    if (line >= self->sheet->lines.count || !self->sheet->lines.items[line].is_remainder)
        return (page_answer){.kind = KEY_USED};
    move_cursor_to(self->sheet, line);
    return press_on_list(self, PRESSED_ENTER);
}

static hpa_cell change_of(const void *changes, hpa_symbol_id function, bool is_own)
{
    const hpa_breakdown *breakdown = changes;
    const hpa_diff_entry *entry = hpa_changed_symbol(breakdown, function);
    return entry ? hpa_notable_difference(breakdown->diff,
                                          is_own ? hpa_own_change(entry) : hpa_total_change(entry))
                 : (hpa_cell){0};
}

/* ---- Sites ---- */

static void add_warnings(hpa_document *document, const step *shown)
{
    const hpa_profile *profile = shown->input.profile;
    HPA_EACH (warning, profile->warnings)
        hpa_add_paragraph(document, HPA_BAD, "Warning: %s", warning->message);
    HPA_EACH (unmatched, shown->input.selection->unmatched)
        hpa_add_paragraph(document, HPA_BAD, "Warning: %s", unmatched->message);
    if (profile->remark)
        hpa_add_paragraph(document, HPA_FAINT, "Note: %s", profile->remark);
}

static const hpa_document *build_sites(page *self)
{
    hpa_document *document = hpa_document_new(self->pool);
    const hpa_measure *measure = measure_of(self->step);
    add_warnings(document, self->step);
    const hpa_sites_result *sites = sites_of(self->step, listed_rows(self));
    const hpa_table *table = hpa_listed_sites_table(self->pool, sites);
    hpa_add_table(document, hpa_with_site_changes(table, changes_of(self->step), "Change"));
    if (!table->row_count)
        hpa_add_paragraph(document, HPA_PLAIN,
                          "No site has anything %s. Press m for another metric%s.",
                          hpa_measure_phrase(measure),
                          self->step->previous ? ", or u to undo the last step" : "");
    const char *wrappers = hpa_wrappers_line(self->pool, measure->selection);
    if (wrappers)
        hpa_add_paragraph(document, HPA_FAINT, "%s", wrappers);
    return document;
}

static page_command sites_command(page *self)
{
    (void)self;
    return (page_command){.name = "summary"};
}

const page_kind sites_page = {.title = "Sites",
                              .keys = "Enter open|f focus|x hide|m metric|c count|/ search",
                              .build = build_sites,
                              .press = press_on_long_list,
                              .command = sites_command};

/* ---- One function ---- */

/* On a narrow screen the code needs the room, and a line's total says most of what its figures do.
 */
static const hpa_table *source_table(const page *self, const hpa_annotator *annotator,
                                     const hpa_listing *listing)
{
    hpa_table *table = hpa_listing_table(annotator, listing);
    HPA_EACH (column, table->columns)
        if (self->place.columns < WIDE_SCREEN
            && ((column->flags & HPA_OPTIONAL) || hpa_matches_any("self*", column->key)))
            column->title = NULL;
    return table;
}

static void add_source(hpa_document *document, const page *self)
{
    enum { LONGEST_FUNCTION = 200 };
    hpa_annotator annotator = *annotator_of(self->step);
    annotator.pool = self->pool;
    hpa_symbol_id symbols[HPA_SIDES] = {HPA_NONE, self->symbol};
    if (annotator.diff)
        symbols[HPA_OLD] = hpa_symbol_of_entry(
            hpa_entry_of_symbol(annotator.diff, HPA_NEWER, self->symbol), HPA_OLD);
    hpa_listings listings = hpa_listings_of(&annotator, symbols, LONGEST_FUNCTION);
    HPA_EACH (listing, listings) {
        const char *heading =
            listing->source ? listing->source->path
            : !listing->file
                ? "No source: the profile has no lines for this function"
                : hpa_format(self->pool, "%s%s", hpa_base_name(listing->file),
                             listing->doubt ? "" : " was not found; --source-root DIR says where");
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_HEADING, .text = heading});
        if (listing->file)
            hpa_add_table(document, source_table(self, &annotator, listing));
        if (listing->doubt)
            hpa_add_paragraph(document, HPA_BAD, "%s", listing->doubt);
    }
}

static const hpa_document *build_function(page *self)
{
    const hpa_blame_result *blame = blame_of(self->step);
    const hpa_selection *selection = self->step->input.selection;
    self->symbol = symbol_with_key(self->step, self->subject);
    if (!self->symbol || !hpa_blame_find(blame, self->symbol))
        hpa_fail(self->pool, HPA_UNSUPPORTED, "this function has nothing %s",
                 hpa_measure_phrase(measure_of(self->step)));
    /* The lists leave half the page to the source. What one does not need goes to the other. */
    const hpa_blame_entry *entry = hpa_blame_find(blame, self->symbol);
    size_t rows = entry->function->file ? self->place.rows / 2 : self->place.rows * 2 / 3,
           calls = rows - HPA_MIN(HPA_MIN(entry->caller_count, entry->callee_count), rows / 2);
    hpa_change_column changes = {change_of, changes_of(self->step)};
    hpa_document *document = hpa_document_new(self->pool);
    hpa_add_table(document, hpa_calls_table(self->pool, blame, &changes, self->symbol,
                                            (hpa_cutoff){.top = expanded_rows(self, calls)}));
    if (selection->options.by == HPA_BY_FUNCTION
        && selection->symbols.items[self->symbol].kind == HPA_SYMBOL_CODE)
        add_source(document, self);
    return document;
}

/* What a line of source holds with all that it calls, or -1 for any other line of the page. */
static double total_of_line(const sheet_line *line)
{
    const hpa_table *table = line ? line->table : NULL;
    for (size_t column = 0; table && column < table->columns.count; column++) {
        const hpa_cell *cell = hpa_cell_at(table, line->row, column);
        if (hpa_same(table->columns.items[column].key, "total"))
            return cell->kind == HPA_CELL_INTEGER ? (double)cell->integer
                                                  : strtod(cell->data, NULL);
    }
    return -1;
}

/* The key s goes to the line that holds most, and from the source back to the callers. */
static page_answer press_on_function(page *self, int key)
{
    if (key != 's')
        return press_on_list(self, key);
    sheet *lines = self->sheet;
    size_t hottest = 0;
    for (size_t i = 0; i < lines->lines.count; i++)
        if (total_of_line(&lines->lines.items[i]) > total_of_line(&lines->lines.items[hottest]))
            hottest = i;
    if (!hottest)
        return (page_answer){KEY_USED, .message = "The profile has no lines for this function."};
    bool is_in_source = total_of_line(line_at_cursor(lines)) >= 0;
    jump_to(lines, is_in_source ? 0 : hottest - HPA_MIN(hottest, self->place.rows / 2));
    move_cursor_to(lines, is_in_source ? 0 : hottest);
    return (page_answer){.kind = KEY_USED};
}

static page_command function_command(page *self)
{
    hpa_symbol_id symbol = self->symbol ? self->symbol : symbol_at_cursor(self);
    if (!symbol)
        return sites_command(self);
    return (page_command){.name = "blame",
                          .operand = self->step->input.selection->symbols.items[symbol].shown};
}

const page_kind function_page = {.keys = "Enter open|Backspace back|s source|f focus|x hide",
                                 .build = build_function,
                                 .press = press_on_function,
                                 .command = function_command};

/* ---- Search ---- */

static bool contains(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

static const hpa_document *build_search(page *self)
{
    const hpa_blame_result *blame = blame_of(self->step);
    const char *wanted = self->subject;
    hpa_ranking found = {0};
    const hpa_blame_entry *entry;
    for (size_t i = 1; (entry = hpa_blame_at(blame, i)); i++) {
        const hpa_function *function = entry->function;
        if (contains(function->short_name, wanted)
            || contains(hpa_base_name(function->file), wanted)
            || contains(hpa_base_name(function->module), wanted))
            HPA_PUSH(self->pool, found, (hpa_ranked){entry->total, function->id});
    }
    if (!found.count)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "no function, file or library with '%s' in its name has anything %s", wanted,
                 hpa_measure_phrase(measure_of(self->step)));
    hpa_change_column changes = {change_of, changes_of(self->step)};
    hpa_document *document = hpa_document_new(self->pool);
    hpa_add_table(document,
                  hpa_totals_table(self->pool, blame, &changes, found, listed_rows(self)));
    return document;
}

const page_kind search_page = {.keys = "Enter open|Backspace back|f focus|x hide|/ search",
                               .build = build_search,
                               .press = press_on_long_list,
                               .command = function_command};
