#include "render/data.h"

#include "base/unicode.h"

enum { SCHEMA = 1 };

void hpa_json_cell(hpa_json *json, const char *key, hpa_cell cell)
{
    switch (cell.kind) {
    case HPA_CELL_TEXT:
        hpa_json_string(json, key, cell.data);
        break;
    case HPA_CELL_INTEGER:
        hpa_json_integer(json, key, cell.integer);
        break;
    case HPA_CELL_NUMBER:
        hpa_json_number(json, key, cell.data);
        break;
    case HPA_CELL_FLAG:
        hpa_json_bool(json, key, cell.integer);
        break;
    case HPA_CELL_LIST:
        hpa_json_array(json, key);
        for (size_t i = 0; i < cell.count; i++)
            hpa_json_integer(json, NULL, cell.list[i]);
        hpa_json_end_array(json);
        break;
    default:
        break;
    }
}

void hpa_json_row(hpa_json *json, const hpa_table *table, size_t row)
{
    HPA_EACH (column, table->columns)
        if (column->key && !(column->flags & HPA_CSV_ONLY))
            hpa_json_cell(json, column->key,
                          *hpa_cell_at(table, row, (size_t)(column - table->columns.items)));
}

void hpa_json_table(hpa_json *json, const char *key, const hpa_table *table)
{
    hpa_json_array(json, key);
    for (size_t row = 0; row < table->row_count; row++) {
        hpa_json_object(json, NULL);
        hpa_json_row(json, table, row);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

void hpa_render_json(hpa_output *output, const hpa_document *document, const hpa_notes *warnings)
{
    hpa_json *json = hpa_json_new(output, true);
    hpa_json_object(json, NULL);
    hpa_json_integer(json, "schema", SCHEMA);
    hpa_json_row(json, document->fields, 0);
    if (document->data_key)
        hpa_json_table(json, document->data_key, document->data);
    if (document->write_json)
        document->write_json(json, document->context);
    hpa_json_array(json, "warnings");
    HPA_EACH (warning, *warnings) {
        hpa_json_object(json, NULL);
        hpa_json_string(json, "code", warning->code);
        hpa_json_string(json, "message", warning->message);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
    hpa_json_end_object(json);
}

static void write_csv_text(hpa_output *output, const char *raw)
{
    const char *text = hpa_printable(output->pool, raw), *visible = text + strspn(text, " ");
    /* A spreadsheet would run it as a formula. Some also split lines at semicolons. */
    bool is_formula = *visible && strchr("=+-@", *visible),
         needs_quotes = is_formula || strpbrk(text, ",;\"");
    hpa_put(output, is_formula ? "\"'" : needs_quotes ? "\"" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        hpa_write(output, hpa_between(text, quote + 1));
        hpa_put(output, "\"");
    }
    hpa_put(output, text);
    hpa_put(output, needs_quotes ? "\"" : "");
}

static void write_csv_cell(hpa_output *output, const hpa_cell *cell)
{
    switch (cell->kind) {
    case HPA_CELL_TEXT:
        write_csv_text(output, cell->data);
        break;
    case HPA_CELL_INTEGER:
        hpa_put_number(output, cell->integer);
        break;
    case HPA_CELL_NUMBER:
        hpa_put(output, cell->data);
        break;
    case HPA_CELL_FLAG:
        hpa_put(output, cell->integer ? "true" : "false");
        break;
    case HPA_CELL_LIST:
        for (size_t i = 0; i < cell->count; i++)
            hpa_print(output, "%s%" PRIu64, i ? " " : "", cell->list[i]);
        break;
    default:
        break;
    }
}

void hpa_render_csv(hpa_output *output, const hpa_table *table)
{
    for (size_t line = 0; line <= table->row_count; line++) {
        const char *separator = "";
        for (size_t i = 0; i < table->columns.count; i++) {
            const hpa_column *column = &table->columns.items[i];
            if (!column->key || (column->flags & HPA_JSON_ONLY))
                continue;
            hpa_put(output, separator);
            if (line)
                write_csv_cell(output, hpa_cell_at(table, line - 1, i));
            else
                write_csv_text(output, column->key);
            separator = ",";
        }
        hpa_put(output, "\n");
    }
}
