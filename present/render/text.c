#include "render/text.h"

#include "base/unicode.h"

#include <math.h>

void hpa_put_toned(const hpa_terminal *terminal, hpa_tone tone, hpa_text text)
{
    static const char *const COLOURS[] = {[HPA_STRONG] = "\033[1m",
                                          [HPA_FAINT] = "\033[2m",
                                          [HPA_BAD] = "\033[1;31m",
                                          [HPA_GOOD] = "\033[32m"};
    bool is_coloured = terminal->is_coloured && tone != HPA_PLAIN && text.length;
    if (is_coloured)
        hpa_put(terminal->output, COLOURS[tone]);
    hpa_write(terminal->output, text);
    if (is_coloured)
        hpa_put(terminal->output, "\033[0m");
}

void hpa_put_wrapped(const hpa_terminal *terminal, hpa_tone tone, const char *text, size_t indent)
{
    enum { NARROWEST = 20 };
    hpa_output *output = terminal->output;
    size_t room = HPA_MAX(terminal->columns, indent + NARROWEST) - indent, used = 0;
    for (hpa_text rest = hpa_text_of(text), word; hpa_take_field(&rest, " ", &word);) {
        if (terminal->clips && word.length > room)
            word = hpa_text_of(hpa_clip(output->pool, hpa_copy(output->pool, word), room, true));
        size_t width = hpa_columns(word);
        if (used && used + 1 + width > room) {
            hpa_put(output, "\n");
            hpa_put_repeated(output, " ", indent);
            used = 0;
        }
        hpa_put(output, used ? " " : "");
        hpa_put_toned(terminal, tone, word);
        used += (used > 0) + width;
    }
    hpa_put(output, "\n");
}

const char *hpa_text_bar(hpa_pool *pool, double length)
{
    static const char *const EIGHTHS[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t eighths = (size_t)ceil(length * 8);
    hpa_buffer bar = {0};
    for (size_t i = 0; i < eighths / 8; i++)
        hpa_append_string(pool, &bar, "█");
    hpa_append_string(pool, &bar, EIGHTHS[eighths % 8]);
    return hpa_buffer_string(pool, &bar);
}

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
        const char *option = hpa_find(hpa_after(rest, 1), " --");
        hpa_text part = option ? hpa_between(rest.data, option) : rest;
        bool breaks = used && used + hpa_columns(part) + 2 > terminal->columns;
        hpa_put(terminal->output, breaks ? " \\\n     " : used ? "" : "    ");
        used = (breaks ? 5 : used ? used : 4) + hpa_columns(part);
        hpa_put_toned(terminal, HPA_FAINT, part);
        rest = hpa_after(rest, part.length);
    }
    hpa_put(terminal->output, "\n");
}

void hpa_render_text(const hpa_terminal *terminal, const hpa_document *document)
{
    hpa_pool *pool = terminal->output->pool;
    HPA_EACH (block, document->blocks) {
        bool continues =
            block == document->blocks.items || block[-1].kind == HPA_BLOCK_HEADING
            || (block[-1].kind == block->kind && block->kind != HPA_BLOCK_TABLE)
            || (block[-1].kind == HPA_BLOCK_TITLE && block->kind == HPA_BLOCK_PARAGRAPH);
        hpa_put(terminal->output, continues ? "" : "\n");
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
