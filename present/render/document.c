#include "render/document.h"

#include "base/ratio.h"
#include "model/units.h"

#include <assert.h>

hpa_table *hpa_table_new(hpa_pool *pool)
{
    hpa_table *table = HPA_NEW(pool, hpa_table, 1);
    table->pool = pool;
    return table;
}

void hpa_begin_row(hpa_table *table)
{
    assert(table->cells.count == table->row_count * table->columns.count
           && "a row has fewer cells than the first");
    table->row_count++;
    table->next_column = 0;
}

void hpa_add_cell(hpa_table *table, const char *key, const char *title, unsigned flags,
                  hpa_cell cell)
{
    size_t column = table->next_column++;
    if (column == table->columns.count && table->row_count == 1)
        HPA_PUSH(table->pool, table->columns, (hpa_column){key, title, flags, NULL});
    assert(column < table->columns.count && "a row has more cells than the first");
    HPA_PUSH(table->pool, table->cells, cell);
}

void hpa_set_long_title(hpa_table *table, const char *title)
{
    table->columns.items[table->next_column - 1].long_title = title;
}

void hpa_drop_rows(hpa_table *table)
{
    table->row_count = table->cells.count = 0;
}

bool hpa_column_is_shown(const hpa_table *table, size_t column)
{
    for (size_t row = 0; table->columns.items[column].title && row < table->row_count; row++) {
        const hpa_cell *cell = hpa_cell_at(table, row, column);
        if (cell->text || cell->kind == HPA_CELL_BAR)
            return true;
    }
    return false;
}

hpa_cell hpa_text_cell(const char *text)
{
    return hpa_cell_if(text, (hpa_cell){.kind = HPA_CELL_TEXT, .text = text, .data = text});
}

hpa_cell hpa_integer_cell(hpa_pool *pool, uint64_t value)
{
    return (hpa_cell){.kind = HPA_CELL_INTEGER, .text = hpa_grouped(pool, value), .integer = value};
}

hpa_cell hpa_real_cell(hpa_pool *pool, double value, const char *text)
{
    return (hpa_cell){.kind = HPA_CELL_NUMBER, .text = text, .data = hpa_real_digits(pool, value)};
}

hpa_cell hpa_share_cell(hpa_pool *pool, uint64_t part, uint64_t whole)
{
    return hpa_ratio_cell(hpa_ratio(part, whole), hpa_percent(pool, hpa_ratio(part, whole)));
}

hpa_cell hpa_ratio_cell(double ratio, const char *text)
{
    hpa_cell cell = hpa_figure_cell(ratio, text);
    cell.role = HPA_IS_SHARE;
    return cell;
}

hpa_cell hpa_figure_cell(double figure, const char *text)
{
    hpa_cell cell = hpa_text_cell(text);
    cell.role = HPA_IS_FIGURE;
    cell.figure = figure;
    return cell;
}

hpa_cell hpa_flag_cell(bool value, const char *text)
{
    return (hpa_cell){.kind = HPA_CELL_FLAG, .text = value ? text : NULL, .integer = value};
}

hpa_cell hpa_bar_cell(double length)
{
    return (hpa_cell){.kind = HPA_CELL_BAR, .bar = HPA_MIN(length, 1)};
}

hpa_cell hpa_list_cell(hpa_pool *pool, const uint64_t *values, size_t count)
{
    uint64_t *copy = HPA_NEW(pool, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = values[i];
    return (hpa_cell){.kind = HPA_CELL_LIST, .count = (uint32_t)count, .list = copy};
}

hpa_document *hpa_document_new(hpa_pool *pool)
{
    hpa_document *document = HPA_NEW(pool, hpa_document, 1);
    *document = (hpa_document){.pool = pool, .fields = hpa_table_new(pool)};
    return document;
}

bool hpa_document_says(const hpa_document *document, const char *text)
{
    HPA_EACH (block, document->blocks)
        if (block->text && strstr(block->text, text))
            return true;
    return false;
}

hpa_document *hpa_with_blocks(hpa_document *document)
{
    if (document->add_blocks)
        document->add_blocks(document, document->context);
    document->add_blocks = NULL;
    return document;
}

static const hpa_table *with_estimate_column(hpa_pool *pool, const hpa_table *table)
{
    hpa_table *marked = hpa_table_new(pool);
    HPA_EACH (column, table->columns)
        HPA_PUSH(pool, marked->columns, *column);
    HPA_PUSH(pool, marked->columns, (hpa_column){.key = "estimated", .flags = HPA_CSV_ONLY});
    for (; marked->row_count < table->row_count; marked->row_count++) {
        for (size_t column = 0; column < table->columns.count; column++)
            HPA_PUSH(pool, marked->cells, *hpa_cell_at(table, marked->row_count, column));
        HPA_PUSH(pool, marked->cells, hpa_flag_cell(true, NULL));
    }
    return marked;
}

hpa_document *hpa_with_data(hpa_document *document)
{
    if (!document->data)
        document->data = document->make_data(document->context);
    const hpa_table *data = document->data;
    if (document->is_estimate && data->columns.count
        && !hpa_same(HPA_LAST(data->columns).key, "estimated"))
        document->data = with_estimate_column(document->pool, data);
    return document;
}

void hpa_add_block(hpa_document *document, hpa_block block)
{
    HPA_PUSH(document->pool, document->blocks, block);
}

void hpa_add_table(hpa_document *document, const hpa_table *table)
{
    if (table->row_count)
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_TABLE, .table = table});
}

void hpa_add_paragraph(hpa_document *document, hpa_tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = hpa_format_list(document->pool, format, arguments);
    va_end(arguments);
    hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_PARAGRAPH, .tone = tone, .text = text});
}

void hpa_add_field(hpa_table *fields, const char *key, hpa_cell cell)
{
    fields->row_count = 1;
    hpa_add_cell(fields, key, NULL, 0, cell);
}
