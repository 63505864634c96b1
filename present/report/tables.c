#include "report/tables.h"

#include "report/callers.h"
#include "report/html_chart.h"
#include "report/svg.h"

enum { USUAL_ROWS = 2000, LONGEST_ASIDE = 160, LONGEST_WORD = 24, FEWEST_SORTED_ROWS = 3 };

const hpa_cell *hpa_keyed_cell(const hpa_table *table, size_t row, const char *key)
{
    static const hpa_cell ABSENT = {0};
    for (size_t column = 0; column < table->columns.count; column++)
        if (hpa_same(table->columns.items[column].key, key))
            return hpa_cell_at(table, row, column);
    return &ABSENT;
}

void hpa_open_table(const hpa_page *page, const char *class)
{
    hpa_html_open(page, "div", "scroller");
    hpa_html_attribute(page, "tabindex", "0");
    hpa_html_open(page, "table", class);
}

void hpa_close_table(const hpa_page *page)
{
    hpa_html_close(page);
    hpa_html_close(page);
}

void hpa_write_value(const hpa_page *page, const hpa_cell *cell)
{
    if (cell->role == HPA_IS_FIGURE || cell->role == HPA_IS_SHARE)
        hpa_html_attribute(page, "data-value", hpa_real_digits(page->pool, cell->figure));
    else if (cell->kind == HPA_CELL_NUMBER)
        hpa_html_attribute(page, "data-value", cell->data);
    else if (cell->kind == HPA_CELL_INTEGER && cell->integer)
        hpa_html_attribute(page, "data-value", hpa_format(page->pool, "%" PRIu64, cell->integer));
}

static void open_cell(const hpa_page *page, const char *class, const hpa_cell *cell)
{
    const char *tone = hpa_tone_class(cell->tone);
    hpa_html_open(page, "td",
                  class && tone ? hpa_format(page->pool, "%s %s", class, tone)
                  : class       ? class
                                : tone);
    hpa_write_value(page, cell);
}

void hpa_write_figure(const hpa_page *page, const char *class, hpa_cell cell)
{
    open_cell(page, class, &cell);
    hpa_html_text(page, cell.text);
    hpa_html_close(page);
}

typedef struct {
    const hpa_page *page;
    const hpa_table *table;
    hpa_table_options options;
    hpa_ids shown;        /* the columns */
    const char **classes; /* by column */
    bool has_names;
} writer;

static bool column_has(const hpa_table *table, size_t column, hpa_cell_role role)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (hpa_cell_at(table, row, column)->role == role)
            return true;
    return false;
}

static const char *column_class(const hpa_table *table, size_t index)
{
    unsigned flags = table->columns.items[index].flags;
    if (flags & HPA_RIGHT)
        return column_has(table, index, HPA_IS_SHARE) ? "n share" : "n";
    if (column_has(table, index, HPA_IS_PLACE))
        return "where";
    if (column_has(table, index, HPA_IS_CURVE))
        return "curve";
    if (column_has(table, index, HPA_IS_CALLERS))
        return "aside called-from";
    if (hpa_same(table->columns.items[index].key, "through"))
        return "aside through";
    return flags & HPA_NAMES ? "name" : flags & HPA_CLIPPABLE ? "aside" : NULL;
}

static const char *title_of(const hpa_column *column)
{
    return column->long_title ? column->long_title : column->title;
}

hpa_symbol_id hpa_function_of_row(const hpa_table *table, size_t row)
{
    for (size_t column = 0; column < table->columns.count; column++)
        if (hpa_cell_at(table, row, column)->link)
            return hpa_cell_at(table, row, column)->link;
    return HPA_SYMBOL_ROOT;
}

static void write_name(const hpa_page *page, const hpa_cell *cell, const char *name)
{
    hpa_paint paint;
    if (!cell->link) {
        hpa_html_element(page, "span", hpa_wrapping_class(page, "fn", name), name);
        return;
    }
    if (hpa_paint_of(page->analyses, cell->link, &paint))
        hpa_write_swatch(page->markup, page->pool, paint);
    hpa_write_function_as(page, cell->link, name);
}

static void write_curve(const hpa_page *page, const hpa_curve *curve, hpa_paint paint)
{
    enum { WIDTH = 200, HEIGHT = 32 };
    const hpa_snapshot *first = curve->snapshots.items, *last = &HPA_LAST(curve->snapshots);
    uint64_t highest = 0;
    for (size_t i = 0; i < curve->snapshots.count; i++)
        highest = HPA_MAX(highest, curve->values[i]);
    hpa_shape area = {.kind = HPA_AREA, .paint = paint};
    HPA_PUSH(page->pool, area.points, (hpa_point){0, HEIGHT});
    for (size_t i = 0; i < curve->snapshots.count; i++)
        HPA_PUSH(
            page->pool, area.points,
            (hpa_point){WIDTH * hpa_ratio(first[i].time - first->time, last->time - first->time),
                        HEIGHT * (1 - hpa_ratio(curve->values[i], highest))});
    HPA_PUSH(page->pool, area.points, (hpa_point){WIDTH, HEIGHT});
    hpa_drawing drawing = {.pool = page->pool,
                           .width = WIDTH,
                           .height = HEIGHT,
                           .description = "Its live bytes over time"};
    hpa_draw(&drawing, area);
    hpa_write_stretching_svg(page->markup, &drawing, NULL);
}

