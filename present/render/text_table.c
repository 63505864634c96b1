#include "render/text_table.h"

#include "base/unicode.h"

#include <ctype.h>

enum {
    GAP = 2,
    BAR_COLUMNS = 16,
    NARROWEST_NAME = 24,
    NARROWEST_ASIDE = 15,
    ROWS_WITH_ASIDES = 5,
    NARROWEST_SQUEEZED = 20,
    NARROWEST_CLIPPED = 11,
    NARROWEST_OF_ALL = 8
};

/* One very long name must not pad every other row of a table that is not clipped. */
enum { WIDEST_PADDING = 72 };

typedef hpa_table_layout layout;

static size_t printed_width(hpa_pool *pool, const char *text)
{
    return text ? hpa_columns(hpa_text_of(hpa_printable(pool, text))) : 0;
}

/* A faint remark with nothing to its right may run on into the other columns. */
static bool may_spill(const hpa_table *table, const hpa_cell *row, size_t column)
{
    for (size_t later = column + 1; later < table->columns.count; later++)
        if (table->columns.items[later].title
            && (row[later].text || row[later].kind == HPA_CELL_BAR))
            return false;
    return row[column].tone == HPA_FAINT && (table->columns.items[column].flags & HPA_NAMES);
}

static size_t natural_width(hpa_pool *pool, const hpa_table *table, size_t column)
{
    if (!hpa_column_is_shown(table, column))
        return 0;
    size_t width = table->has_no_header
                       ? 1
                       : HPA_MAX(printed_width(pool, table->columns.items[column].title), 1);
    for (size_t row = 0; row < table->row_count; row++) {
        const hpa_cell *cell = hpa_cell_at(table, row, column);
        size_t own = cell->kind == HPA_CELL_BAR
                         ? BAR_COLUMNS
                         : printed_width(pool, cell->guide) + printed_width(pool, cell->text);
        if (!may_spill(table, hpa_cell_at(table, row, 0), column))
            width = HPA_MAX(width, own);
    }
    return width;
}

static size_t excess(const layout *self)
{
    size_t total = 0;
    for (size_t i = 0; i < self->table->columns.count; i++)
        total += self->widths[i] ? self->widths[i] + GAP : 0;
    return total > self->terminal->columns + GAP ? total - GAP - self->terminal->columns : 0;
}

