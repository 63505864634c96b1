#include "render/terminal.h"

#include "base/unicode.h"

#include <math.h>

static const char *const COLOURS[] = {[HPA_PLAIN] = "\033[0m",
                                      [HPA_STRONG] = "\033[1m",
                                      [HPA_FAINT] = "\033[2m",
                                      [HPA_BAD] = "\033[1;31m",
                                      [HPA_GOOD] = "\033[32m"};

void hpa_put_toned(const hpa_terminal *terminal, hpa_tone tone, hpa_text text)
{
    bool is_coloured = terminal->is_coloured && tone != HPA_PLAIN && text.length;
    if (is_coloured)
        hpa_put(terminal->output, COLOURS[tone]);
    hpa_write(terminal->output, text);
    if (is_coloured)
        hpa_put(terminal->output, COLOURS[HPA_PLAIN]);
}

hpa_text hpa_take_toned(hpa_text *line, hpa_tone *tone)
{
    for (size_t i = 0; i < HPA_COUNT(COLOURS); i++)
        if (hpa_take(line, COLOURS[i]))
            *tone = (hpa_tone)i;
    const char *next = hpa_find(*line, "\033");
    hpa_text piece = next ? hpa_between(line->data, next) : *line;
    *line = hpa_after(*line, piece.length);
    return piece;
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
