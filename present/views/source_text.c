#include "views/source_text.h"

enum { CONTEXT_LINES = 4, MOST_OPENING_LINES = 3 };

static const char *line_at(const hpa_source_file *file, uint32_t number)
{
    return file->lines.items[number - 1];
}

static size_t indent_of(const char *line)
{
    return strspn(line, " ");
}

/* "*p = f();" is code, and "* text" the middle of a comment. */
static bool is_comment(const char *code)
{
    return hpa_matches_any("//*", code)
           || (*code == '*' && strchr(" /", code[1]) && !strchr(code, ';'))
           || (hpa_starts(hpa_text_of(code), "/*")
               && (!strstr(code, "*/") || !strstr(code, "*/")[2]));
}

static bool is_python(const char *path)
{
    return hpa_ends(hpa_text_of(path), ".py");
}

static bool is_javascript(const char *path)
{
    return hpa_matches_any("*.js|*.mjs|*.cjs|*.jsx|*.ts|*.mts|*.tsx", path);
}

const char *hpa_why_no_call(const hpa_source_file *file, uint32_t line)
{
    if (line > file->lines.count)
        return "is past its end";
    const char *code = line_at(file, line) + indent_of(line_at(file, line));
    /* In Python, "//" divides and "*" unpacks. Code outside any function begins at line 1. */
    if (is_python(file->path))
        return line == 1 || (*code && *code != '#') ? NULL : *code ? "is a comment" : "is blank";
    /* A continued product looks like the middle of a comment, but for its call. */
    if (is_comment(code) && !(*code == '*' && strchr(code, '(')))
        return "is a comment";
    /* Rust's attributes generate code, and JavaScript's private methods start so. */
    if (*code == '#' && code[1] != '[' && !is_javascript(file->path))
        return "starts with #";
    return *code ? NULL : "is blank";
}

/* Directives, labels and comments are not indented as the code around them is. */
static bool shows_nesting(const char *line)
{
    const char *code = line + indent_of(line), *after_word = code;
    while (hpa_is_word(*after_word))
        after_word++;
    bool is_label = after_word > code && after_word[0] == ':' && after_word[1] != ':';
    return *code && *code != '#' && !is_label && !is_comment(code);
}

/* Where `name` stands in the line as a whole word, at or after `from`. */
static const char *find_word(const char *line, const char *from, hpa_text name)
{
    for (const char *at = from; (at = memmem(at, strlen(at), name.data, name.length)); at++)
        if ((at == line || !hpa_is_word(at[-1])) && !hpa_is_word(at[name.length]))
            return at;
    return NULL;
}

bool hpa_mentions(const hpa_source_file *file, uint32_t first, uint32_t last, hpa_text name)
{
    for (uint32_t number = first; number <= last; number++)
        if (find_word(line_at(file, number), line_at(file, number), name))
            return true;
    return false;
}

static bool may_define(const char *line, hpa_text name)
{
    for (const char *at = line; name.length && (at = find_word(line, at, name)); at++) {
        const char *next = at + name.length + indent_of(at + name.length);
        if (*next && strchr("(<[", *next))
            return strchr(next, '(') != NULL;
    }
    return false;
}

hpa_text hpa_defined_name(const char *name, const char *file)
{
    /* These compilers make methods that the source does not spell, such as getters. */
    if (hpa_matches_any("*.kt|*.scala|*.groovy", file))
        return (hpa_text){0};
    /* Go numbers its closures: "main.serve.func1". */
    hpa_text word = hpa_text_of(name);
    uint64_t number;
    if (strstr(name, "operator") || hpa_take_last_number(&word, ".func", &number))
        return (hpa_text){0};
    const char *start = hpa_end(word);
    while (start > name && hpa_is_word(start[-1]))
        start--;
    /* The compiler's own functions start with an underscore, as does _GLOBAL__sub_I_main. */
    bool is_component = start == name || strchr(":.~", start[-1]);
    return is_component && !hpa_is_digit(*start)
                   && !(*start == '_' && start == name && !is_python(file) && !is_javascript(file))
                   && !strchr(name, ' ')
               ? hpa_between(start, hpa_end(word))
               : (hpa_text){0};
}