/* Takes from the widest of the columns with one of `flags`, down to `floor`. */
static void narrow(layout *self, unsigned flags, size_t floor)
{
    for (size_t over = excess(self); over; over--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < self->table->columns.count; i++)
            if ((self->table->columns.items[i].flags & flags)
                && self->widths[i] > (widest ? *widest : floor))
                widest = &self->widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

/* Optional figures go before optional text, and each from the right. */
static bool drop_column(const hpa_table *table, size_t *widths)
{
    static const unsigned IN_ORDER[] = {HPA_OPTIONAL | HPA_RIGHT, HPA_OPTIONAL};
    for (size_t i = 0; i < HPA_COUNT(IN_ORDER); i++) {
        for (size_t column = table->columns.count; column-- > 0;) {
            if (!widths[column]
                || (table->columns.items[column].flags & IN_ORDER[i]) != IN_ORDER[i])
                continue;
            widths[column] = 0;
            return true;
        }
    }
    return false;
}

static void fit(layout *self)
{
    size_t count = self->table->columns.count;
    size_t *natural = HPA_NEW(self->terminal->output->pool, size_t, count);
    for (size_t i = 0; i < count; i++)
        natural[i] = HPA_MIN(self->widths[i], self->terminal->columns);
    narrow(self, HPA_CLIPPABLE, NARROWEST_ASIDE);
    narrow(self, HPA_NAMES, (size_t)NARROWEST_NAME * 3 / 2);
    self->has_asides_below = excess(self) > 0;
    for (size_t i = 0; i < count && self->has_asides_below; i++)
        if (self->table->columns.items[i].flags & HPA_ASIDE)
            natural[i] = 0;
    do {
        memcpy(self->widths, natural, count * sizeof *natural);
        narrow(self, HPA_CLIPPABLE | HPA_WRAPPED, NARROWEST_NAME);
        narrow(self, HPA_NAMES, (size_t)NARROWEST_NAME * 3 / 2);
        narrow(self, HPA_CLIPPABLE, (size_t)NARROWEST_CLIPPED * 3 / 2);
        narrow(self, HPA_NAMES, NARROWEST_NAME);
        narrow(self, HPA_CLIPPABLE, NARROWEST_CLIPPED);
        narrow(self, HPA_NAMES, NARROWEST_SQUEEZED);
    } while (excess(self) && drop_column(self->table, natural));
    narrow(self, HPA_NAMES | HPA_CLIPPABLE, NARROWEST_OF_ALL);
}

#define NO_ARGUMENTS "<…>"

/* "Map<…>::find(int)" for "Map<int, std::less<int> >::find(int)". */
static const char *without_class_arguments(hpa_pool *pool, const char *name)
{
    const char *open = strpbrk(name, "<("), *close = open;
    if (!open || *open != '<')
        return name;
    for (size_t depth = 1; depth && *++close;)
        depth += (size_t)(*close == '<') - (*close == '>');
    return hpa_starts(hpa_text_of(close), ">::")
               ? hpa_format(pool, "%.*s" NO_ARGUMENTS "%s", (int)(open - name), name, close + 1)
               : name;
}

/* The "::" after the scope that starts at `scope`, or NULL if no plain name of one does. */
static const char *end_of_scope(const char *scope)
{
    while (isalnum((unsigned char)*scope) || *scope == '_')
        scope++;
    if (hpa_starts(hpa_text_of(scope), NO_ARGUMENTS))
        scope += strlen(NO_ARGUMENTS);
    return strncmp(scope, "::", strlen("::")) == 0 ? scope : NULL;
}

/* Drops the outer namespaces of a name that is too wide, but never the class. */
static const char *without_outer_scopes(hpa_pool *pool, const char *name, size_t columns)
{
    size_t width = hpa_columns(hpa_text_of(name));
    const char *cut = width > columns ? end_of_scope(name) : NULL, *rest = NULL;
    for (const char *next; cut && (next = end_of_scope(cut + strlen("::"))); cut = next) {
        rest = cut;
        if (width - (size_t)(rest - name) < columns)
            break;
    }
    return rest ? hpa_format(pool, "…%s", rest) : name;
}

const char *hpa_clipped_name(hpa_pool *pool, const char *name, size_t columns)
{
    if (hpa_columns(hpa_text_of(name)) > columns)
        name = without_class_arguments(pool, name);
    const char *shorter = without_outer_scopes(pool, name, columns),
               *member = strstr(shorter, NO_ARGUMENTS "::");
    member = member ? member + strlen(NO_ARGUMENTS) : shorter;
    const char *arguments = end_of_scope(name) ? strpbrk(member, "<(") : NULL;
    if (hpa_columns(hpa_text_of(shorter)) <= columns)
        return shorter;
    hpa_text function = hpa_between(shorter, arguments ? arguments : shorter);
    size_t used = hpa_columns(function);
    if (!arguments || used + NARROWEST_OF_ALL > columns)
        return hpa_clip(pool, name, columns, true);
    return hpa_format(pool, "%s%s", hpa_copy(pool, function),
                      hpa_clip(pool, arguments, columns - used, true));
}

static const char *fitted_text(const layout *self, size_t column, const hpa_cell *cell, size_t room)
{
    hpa_pool *pool = self->terminal->output->pool;
    unsigned flags = self->table->columns.items[column].flags;
    if (cell->kind == HPA_CELL_BAR)
        return hpa_text_bar(pool, cell->bar * (double)room);
    const char *text = hpa_printable(pool, cell->text ? cell->text : "");
    if (!self->terminal->clips || !(flags & (HPA_NAMES | HPA_CLIPPABLE)))
        return text;
    room = HPA_MAX(room, NARROWEST_OF_ALL);
    return flags & HPA_NAMES ? hpa_clipped_name(pool, text, room)
                             : hpa_clip(pool, text, room, false);
}

/* Spaces are held back until something follows them, so that no line ends in any. */
static void put_row(const layout *self, const hpa_cell *cells)
{
    const hpa_terminal *terminal = self->terminal;
    size_t written = 0, start = 0;
    for (size_t i = 0; i < self->table->columns.count; i++) {
        if (!self->widths[i])
            continue;
        unsigned flags = self->table->columns.items[i].flags;
        hpa_text guide = hpa_text_of(cells[i].guide);
        size_t indent = hpa_columns(guide);
        bool spills = may_spill(self->table, cells, i) && terminal->columns > start;
        size_t room = spills ? terminal->columns - start : self->widths[i];
        hpa_text text = hpa_text_of(fitted_text(self, i, &cells[i], room - HPA_MIN(indent, room)));
        size_t width = indent + hpa_columns(text);
        if (width) {
            size_t position =
                start
                + ((flags & HPA_RIGHT) && width < self->widths[i] ? self->widths[i] - width : 0);
            position = HPA_MAX(position, written ? written + GAP : 0);
            hpa_put_repeated(terminal->output, " ", position - written);
            if (flags & HPA_WRAPPED) {
                hpa_put_wrapped(terminal, cells[i].tone, text.data, position);
                return;
            }
            hpa_put_toned(terminal, HPA_FAINT, guide);
            hpa_put_toned(terminal, cells[i].tone, text);
            written = position + width;
        }
        start += self->widths[i] + GAP;
    }
    hpa_put(terminal->output, "\n");
}

const char *hpa_asides_text(hpa_pool *pool, const hpa_table *table, size_t row)
{
    hpa_buffer text = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const hpa_column *column = &table->columns.items[i];
        const char *aside = hpa_cell_at(table, row, i)->text;
        if ((column->flags & HPA_ASIDE) && aside)
            hpa_append_item(
                pool, &text, ", ",
                hpa_format(pool, "%c%s %s", tolower(column->title[0]), column->title + 1, aside));
    }
    return hpa_printable(pool, hpa_buffer_string(pool, &text));
}

