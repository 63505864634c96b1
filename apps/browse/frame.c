#include "browse/frame.h"

#include "base/unicode.h"
#include "browse/filters.h"
#include "views/parts.h"

enum {
    TITLE_ROW,
    TABS_ROW,
    SELECTION_ROW,
    ROWS_BELOW_PAGE = 3,
    FEWEST_ROWS = 10,
    FEWEST_COLUMNS = 30
};

static const char SEPARATOR[] = " · ";

static size_t width_of(const char *text)
{
    return hpa_columns(hpa_text_of(text));
}

/* Text from a profile, made printable and clipped to the rest of the row. */
static size_t put_clipped(hpa_pool *pool, const display *screen, spot at, style look,
                          const char *text)
{
    size_t columns = display_columns(screen);
    if (at.column >= columns)
        return at.column;
    return put_string(screen, at, look,
                      hpa_clip(pool, hpa_printable(pool, text), columns - at.column, false));
}

/* ---- Above the page ---- */

static void draw_title(hpa_pool *pool, const browser *self)
{
    const step *shown = self->step;
    hpa_input whole = shown->subject->files.items[shown->file].input;
    whole.pool = pool;
    size_t columns = display_columns(self->screen), files = shown->subject->files.count;
    hpa_buffer detail = {0};
    if (files > 1)
        hpa_append_format(pool, &detail, "file %zu of %zu (< >): ", shown->file + 1, files);
    hpa_append_string(pool, &detail, hpa_base_name(hpa_input_name(whole.path)));
    if (shown->baseline.profile)
        hpa_append_format(pool, &detail, " against %s", hpa_base_name(shown->baseline.path));
    hpa_append_item(pool, &detail, SEPARATOR, hpa_input_subtitle(&whole));
    const char *title =
        hpa_clip(pool, hpa_printable(pool, hpa_input_title(&whole)), columns * 2 / 5, false);
    size_t end = put_string(self->screen, (spot){TITLE_ROW, 0}, STYLE_STRONG, title);
    put_clipped(pool, self->screen, (spot){TITLE_ROW, end + 2}, STYLE_FAINT,
                hpa_buffer_string(pool, &detail));
}

/* A narrow screen loses the padding first, and then the titles of the other tabs. */
static void draw_tabs(hpa_pool *pool, const browser *self)
{
    size_t tight = 0, columns = display_columns(self->screen);
    HPA_EACH (tab, self->tabs)
        tight += strlen((*tab)->kind->title) + strlen("1  ");
    const char *padding = tight + self->tabs.count <= columns ? " " : "";
    spot at = {TABS_ROW, 0};
    for (size_t i = 0; i < self->tabs.count; i++) {
        bool is_shown = i == self->tab;
        at.column = put_string(self->screen, at, is_shown ? STYLE_TAB : STYLE_ACCENT,
                               hpa_format(pool, "%s%zu", padding, i + 1));
        if (is_shown || tight <= columns + 1)
            at.column =
                put_string(self->screen, at, is_shown ? STYLE_TAB : STYLE_PLAIN,
                           hpa_format(pool, " %s%s", self->tabs.items[i]->kind->title, padding));
        at.column += !*padding;
    }
}

/* "39.3 MiB in 768,349 blocks at the peak (45.1% of all)". */
static const char *measure_text(hpa_pool *pool, step *shown)
{
    const hpa_measure *measure = measure_of(shown);
    const hpa_profile *profile = shown->input.profile;
    hpa_buffer text = {0};
    hpa_append_string(pool, &text, hpa_rounded_cell(measure, measure->total).text);
    if (measure->dimension == HPA_IN_BLOCKS) {
        text.count = 0;
        hpa_append_string(pool, &text,
                          hpa_exact_text(pool, profile, HPA_IN_BLOCKS, measure->total));
    }
    hpa_append_item(pool, &text, " ", hpa_measure_phrase(measure));
    uint64_t all = measure->snapshot ? measure->snapshot->heap : profile->totals[measure->metric];
    if (measure->selection->is_filtered && all)
        hpa_append_format(pool, &text, ", %s of all",
                          hpa_share_cell(pool, measure->total, all).text);
    if (hpa_is_sampled(profile))
        hpa_append_item(pool, &text, ", ", HPA_ESTIMATED);
    return hpa_printable(pool, hpa_buffer_string(pool, &text));
}

static hpa_strings filter_texts(hpa_pool *pool, const step *shown)
{
    hpa_strings texts = {0};
    if (hpa_is_span(shown->input.profile))
        HPA_PUSH(pool, texts, hpa_span_text(pool, shown->input.profile));
    HPA_EACH (option, shown->given)
        if (hpa_matches_any("focus|ignore|hide|where|alloc-fn|keep-fn|by|depth", option->name))
            HPA_PUSH(pool, texts,
                     hpa_format(pool, "%s %s",
                                hpa_same(option->name, "alloc-fn") ? "allocator" : option->name,
                                name_in_pattern(pool, option->value)));
    HPA_EACH (text, texts)
        *text = hpa_printable(pool, *text);
    return texts;
}

