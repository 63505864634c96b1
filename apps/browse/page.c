#include "browse/page.h"

#include <ctype.h>

page *new_page(hpa_pool *parent, const page_kind *kind, const char *subject)
{
    hpa_pool *lasting = hpa_pool_new(parent);
    page *self = HPA_NEW(lasting, page, 1);
    *self = (page){.kind = kind,
                   .lasting = lasting,
                   .subject = subject ? hpa_copy(lasting, hpa_text_of(subject)) : NULL};
    return self;
}

static void build_content(hpa_pool *pool, void *argument)
{
    page *self = argument;
    self->sheet =
        lay_out_sheet(pool, self->kind->build(self), self->step->input.selection, self->place);
}

static void explain_failure(page *self)
{
    hpa_document *document = hpa_document_new(self->pool);
    const char *why = hpa_failure(self->pool)->message;
    hpa_add_paragraph(document, HPA_PLAIN, "%c%s.", toupper((unsigned char)why[0]), why + 1);
    self->sheet = lay_out_sheet(self->pool, document, self->step->input.selection, self->place);
    self->symbol = HPA_SYMBOL_ROOT;
}

/* The cursor follows its function to the nearest row that names it, or else stays in place. */
static void restore_position(page *self)
{
    sheet *lines = self->sheet;
    size_t was = self->position.cursor, best = SIZE_MAX;
    hpa_symbol_id symbol = symbol_with_key(self->step, self->cursor_key);
    for (size_t i = 0; symbol && i < lines->lines.count; i++)
        if (lines->lines.items[i].symbol == symbol
            && hpa_distance_between(i, was) < hpa_distance_between(best, was))
            best = i;
    lines->position.top = self->position.top;
    if (was || self->position.top)
        move_cursor_to(lines, best == SIZE_MAX ? was : best);
}

void build_page(page *self, step *shown, area place)
{
    if (self->pool && self->step == shown && memcmp(&self->place, &place, sizeof place) == 0)
        return;
    unbuild_page(self);
    self->pool = hpa_pool_new(self->lasting);
    self->step = shown;
    self->place = place;
    self->has_failed = !hpa_attempt(self->pool, build_content, self);
    if (self->has_failed) {
        explain_failure(self);
        return;
    }
    restore_position(self);
    if (self->kind->arrange)
        self->kind->arrange(self);
}

/* A cursor that has not left the first row is not remembered, so that it stays on the largest. */
static void remember_position(page *self)
{
    const sheet_line *line = line_at_cursor(self->sheet);
    bool has_moved =
        self->sheet->position.top || self->sheet->position.cursor != self->sheet->first_cursor;
    self->position = has_moved ? self->sheet->position : (sheet_position){0};
    self->cursor_key =
        line && line->symbol
            ? hpa_copy(self->lasting,
                       hpa_text_of(self->step->input.selection->symbols.items[line->symbol].key))
            : NULL;
}

void unbuild_page(page *self)
{
    if (!self->pool)
        return;
    if (!self->has_failed)
        remember_position(self);
    hpa_pool_free(self->pool);
    self->pool = NULL;
    self->sheet = NULL;
    self->content = NULL;
    self->symbol = HPA_SYMBOL_ROOT;
    self->remark = NULL;
}

size_t expanded_rows(const page *self, size_t usual)
{
    enum { DOUBLINGS = 2, MOST_EXPANSIONS = 10 };
    return usual << (DOUBLINGS * HPA_MIN(self->expansions, MOST_EXPANSIONS));
}

hpa_symbol_id symbol_at_cursor(const page *self)
{
    const sheet_line *line = line_at_cursor(self->sheet);
    return line && (line->symbol || line->is_remainder) ? line->symbol : self->symbol;
}

page_answer press_on_page(page *self, int key)
{
    page_answer answer = {0};
    if (self->kind->press && !self->has_failed)
        answer = self->kind->press(self, key);
    if (answer.kind == KEY_UNUSED && move_in_sheet(self->sheet, key))
        answer.kind = KEY_USED;
    if (answer.kind == KEY_UNUSED && key == 't' && self->kind->can_turn) {
        unbuild_page(self);
        self->is_turned = !self->is_turned;
        self->position = (sheet_position){0};
        answer.kind = KEY_USED;
    }
    if (answer.kind == NEEDS_BUILDING)
        unbuild_page(self);
    return answer;
}

void draw_page(const page *self, const display *screen)
{
    draw_sheet(self->sheet, screen);
    if (self->kind->draw && !self->has_failed)
        self->kind->draw(self, screen);
}
