#include "report/source.h"

#include "base/hash.h"
#include "base/option_name.h"

enum { CONTEXT_LINES = 4, LONGEST_PATH = 1024 };

struct hpa_sources {
    hpa_pool *pool;
    const char *url;
    hpa_source_root *root;
};

/* ---- Links ---- */

static void append_encoded(hpa_pool *pool, hpa_buffer *url, hpa_text text, const char *kept)
{
    for (const char *at = text.data; at < hpa_end(text); at++) {
        if (hpa_is_word(*at) || strchr(kept, *at))
            HPA_PUSH(pool, *url, *at);
        else
            hpa_append_format(pool, url, "%%%02X", (uint8_t)*at);
    }
}

const char *hpa_url_path(hpa_pool *pool, const char *path)
{
    hpa_buffer url = {0};
    append_encoded(pool, &url, hpa_text_of(path), "-.~/");
    return hpa_buffer_string(pool, &url);
}

static const char *filled_url(hpa_pool *pool, const char *template, const char *path, uint32_t line)
{
    hpa_buffer url = {0};
    for (hpa_text rest = hpa_text_of(template); rest.length;) {
        if (hpa_take(&rest, "{file}") || hpa_take(&rest, "{path}")) {
            hpa_append_string(pool, &url, hpa_url_path(pool, path));
        } else if (hpa_take(&rest, "{line}")) {
            hpa_append_format(pool, &url, "%" PRIu32, line);
        } else if (hpa_starts(rest, "{")) {
            hpa_fail(pool, HPA_UNSUPPORTED, "%s has '%.*s'; its placeholders are {file} and {line}",
                     hpa_option_name(pool, "source-url"), HPA_QUOTE(rest));
        } else {
            append_encoded(pool, &url, (hpa_text){rest.data, 1}, "-.~/:?#[]@!$&'()*+,;=%");
            rest = hpa_after(rest, 1);
        }
    }
    return hpa_buffer_string(pool, &url);
}

static void check_template(hpa_pool *pool, const char *template)
{
    hpa_text rest = hpa_text_of(filled_url(pool, template, "file", 1));
    if (!hpa_take_any_case(&rest, "http://") && !hpa_take_any_case(&rest, "https://")
        && rest.data[strcspn(rest.data, ":/?#")] == ':')
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s must start with http:// or https://, or be a relative link",
                 hpa_option_name(pool, "source-url"));
    if (!strstr(template, "{file}") && !strstr(template, "{path}"))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s needs {file}, as in https://example.org/blob/main/{file}#L{line}",
                 hpa_option_name(pool, "source-url"));
}

/* ---- The interface ---- */

hpa_sources *hpa_sources_new(hpa_pool *pool, const char *root, const char *url)
{
    if (!root && !url)
        return NULL;
    hpa_sources *self = HPA_NEW(pool, hpa_sources, 1);
    *self = (hpa_sources){.pool = pool, .url = url};
    if (self->url)
        check_template(pool, self->url);
    if (root)
        self->root = hpa_source_root_new(pool, root);
    return self;
}

const char *hpa_source_url(hpa_sources *self, const char *file, uint32_t line)
{
    if (!self || !self->url || !file || !*file || !line || strlen(file) > LONGEST_PATH)
        return NULL;
    const char *path = self->root ? hpa_source_path(self->root, file) : file;
    if (!path)
        return NULL;
    /* A profile must not steer the link to another host or another repository. */
    hpa_text rest = hpa_text_of(path);
    while (hpa_take(&rest, "/") || hpa_take(&rest, "./") || hpa_take(&rest, "../"))
        continue;
    return hpa_find(rest, "/../") ? NULL : filled_url(self->pool, self->url, rest.data, line);
}

hpa_excerpt hpa_source_excerpt(hpa_sources *self, const char *file, uint32_t line)
{
    const hpa_source_file *source = self ? hpa_source_file_of(self->root, file) : NULL;
    hpa_excerpt excerpt = {.first_line = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1};
    for (uint32_t at = excerpt.first_line;
         source && line && line <= source->lines.count
         && at <= HPA_MIN(line + CONTEXT_LINES, source->lines.count);
         at++)
        HPA_PUSH(self->pool, excerpt.lines, source->lines.items[at - 1]);
    return excerpt;
}
