#include "report/tables.h"

#include "report/html_chart.h"
#include "report/svg.h"

enum { USUAL_ROWS = 2000, LONGEST_ASIDE = 160, FEWEST_SORTED_ROWS = 3 };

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

static void open_cell(const hpa_page *page, const char *class, const hpa_cell *cell)
{
    const char *tone = hpa_tone_class(cell->tone);
    hpa_html_open(page, "td",
                  class && tone ? hpa_format(page->pool, "%s %s", class, tone)
                  : class       ? class
                                : tone);
    /* What is rounded keeps its exact value, for sorting. */
    if (cell->kind == HPA_CELL_NUMBER)
        hpa_html_attribute(page, "data-value", cell->data);
    else if (cell->kind == HPA_CELL_INTEGER && cell->text
             && cell->text[strspn(cell->text, "0123456789,")])
        hpa_html_attribute(page, "data-value", hpa_format(page->pool, "%" PRIu64, cell->integer));
}

void hpa_write_figure(const hpa_page *page, const char *class, hpa_cell cell)
{
    open_cell(page, class, &cell);
    hpa_html_text(page, cell.text);
    hpa_html_close(page);
}

static const char *column_class(const hpa_column *column)
{
    if (column->flags & HPA_RIGHT)
        return hpa_same(column->title, "Share") ? "n share" : "n";
    if (hpa_same(column->title, "Where"))
        return "where";
    return column->flags & HPA_NAMES ? "name" : column->flags & HPA_CLIPPABLE ? "aside" : NULL;
}

static void write_share_bar(const hpa_page *page, const hpa_table *table, size_t row,
                            const char *percentage)
{
    hpa_text text = hpa_text_of(percentage);
    double percent = 0;
    hpa_take_real(&text, &percent);
    hpa_paint paint;
    bool has_paint = false;
    for (size_t column = 0; column < table->columns.count && !has_paint; column++)
        has_paint = hpa_paint_of(page->analyses, hpa_cell_at(table, row, column)->link, &paint);
    hpa_write_bar(page->markup, page->pool, percent / 100, has_paint ? &paint : NULL);
}

/* A cell may go on after the name, with a place or a remark after each pair of spaces. */
static bool take_function(const hpa_page *page, hpa_symbol_id link, hpa_text *text)
{
    const hpa_selection *selection = page->input->selection;
    return link && link < selection->symbols.count
           && hpa_take(text, selection->symbols.items[link].shown);
}

static void write_cell(const hpa_page *page, const hpa_table *table, size_t row, size_t index)
{
    const hpa_column *column = &table->columns.items[index];
    const hpa_cell *cell = hpa_cell_at(table, row, index);
    hpa_text rest = hpa_text_of(cell->text);
    open_cell(page, cell->kind == HPA_CELL_BAR ? "long" : column_class(column), cell);
    hpa_html_element(page, "span", "guide", cell->guide);
    if (cell->kind == HPA_CELL_BAR) {
        hpa_write_bar(page->markup, page->pool, cell->bar, NULL);
    } else if (take_function(page, cell->link, &rest)) {
        hpa_write_function(page, cell->link);
        for (hpa_text part; hpa_take_field(&rest, "  ", &part);)
            if (part.length)
                hpa_html_element(page, "span", "place", hpa_copy(page->pool, part));
    } else if (hpa_same(column->title, "Where")) {
        hpa_write_place(page, cell->text, hpa_keyed_cell(table, row, "file")->text,
                        (uint32_t)hpa_keyed_cell(table, row, "line")->integer);
    } else {
        hpa_html_text(page, column->flags & HPA_CLIPPABLE && !page->has_full_names
                                ? hpa_abridged(page->pool, cell->text, LONGEST_ASIDE)
                                : cell->text);
        if (cell->text && hpa_same(column->title, "Share"))
            write_share_bar(page, table, row, cell->text);
    }
    hpa_html_close(page);
}

static void write_head(const hpa_page *page, const hpa_table *table, const hpa_ids *shown)
{
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    HPA_EACH (index, *shown) {
        const hpa_column *column = &table->columns.items[*index];
        hpa_html_element(page, *column->title ? "th" : "td", column_class(column), column->title);
    }
    hpa_html_close(page);
    hpa_html_close(page);
}

/* A row with a guide continues the one above, so it must stay there. */
static bool continues(const hpa_table *table, size_t row)
{
    for (size_t column = 0; column < table->columns.count; column++)
        if (hpa_cell_at(table, row, column)->guide)
            return true;
    return false;
}

void hpa_write_table(const hpa_page *page, const hpa_table *table)
{
    hpa_ids shown = {0};
    for (uint32_t column = 0; column < table->columns.count; column++)
        if (hpa_column_is_shown(table, column))
            HPA_PUSH(page->pool, shown, column);
    if (!shown.count)
        return;
    size_t rows = HPA_MIN(table->row_count, hpa_page_limit(page, USUAL_ROWS));
    bool can_sort = rows >= FEWEST_SORTED_ROWS && !table->has_no_header && !table->is_drawing;
    for (size_t row = 0; can_sort && row < rows; row++)
        can_sort = !continues(table, row);
    hpa_open_table(page, can_sort ? "sortable" : NULL);
    if (!table->has_no_header)
        write_head(page, table, &shown);
    hpa_html_open(page, "tbody", NULL);
    for (size_t row = 0; row < rows; row++) {
        hpa_html_open(page, "tr", continues(table, row) ? "continues" : NULL);
        HPA_EACH (column, shown)
            write_cell(page, table, row, *column);
        hpa_html_close(page);
    }
    hpa_html_close(page);
    hpa_close_table(page);
    if (rows < table->row_count)
        hpa_write_remark(page, "%s left out; %s 0 shows all.",
                         hpa_counted(page->pool, table->row_count - rows, "more row"),
                         hpa_option_name(page->pool, "threshold"));
}

static void write_block(const hpa_page *page, const hpa_block *block)
{
    switch (block->kind) {
    case HPA_BLOCK_TITLE:
        break;
    case HPA_BLOCK_HEADING:
        hpa_html_element(page, "h3", hpa_tone_class(block->tone), block->text);
        break;
    case HPA_BLOCK_TABLE:
        hpa_write_table(page, block->table);
        break;
    case HPA_BLOCK_CHART:
        hpa_write_totals_chart(page, block->chart.profile, block->chart.series);
        break;
    default:
        hpa_html_open(page, "p", block->tone == HPA_FAINT ? "remark" : hpa_tone_class(block->tone));
        hpa_html_text(page, block->text);
        hpa_html_element(page, "code", "command", block->detail);
        hpa_html_close(page);
        break;
    }
}

void hpa_write_document(const hpa_page *page, const hpa_document *document)
{
    HPA_EACH (block, document->blocks)
        write_block(page, block);
}

const hpa_block *hpa_title_block(const hpa_document *document)
{
    HPA_EACH (block, document->blocks)
        if (block->kind == HPA_BLOCK_TITLE)
            return block;
    return NULL;
}