/* Where each filter goes. They follow the measure, and take further rows if they have to. */
typedef struct {
    const char *measure;
    hpa_strings filters;
    spot *spots;
    size_t rows;
} selection_layout;

static selection_layout lay_out_selection(hpa_pool *pool, const browser *self)
{
    enum { NARROWEST_FILTER = 16 };
    size_t columns = display_columns(self->screen),
           most_rows = HPA_MAX(display_rows(self->screen) / 8, 2);
    selection_layout layout = {measure_text(pool, self->step), filter_texts(pool, self->step), NULL,
                               SIZE_MAX};
    layout.spots = HPA_NEW(pool, spot, layout.filters.count);
    for (size_t widest = columns; layout.rows > most_rows && widest >= NARROWEST_FILTER;
         widest = widest * 3 / 4) {
        spot at = {SELECTION_ROW, width_of(layout.measure)};
        for (size_t i = 0; i < layout.filters.count; i++) {
            const char *text = layout.filters.items[i] =
                hpa_clip(pool, layout.filters.items[i], widest, true);
            at.column += width_of(SEPARATOR);
            if (at.column + width_of(text) > columns)
                at = (spot){at.row + 1, 0};
            layout.spots[i] = at;
            at.column += width_of(text);
        }
        layout.rows = at.row + 1 - SELECTION_ROW;
    }
    layout.rows = HPA_MIN(layout.rows, most_rows);
    return layout;
}

static void draw_selection(hpa_pool *pool, const browser *self)
{
    const display *screen = self->screen;
    selection_layout layout = lay_out_selection(pool, self);
    put_clipped(pool, screen, (spot){SELECTION_ROW, 0}, STYLE_STRONG, layout.measure);
    for (size_t i = 0; i < layout.filters.count; i++) {
        spot at = layout.spots[i];
        if (at.row >= SELECTION_ROW + layout.rows) {
            const char *rest = hpa_format(pool, "… and more; p lists all");
            put_string(screen, (spot){at.row - 1, display_columns(screen) - width_of(rest)},
                       STYLE_MARK, rest);
            return;
        }
        if (at.column)
            put_string(screen, (spot){at.row, at.column - width_of(SEPARATOR)}, STYLE_FAINT,
                       SEPARATOR);
        put_string(screen, at, STYLE_ACCENT, layout.filters.items[i]);
    }
}

/* ---- Below the page ---- */

/* What the cursor's row has no room for, and where its function is. */
static const char *details_of(hpa_pool *pool, const page *shown, const hpa_symbol *symbol)
{
    const sheet_line *line = line_at_cursor(shown->sheet);
    const char *asides = line ? hpa_asides_text(pool, line->table, line->row) : NULL;
    const char *parts[] = {shown->remark, asides,
                           asides && *asides ? NULL : hpa_base_name(symbol->file)};
    hpa_buffer text = {0};
    for (size_t i = 0; i < HPA_COUNT(parts); i++)
        if (parts[i] && *parts[i])
            hpa_append_item(pool, &text, SEPARATOR, parts[i]);
    return hpa_buffer_string(pool, &text);
}

static void draw_details(hpa_pool *pool, const browser *self, size_t row)
{
    enum { MARGIN = 2 };
    const display *screen = self->screen;
    const page *shown = self->page;
    const sheet *lines = shown->sheet;
    hpa_symbol_id id = symbol_at_cursor(shown);
    const hpa_symbol *symbol = &self->step->input.selection->symbols.items[id];
    size_t columns = display_columns(screen), end = lines->position.top + lines->place.rows;
    put_repeated(screen, (spot){row, 0}, STYLE_FAINT, "─", columns);
    hpa_buffer right = {0};
    if (symbol->module)
        hpa_append_format(
            pool, &right, " in %s ",
            hpa_clip(pool, hpa_printable(pool, hpa_base_name(symbol->module)), columns / 4, false));
    if (end < lines->lines.count)
        hpa_append_format(pool, &right, "%s ↓ more ", right.count ? "─" : "");
    size_t room = columns - HPA_MIN(hpa_columns(hpa_buffer_text(&right)) + 1, columns);
    put_text(screen, (spot){row, room}, STYLE_FAINT, hpa_buffer_text(&right));
    if (id && room > (size_t)MARGIN * 4)
        put_string(screen, (spot){row, 1}, STYLE_STRONG,
                   hpa_format(pool, " %s ",
                              hpa_clipped_name(pool, hpa_printable(pool, symbol->shown),
                                               room - (size_t)MARGIN * 2)));
    put_clipped(pool, screen, (spot){row + 1, MARGIN}, STYLE_PLAIN,
                details_of(pool, shown, symbol));
}

