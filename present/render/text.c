#include "render/text.h"

#include "base/shell.h"
#include "base/unicode.h"
#include "render/text_chart.h"
#include "render/text_table.h"

static void put_title(const hpa_terminal *terminal, const char *title, const char *detail)
{
    enum { GAP = 3 };
    hpa_output *output = terminal->output;
    if (terminal->clips)
        title = hpa_clip(output->pool, title, terminal->columns, false);
    hpa_put_toned(terminal, HPA_STRONG, hpa_text_of(title));
    if (!*detail) {
        hpa_put(output, "\n");
        return;
    }
    bool fits = hpa_columns(hpa_text_of(title)) + GAP + hpa_columns(hpa_text_of(detail))
                <= terminal->columns;
    hpa_put_repeated(output, fits ? " " : "\n", fits ? GAP : 1);
    hpa_put_wrapped(terminal, HPA_PLAIN, detail, 0);
}

/* The words of a command up to its next option. */
static hpa_text take_option(hpa_text *command)
{
    const char *start = command->data;
    hpa_text word;
    do
        word = hpa_take_shell_word(command);
    while (command->length && !hpa_starts(*command, "--"));
    return hpa_between(start, hpa_end(word));
}

static void put_finding(const hpa_terminal *terminal, hpa_tone tone, const char *text,
                        const char *command)
{
    hpa_put_toned(terminal, tone, hpa_text_of(tone == HPA_BAD ? "! " : "• "));
    hpa_put_wrapped(terminal, HPA_PLAIN, text, 2);
    if (!*command)
        return;
    /* A command that is too long continues with a backslash, so that it can still be pasted. */
    size_t used = 0;
    for (hpa_text rest = hpa_text_of(command); rest.length;) {
        hpa_text part = take_option(&rest);
        bool breaks = used && used + 1 + hpa_columns(part) + 2 > terminal->columns;
        const char *lead = breaks ? "      " : used ? " " : "    ";
        hpa_put(terminal->output, breaks ? " \\\n" : "");
        hpa_put(terminal->output, lead);
        hpa_put_toned(terminal, HPA_FAINT, part);
        used = (breaks ? 0 : used) + strlen(lead) + hpa_columns(part);
    }
    hpa_put(terminal->output, "\n");
}

bool hpa_needs_blank_line(const hpa_block *previous, const hpa_block *block)
{
    return previous->kind != HPA_BLOCK_HEADING
           && (previous->kind != block->kind || block->kind == HPA_BLOCK_TABLE)
           && (previous->kind != HPA_BLOCK_TITLE || block->kind != HPA_BLOCK_PARAGRAPH);
}

void hpa_render_text(const hpa_terminal *terminal, const hpa_document *document)
{
    hpa_pool *pool = terminal->output->pool;
    HPA_EACH (block, document->blocks) {
        if (block > document->blocks.items && hpa_needs_blank_line(block - 1, block))
            hpa_put(terminal->output, "\n");
        const char *text = hpa_printable(pool, block->text ? block->text : ""),
                   *detail = hpa_printable(pool, block->detail ? block->detail : "");
        switch (block->kind) {
        case HPA_BLOCK_TITLE:
            put_title(terminal, text, detail);
            break;
        case HPA_BLOCK_HEADING:
            hpa_put_wrapped(terminal, HPA_STRONG, text, 0);
            break;
        case HPA_BLOCK_PARAGRAPH:
            hpa_put_wrapped(terminal, block->tone, text, 0);
            break;
        case HPA_BLOCK_FINDING:
            put_finding(terminal, block->tone, text, detail);
            break;
        case HPA_BLOCK_TABLE:
            hpa_render_text_table(terminal, block->table);
            break;
        case HPA_BLOCK_CHART:
            hpa_render_text_chart(terminal, &block->chart);
            break;
        }
    }
}

void hpa_render_screen(const hpa_terminal *terminal, const hpa_document *document)
{
    enum { SCREEN_LINES = 45, TIGHTEST = 2 };
    for (hpa_terminal trial = *terminal; trial.squeeze <= TIGHTEST; trial.squeeze++) {
        trial.output = hpa_output_to_memory(terminal->output->pool);
        hpa_render_text(&trial, document);
        hpa_text screen = hpa_buffer_text(&trial.output->pending);
        if (hpa_count_lines(screen) <= SCREEN_LINES || trial.squeeze == TIGHTEST) {
            hpa_write(terminal->output, screen);
            return;
        }
    }
}