/* These continue the line above at its own indentation: a brace on its own line, the end of a list
 * of parameters, Rust's "where". */
static bool continues_header(const char *line)
{
    const char *code = line + indent_of(line);
    return strchr("{):", *code) || hpa_matches_any("where|where *|try|try *", code);
}

/* Of the lines that enclose `line`, the outermost that defines the name, or else the outermost with
 * a parenthesis, which namespaces and classes lack. 0 if there is none. */
static uint32_t header_of(const hpa_source_file *file, uint32_t line, hpa_text name)
{
    uint32_t named = 0, outermost = 0;
    size_t bound = SIZE_MAX; /* an enclosing line is indented less than this */
    for (uint32_t number = line; number && bound; number--) {
        const char *text = line_at(file, number);
        size_t indent = indent_of(text);
        if (!shows_nesting(text) || indent >= bound)
            continue;
        if (continues_header(text) || text[indent] == '}') {
            bound = indent + 1;
            continue;
        }
        bound = indent;
        named = may_define(text, name) ? number : named;
        /* In Python a class or a loop may have a parenthesis, but only "def" starts a function. */
        if (is_python(file->path) ? hpa_matches_any("def *|async def *", text + indent)
                                  : strchr(text, '(') != NULL)
            outermost = number;
    }
    return named ? named : outermost;
}

/* A return type, "template <...>" or a decorator on the lines above belongs to the function. */
static uint32_t first_line_of(const hpa_source_file *file, uint32_t header)
{
    uint32_t first = header;
    while (first > 1 && header - first < MOST_OPENING_LINES) {
        const char *above = line_at(file, first - 1);
        if (!shows_nesting(above) || indent_of(above) != indent_of(line_at(file, header))
            || strpbrk(above, ";{}")
            || ((is_python(file->path) || is_javascript(file->path))
                && above[indent_of(above)] != '@'))
            break;
        first--;
    }
    return first;
}

static uint32_t last_line_of(const hpa_source_file *file, uint32_t header)
{
    size_t indent = indent_of(line_at(file, header));
    uint32_t last = header;
    for (uint32_t number = header + 1; number <= file->lines.count; number++) {
        const char *text = line_at(file, number);
        if (!shows_nesting(text))
            continue;
        if (indent_of(text) <= indent && !continues_header(text))
            return indent_of(text) == indent && text[indent] == '}' ? number : last;
        last = number;
    }
    return last;
}

static bool starts_with_macro(const char *line)
{
    const char *code = line + indent_of(line);
    size_t length = strcspn(code, "( ");
    /* A function would have a type in front, but for a constructor, which has "::" in it. */
    return length && code[length] == '(' && !memchr(code, ':', length);
}

hpa_extent hpa_extent_around(const hpa_source_file *file, uint32_t line, hpa_text name)
{
    /* V8 gives the line at which a function begins, however deeply it is nested. */
    const char *text = line_at(file, line);
    bool is_header = is_javascript(file->path) && hpa_ends(hpa_text_of(text), "{")
                     && (strstr(text, "=>") || strstr(text, "function"));
    uint32_t header = is_header ? line : header_of(file, line, name);
    uint32_t last = header ? last_line_of(file, header) : 0;
    /* A lone line is a function only if it has a body. */
    if (last >= line && (last > header || strchr(line_at(file, header), '{')))
        return (hpa_extent){first_line_of(file, header), last, true,
                            starts_with_macro(line_at(file, header))};
    return (hpa_extent){.first = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1,
                        .last = (uint32_t)HPA_MIN((size_t)line + CONTEXT_LINES, file->lines.count),
                        .is_macro = starts_with_macro(line_at(file, line))};
}