/* "Enter open|f focus" has the first word of each part as its key. Parts that do not fit before
 * `end` are left out. */
static void put_keys(const display *screen, spot at, const char *keys, size_t end)
{
    for (hpa_text rest = hpa_text_of(keys), part, key; hpa_take_field(&rest, "|", &part);) {
        if (at.column + hpa_columns(part) > end)
            continue;
        hpa_take_field(&part, " ", &key);
        at.column = put_text(screen, at, STYLE_ACCENT, key) + 1;
        at.column = put_text(screen, at, STYLE_PLAIN, part) + 2;
    }
}

static void draw_keys(hpa_pool *pool, const browser *self, size_t row)
{
    const char *always = hpa_format(pool, "%s? keys|q quit", self->step->previous ? "u undo|" : "");
    size_t columns = display_columns(self->screen),
           start = columns - width_of(always) - (self->step->previous ? 2 : 1);
    if (!self->page->has_failed || self->page->below)
        put_keys(self->screen, (spot){row, 0},
                 self->page->has_failed ? "Backspace back" : self->page->kind->keys, start - 2);
    put_keys(self->screen, (spot){row, start}, always, columns);
}

/* Returns the column after what was typed. */
static size_t draw_prompt(hpa_pool *pool, browser *self, size_t row)
{
    static const char *const QUESTIONS[] = {[ASKS_FOR_SEARCH] = "Search: ",
                                            [ASKS_FOR_REPORT] = "Write a report to: ",
                                            [ASKS_TO_REPLACE] = "Replace it (y or n)? "};
    size_t start = put_string(self->screen, (spot){row, 0}, STYLE_ACCENT, QUESTIONS[self->prompt]);
    const char *typed = hpa_printable(pool, hpa_buffer_string(self->pool, &self->typed));
    return put_string(self->screen, (spot){row, start}, STYLE_PLAIN,
                      hpa_clip(pool, typed, display_columns(self->screen) - start - 1, true));
}

/* A long message also takes the row above. */
static void draw_message(hpa_pool *pool, browser *self, size_t row)
{
    size_t columns = display_columns(self->screen);
    style look = self->is_refusal ? STYLE_BAD : STYLE_MARK;
    hpa_text rest = hpa_text_of(hpa_printable(pool, hpa_buffer_string(self->pool, &self->message)));
    if (hpa_columns(rest) > columns) {
        put_repeated(self->screen, (spot){row - 1, 0}, STYLE_PLAIN, " ", columns);
        hpa_text whole = rest, first = hpa_take_columns(&rest, columns);
        const char *blank = memrchr(first.data, ' ', first.length);
        rest = blank ? hpa_between(blank + 1, hpa_end(whole)) : rest;
        put_text(self->screen, (spot){row - 1, 0}, look, hpa_between(first.data, rest.data));
    }
    put_clipped(pool, self->screen, (spot){row, 0}, look, rest.data);
}

/* ---- The whole ---- */

static bool is_too_small(const display *screen)
{
    return display_rows(screen) < FEWEST_ROWS || display_columns(screen) < FEWEST_COLUMNS;
}

void prepare_page(browser *self)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    size_t top =
        SELECTION_ROW + (is_too_small(self->screen) ? 1 : lay_out_selection(scratch, self).rows);
    hpa_pool_free(scratch);
    size_t rows = HPA_MAX(display_rows(self->screen), FEWEST_ROWS) - top - ROWS_BELOW_PAGE;
    build_page(self->page, self->step,
               (area){top, rows, HPA_MAX(display_columns(self->screen), FEWEST_COLUMNS)});
}

void draw_frame(browser *self)
{
    const display *screen = self->screen;
    clear_display(screen);
    if (is_too_small(screen)) {
        put_string(screen, (spot){0, 0}, STYLE_PLAIN, "Too small; q quits");
        show_display(screen, NULL);
        return;
    }
    prepare_page(self);
    hpa_pool *scratch = hpa_pool_new(self->pool);
    spot caret = {display_rows(screen) - 1, 0};
    draw_title(scratch, self);
    draw_tabs(scratch, self);
    draw_selection(scratch, self);
    draw_page(self->page, screen);
    draw_details(scratch, self, display_rows(screen) - ROWS_BELOW_PAGE);
    if (self->prompt)
        caret.column = draw_prompt(scratch, self, caret.row);
    else if (self->message.count)
        draw_message(scratch, self, caret.row);
    else
        draw_keys(scratch, self, caret.row);
    hpa_pool_free(scratch);
    show_display(screen, self->prompt ? &caret : NULL);
}

void announce(const browser *self, const char *message)
{
    spot at = {display_rows(self->screen) - 1, 0};
    put_repeated(self->screen, at, STYLE_PLAIN, " ", display_columns(self->screen));
    put_string(self->screen, at, STYLE_MARK, message);
    show_display(self->screen, NULL);
}
