#include "render/markdown.h"

#include "base/unicode.h"
#include "model/units.h"
#include "render/text_chart.h"
#include "render/text_table.h"

enum { BAR_COLUMNS = 10, LONGEST_LIMITED_TEXT = 1000 };

typedef struct {
    hpa_output *output;
    size_t most_rows; /* of each table */
    bool is_limited;
} writer;

static const char *printable(const writer *self, const char *text)
{
    text = hpa_printable(self->output->pool, text);
    return self->is_limited ? hpa_clip(self->output->pool, text, LONGEST_LIMITED_TEXT, true) : text;
}

/* Backslashes stop markup. Hosts also link "@name", "#1", "www." and "://" in what is left, which
 * an invisible word joiner prevents. */
static void put_escaped(const writer *self, const char *raw)
{
    const char *text = printable(self, raw);
    for (const char *at = text; *at; at++) {
        bool is_inside_word =
            at > text && hpa_is_word(at[-1]) && at[-1] != '_' && hpa_is_word(at[1]) && at[1] != '_';
        bool starts_block = (at == text && strchr("+-=", *at))
                            || ((*at == '.' || *at == ')') && at > text && at[1] == ' '
                                && text + strspn(text, "0123456789") == at);
        if (strchr("\\`*[]<>|~&#!$", *at) || (*at == '_' && !is_inside_word) || starts_block)
            hpa_put(self->output, "\\");
        if (at == text && *at == ' ')
            hpa_put(self->output, "&#32;");
        else
            hpa_write(self->output, (hpa_text){at, 1});
        if (*at == '@' || (*at == '#' && hpa_is_digit(at[1])) || (*at == ':' && at[1] == '/')
            || (*at == 'w' && at[1] == '.'))
            hpa_put(self->output, "&#8288;");
    }
}

static size_t longest_backtick_run(hpa_text text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.length; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = HPA_MAX(longest, run);
    }
    return longest;
}

static void put_code(const writer *self, const char *raw, bool is_in_table)
{
    hpa_text text = hpa_text_of(printable(self, raw));
    /* Parsers disagree on whether a backslash before an escaped bar ends the cell. */
    if (is_in_table && hpa_find(text, "\\|")) {
        put_escaped(self, raw);
        return;
    }
    size_t ticks = longest_backtick_run(text);
    hpa_put_repeated(self->output, "`", ticks + 1);
    hpa_put(self->output, ticks ? " " : "");
    for (size_t i = 0; i < text.length; i++)
        hpa_write(self->output, is_in_table && text.data[i] == '|' ? hpa_text_of("\\|")
                                                                   : (hpa_text){text.data + i, 1});
    hpa_put(self->output, ticks ? " " : "");
    hpa_put_repeated(self->output, "`", ticks + 1);
}

static void put_cell(const writer *self, const hpa_column *column, const hpa_cell *cell)
{
    if (cell->kind == HPA_CELL_BAR)
        hpa_put(self->output, hpa_text_bar(self->output->pool, cell->bar * BAR_COLUMNS));
    if (!cell->text || !*cell->text)
        return;
    const char *emphasis = cell->tone == HPA_STRONG || cell->tone == HPA_BAD ? "**" : "";
    hpa_text guide = hpa_trim(hpa_text_of(cell->guide));
    hpa_print(self->output, "%.*s%s%s", (int)guide.length, guide.data, guide.length ? " " : "",
              emphasis);
    if ((column->flags & (HPA_NAMES | HPA_CLIPPABLE)) && cell->tone != HPA_FAINT)
        put_code(self, cell->text, true);
    else
        put_escaped(self, cell->text);
    hpa_put(self->output, emphasis);
}

static bool is_blank_row(const hpa_table *table, const hpa_ids *shown, size_t row)
{
    HPA_EACH (column, *shown)
        if (hpa_cell_at(table, row, *column)->text)
            return false;
    return true;
}