/* They go under the row's name. */
static void put_asides(const layout *self, size_t row)
{
    hpa_pool *pool = self->terminal->output->pool;
    const char *text = hpa_asides_text(pool, self->table, row);
    size_t indent = GAP;
    for (size_t i = 0;
         i < self->table->columns.count && !(self->table->columns.items[i].flags & HPA_NAMES); i++)
        indent += self->widths[i] ? self->widths[i] + GAP : 0;
    if (!*text || indent >= self->terminal->columns)
        return;
    hpa_put_repeated(self->terminal->output, " ", indent);
    hpa_put_toned(self->terminal, HPA_FAINT,
                  hpa_text_of(hpa_clip(pool, text, self->terminal->columns - indent, false)));
    hpa_put(self->terminal->output, "\n");
}

hpa_table_layout hpa_lay_out_table(const hpa_terminal *terminal, const hpa_table *table)
{
    hpa_pool *pool = terminal->output->pool;
    layout self = {terminal, table, HPA_NEW(pool, size_t, table->columns.count), false};
    for (size_t i = 0; i < table->columns.count; i++) {
        self.widths[i] = natural_width(pool, table, i);
        if (!terminal->clips)
            self.widths[i] = HPA_MIN(self.widths[i], WIDEST_PADDING);
    }
    if (terminal->clips)
        fit(&self);
    return self;
}

void hpa_put_table_header(const hpa_table_layout *self)
{
    size_t count = self->table->columns.count;
    hpa_cell *header = HPA_NEW(self->terminal->output->pool, hpa_cell, count);
    for (size_t i = 0; i < count; i++)
        header[i] = hpa_toned(HPA_FAINT, hpa_text_cell(self->table->columns.items[i].title));
    put_row(self, header);
}

void hpa_put_table_row(const hpa_table_layout *self, size_t row)
{
    put_row(self, hpa_cell_at(self->table, row, 0));
}

void hpa_render_text_table(const hpa_terminal *terminal, const hpa_table *table)
{
    layout self = hpa_lay_out_table(terminal, table);
    if (!table->has_no_header)
        hpa_put_table_header(&self);
    for (size_t row = 0; row < table->row_count; row++) {
        hpa_put_table_row(&self, row);
        if (self.has_asides_below && row < ROWS_WITH_ASIDES - 2 * terminal->squeeze)
            put_asides(&self, row);
    }
}