/* Only a word that is too long for any column may be broken. */
static void write_aside(const hpa_page *page, const char *text)
{
    text = page->has_full_names ? text : hpa_abridged(page->pool, text, LONGEST_ASIDE);
    size_t word = 0;
    for (const char *at = text; at && *at && word <= LONGEST_WORD; at++)
        word = *at == ' ' ? 0 : word + 1;
    if (word > LONGEST_WORD)
        hpa_html_element(page, "span", "wraps", text);
    else
        hpa_html_text(page, text);
}

static void write_content(const writer *self, size_t row, const hpa_column *column,
                          const hpa_cell *cell)
{
    const hpa_page *page = self->page;
    hpa_paint paint;
    if (cell->kind == HPA_CELL_BAR) {
        hpa_write_bar(page->markup, page->pool, cell->bar, NULL);
    } else if (cell->role == HPA_IS_SHARE) {
        bool has_paint =
            hpa_paint_of(page->analyses, hpa_function_of_row(self->table, row), &paint);
        hpa_html_text(page, cell->text);
        hpa_write_bar(page->markup, page->pool, cell->figure, has_paint ? &paint : NULL);
    } else if (cell->role == HPA_IS_CURVE) {
        bool has_paint =
            hpa_paint_of(page->analyses, hpa_function_of_row(self->table, row), &paint);
        write_curve(page, cell->curve, has_paint ? paint : HPA_REST);
    } else if (cell->role == HPA_IS_PLACE) {
        hpa_write_place(page, cell->text, cell->place->file, cell->place->line);
    } else if (cell->role == HPA_IS_SITE) {
        const hpa_frame *frame = cell->site->frame;
        write_name(page, cell, cell->site->name);
        hpa_write_place(page, cell->site->place, frame ? frame->file : NULL,
                        frame ? frame->line : 0);
        hpa_html_element(page, "span", "times", cell->site->remark);
    } else if (cell->role == HPA_IS_CALLERS && cell->callers->selection == page->input->selection) {
        hpa_write_callers(page, cell->callers);
    } else if (cell->link) {
        write_name(page, cell, cell->text);
    } else if (column->flags & HPA_CLIPPABLE) {
        write_aside(page, cell->text);
    } else if (column->flags & HPA_NAMES) {
        hpa_html_element(page, "span", hpa_wrapping_class(page, "label", cell->text), cell->text);
    } else {
        hpa_html_text(page, cell->text);
    }
}

static void write_cell(const writer *self, size_t row, size_t index)
{
    const hpa_column *column = &self->table->columns.items[index];
    const hpa_cell *cell = hpa_cell_at(self->table, row, index);
    open_cell(self->page, cell->kind == HPA_CELL_BAR ? "long" : self->classes[index], cell);
    /* On a phone the headings give way, and each cell carries its own. */
    if (self->has_names && !(column->flags & HPA_NAMES) && cell->text && *cell->text
        && *column->title)
        hpa_html_attribute(self->page, "data-title", title_of(column));
    hpa_html_element(self->page, "span", "guide", cell->guide);
    write_content(self, row, column, cell);
    hpa_html_close(self->page);
}

static void write_head(const writer *self)
{
    hpa_html_open(self->page, "thead", NULL);
    hpa_html_open(self->page, "tr", NULL);
    HPA_EACH (index, self->shown) {
        const hpa_column *column = &self->table->columns.items[*index];
        hpa_html_element(self->page, *column->title ? "th" : "td", self->classes[*index],
                         title_of(column));
    }
    hpa_html_close(self->page);
    hpa_html_close(self->page);
}

/* A row with a guide continues the one above, so it must stay there. */
static bool continues(const hpa_table *table, size_t row)
{
    for (size_t column = 0; column < table->columns.count; column++)
        if (hpa_cell_at(table, row, column)->guide)
            return true;
    return false;
}

static bool is_remainder(const hpa_table *table, size_t row)
{
    for (size_t column = 0; column < table->columns.count; column++)
        if (hpa_cell_at(table, row, column)->role == HPA_IS_REMAINDER)
            return true;
    return false;
}

/* A row is about its function, or in the table of sizes about its one size. */
static void make_target(const writer *self, size_t row)
{
    const hpa_page *page = self->page;
    const hpa_cell *min = hpa_keyed_cell(self->table, row, "min"),
                   *max = hpa_keyed_cell(self->table, row, "max");
    hpa_symbol_id function = hpa_function_of_row(self->table, row);
    uint64_t subject = function ? function : min->integer;
    if (!function && (!max->kind || max->integer != min->integer))
        return;
    const char *id = hpa_format(page->pool, "%s-%zu", self->options.part, row + 1);
    hpa_html_attribute(page, "id", id);
    hpa_add_target(page, self->options.part, subject, id);
    if (function && self->options.callers)
        hpa_html_attribute(page, "data-callers", self->options.callers[function]);
}

