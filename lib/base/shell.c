#include "base/shell.h"

#include "base/unicode.h"

static void append_quoted(hpa_pool *pool, hpa_buffer *quoted, const char *word)
{
    hpa_append_string(pool, quoted, "'");
    for (const char *at = word; *at; at++) {
        /* Quotes also part "##[" and "::", which a CI host would take for a command to itself. */
        bool parts = (at[0] == '#' && at[1] == '#')
                     || (at[0] == ':' && at[1] == ':' && at > word && at[-1] == ' ');
        hpa_append(pool, quoted, *at == '\'' ? hpa_text_of("'\\''") : (hpa_text){at, 1});
        hpa_append_string(pool, quoted, parts ? "''" : "");
    }
    hpa_append_string(pool, quoted, "'");
}

/* A substitution drops the newlines at its end, so a word that ends in one cannot be spelt so. */
static void append_printed(hpa_pool *pool, hpa_buffer *quoted, const char *word)
{
    hpa_append_string(pool, quoted, "\"$(printf '");
    for (const char *at = word; *at; at++) {
        if (hpa_is_word(*at) || strchr("./", *at))
            HPA_PUSH(pool, *quoted, *at);
        else
            hpa_append_format(pool, quoted, "\\%03o", (uint8_t)*at);
    }
    hpa_append_string(pool, quoted, "')\"");
}

const char *hpa_shell_word(hpa_pool *pool, const char *word)
{
    const char *plain = word;
    while (*plain && (hpa_is_word(*plain) || strchr("./:,+@%=-", *plain)))
        plain++;
    if (*word && !*plain)
        return word;
    hpa_buffer quoted = {0};
    (hpa_printable(pool, word) == word ? append_quoted : append_printed)(pool, &quoted, word);
    return hpa_buffer_string(pool, &quoted);
}

const char *hpa_shell_path(hpa_pool *pool, const char *path)
{
    return hpa_shell_word(pool, path[0] == '-' && path[1] ? hpa_format(pool, "./%s", path) : path);
}

hpa_text hpa_take_shell_word(hpa_text *line)
{
    size_t length = 0;
    for (char quote = 0; length < line->length && (quote || line->data[length] != ' '); length++) {
        char at = line->data[length];
        if (quote)
            quote = (char)(at == quote ? 0 : quote);
        else if (at == '\'' || at == '"')
            quote = at;
        else if (at == '\\' && length + 1 < line->length)
            length++;
    }
    hpa_text word = {line->data, length};
    *line = hpa_after(*line, length);
    hpa_take(line, " ");
    return word;
}