static void put_table(const writer *self, const hpa_table *table)
{
    hpa_output *output = self->output;
    hpa_ids shown = {0};
    for (uint32_t column = 0; column < table->columns.count; column++)
        if (hpa_column_is_shown(table, column))
            HPA_PUSH(output->pool, shown, column);
    HPA_EACH (column, shown) {
        hpa_put(output, "| ");
        put_escaped(self, table->has_no_header ? "" : table->columns.items[*column].title);
        hpa_put(output, " ");
    }
    hpa_put(output, "|\n");
    HPA_EACH (column, shown)
        hpa_put(output, table->columns.items[*column].flags & HPA_RIGHT ? "|--:" : "|:--");
    hpa_put(output, "|\n");
    for (size_t row = 0; row < HPA_MIN(table->row_count, self->most_rows); row++) {
        if (is_blank_row(table, &shown, row))
            continue;
        HPA_EACH (column, shown) {
            hpa_put(output, "| ");
            put_cell(self, &table->columns.items[*column], hpa_cell_at(table, row, *column));
            hpa_put(output, " ");
        }
        hpa_put(output, "|\n");
    }
    if (table->row_count > self->most_rows)
        hpa_print(output, "\n%s left out to fit.\n",
                  hpa_counted(output->pool, table->row_count - self->most_rows, "more row"));
}

static void put_drawing(const writer *self, const hpa_block *block)
{
    hpa_terminal terminal = {.output = hpa_output_to_memory(self->output->pool),
                             .columns = HPA_USUAL_COLUMNS - 10};
    if (block->table)
        hpa_render_text_table(&terminal, block->table);
    else
        hpa_render_text_chart(&terminal, &block->chart);
    hpa_text drawing = hpa_buffer_text(&terminal.output->pending);
    size_t ticks = HPA_MAX(longest_backtick_run(drawing) + 1, 3);
    hpa_put_repeated(self->output, "`", ticks);
    hpa_put(self->output, "text\n");
    hpa_write(self->output, drawing);
    hpa_put_repeated(self->output, "`", ticks);
    hpa_put(self->output, "\n");
}

static void put_block(const writer *self, const hpa_block *block)
{
    static const char *const OPENINGS[] = {[HPA_BLOCK_TITLE] = "## ",
                                           [HPA_BLOCK_HEADING] = "### ",
                                           [HPA_BLOCK_PARAGRAPH] = "",
                                           [HPA_BLOCK_FINDING] = "- "};
    if (block->kind == HPA_BLOCK_CHART || block->kind == HPA_BLOCK_TABLE) {
        if (block->table && !block->table->is_drawing)
            put_table(self, block->table);
        else
            put_drawing(self, block);
        return;
    }
    const char *emphasis = block->tone == HPA_STRONG || block->tone == HPA_BAD ? "**" : "";
    hpa_print(self->output, "%s%s", OPENINGS[block->kind], emphasis);
    put_escaped(self, block->text);
    hpa_put(self->output, emphasis);
    if (block->detail) {
        hpa_put(self->output, block->kind == HPA_BLOCK_TITLE ? "\n\n" : " ");
        if (block->kind == HPA_BLOCK_TITLE)
            put_escaped(self, block->detail);
        else
            put_code(self, block->detail, false);
    }
    hpa_put(self->output, "\n");
}

static void put_document(const writer *self, const hpa_document *document, size_t most_blocks)
{
    for (size_t i = 0; i < HPA_MIN(document->blocks.count, most_blocks); i++) {
        const hpa_block *block = &document->blocks.items[i];
        bool continues_list =
            i && block[-1].kind == HPA_BLOCK_FINDING && block->kind == HPA_BLOCK_FINDING;
        hpa_put(self->output, i && !continues_list ? "\n" : "");
        put_block(self, block);
    }
    if (document->blocks.count > most_blocks)
        hpa_print(
            self->output, "\n%s left out to fit.\n",
            hpa_counted(self->output->pool, document->blocks.count - most_blocks, "more part"));
}

void hpa_render_markdown(hpa_output *output, const hpa_document *document, size_t most_bytes)
{
    enum { FEWEST_ROWS = 5 };
    writer self = {.output = output,
                   .most_rows = most_bytes ? most_bytes / 8 : SIZE_MAX,
                   .is_limited = most_bytes > 0};
    size_t most_blocks = document->blocks.count;
    for (bool fits = !most_bytes; !fits && most_blocks;) {
        hpa_pool *scratch = hpa_pool_new(output->pool);
        self.output = hpa_output_to_memory(scratch);
        put_document(&self, document, most_blocks);
        fits = self.output->pending.count < most_bytes;
        hpa_pool_free(scratch);
        if (!fits && self.most_rows > FEWEST_ROWS)
            self.most_rows = self.most_rows * 2 / 3;
        else if (!fits)
            most_blocks = most_blocks * 2 / 3;
    }
    self.output = output;
    put_document(&self, document, most_blocks);
}