static void write_row(const writer *self, size_t row)
{
    bool is_continued = continues(self->table, row);
    hpa_html_open(self->page, "tr",
                  is_continued                     ? "continues"
                  : is_remainder(self->table, row) ? "rest"
                                                   : NULL);
    if (self->options.part && !is_continued)
        make_target(self, row);
    HPA_EACH (column, self->shown)
        write_cell(self, row, *column);
    hpa_html_close(self->page);
}

void hpa_write_table(const hpa_page *page, const hpa_table *table)
{
    hpa_write_table_with(page, table, (hpa_table_options){0});
}

void hpa_write_table_with(const hpa_page *page, const hpa_table *table, hpa_table_options options)
{
    writer self = {page, table, options,
                   .classes = HPA_NEW(page->pool, const char *, table->columns.count)};
    for (uint32_t column = 0; column < table->columns.count; column++) {
        if (!hpa_column_is_shown(table, column))
            continue;
        HPA_PUSH(page->pool, self.shown, column);
        self.classes[column] = column_class(table, column);
        self.has_names = self.has_names || table->columns.items[column].flags & HPA_NAMES
                         || column_has(table, column, HPA_IS_CALLERS);
    }
    if (!self.shown.count)
        return;
    size_t rows = HPA_MIN(table->row_count, hpa_page_limit(page, USUAL_ROWS));
    bool can_sort = rows >= FEWEST_SORTED_ROWS && !table->has_no_header && !table->is_drawing,
         can_search = false;
    for (size_t row = 0; row < rows; row++) {
        can_sort = can_sort && !continues(table, row);
        can_search = can_search || hpa_function_of_row(table, row);
    }
    hpa_buffer classes = {0};
    if (can_sort)
        hpa_append_item(page->pool, &classes, " ", "sortable");
    if (can_search)
        hpa_append_item(page->pool, &classes, " ", "searchable");
    if (self.has_names)
        hpa_append_item(page->pool, &classes, " ", "cards");
    hpa_open_table(page, classes.count ? hpa_buffer_string(page->pool, &classes) : NULL);
    if (!table->has_no_header)
        write_head(&self);
    hpa_html_open(page, "tbody", NULL);
    for (size_t row = 0; row < rows; row++)
        write_row(&self, row);
    hpa_html_close(page);
    hpa_close_table(page);
    if (rows < table->row_count)
        hpa_write_remark(page, "%s left out; %s 0 shows all.",
                         hpa_counted(page->pool, table->row_count - rows, "more row"),
                         hpa_option_name(page->pool, "threshold"));
}

static void write_block(const hpa_page *page, const hpa_block *block, hpa_table_options options)
{
    switch (block->kind) {
    case HPA_BLOCK_TITLE:
        break;
    case HPA_BLOCK_HEADING:
        hpa_html_element(page, "h3", hpa_tone_class(block->tone), block->text);
        break;
    case HPA_BLOCK_TABLE:
        hpa_write_table_with(page, block->table, options);
        break;
    case HPA_BLOCK_CHART:
        hpa_write_chart_block(page, &block->chart);
        break;
    default:
        hpa_html_open(page, "p", block->tone == HPA_FAINT ? "remark" : hpa_tone_class(block->tone));
        hpa_html_text(page, block->text);
        hpa_html_element(page, "code", "command", block->detail);
        hpa_html_close(page);
        break;
    }
}

/* The table of a check's verdicts, or of the owners of a change. A terminal has it further down,
 * where its reader ends up; a page is read from the top. */
static const hpa_block *leading_table(const hpa_document *document)
{
    HPA_EACH (block, document->blocks)
        if (block->kind == HPA_BLOCK_TABLE && block->table->row_count
            && (hpa_keyed_cell(block->table, 0, "passed")->kind
                || (hpa_keyed_cell(block->table, 0, "level")->kind
                    && hpa_keyed_cell(block->table, 0, "change")->kind)))
            return block;
    return NULL;
}

void hpa_write_document(const hpa_page *page, const hpa_document *document,
                        hpa_table_options options)
{
    const hpa_block *leading = leading_table(document);
    bool awaits_leading = leading != NULL;
    HPA_EACH (block, document->blocks) {
        if (awaits_leading
            && (block->kind == HPA_BLOCK_TABLE || block->kind == HPA_BLOCK_FINDING)) {
            write_block(page, leading, (hpa_table_options){0});
            awaits_leading = false;
        }
        if (block == leading)
            continue;
        write_block(page, block, options);
        /* Rows are numbered within a table, so only the first one's can be targets. */
        options.part = block->kind == HPA_BLOCK_TABLE ? NULL : options.part;
    }
}

const hpa_block *hpa_title_block(const hpa_document *document)
{
    HPA_EACH (block, document->blocks)
        if (block->kind == HPA_BLOCK_TITLE)
            return block;
    return NULL;
}
