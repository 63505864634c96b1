#include "report/source.h"

#include "base/hash.h"
#include "base/option_name.h"

enum { LONGEST_PATH = 1024 };

struct hpa_sources {
    hpa_pool *pool;
    const char *url;
    hpa_source_root *root;
    hpa_interner embedded; /* the ids of the lines that the page shows */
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

hpa_source_root *hpa_root_of_sources(const hpa_sources *self)
{
    return self ? self->root : NULL;
}

/* It holds from one report of a program to the next, as long as the line stays. */
static const char *line_id(hpa_sources *self, const char *file, uint32_t line)
{
    const char *path = hpa_source_path(self->root, file);
    return path ? hpa_format(self->pool, "line-%08" PRIx32 "-%" PRIu32,
                             (uint32_t)hpa_hash(path, strlen(path)), line)
                : NULL;
}

const char *hpa_embed_line(hpa_sources *self, const char *file, uint32_t line)
{
    const char *id = line_id(self, file, line);
    size_t known = self->embedded.keys.count;
    return hpa_intern(self->pool, &self->embedded, hpa_text_of(id)) == known ? id : NULL;
}

void hpa_forget_embedded_lines(hpa_sources *self)
{
    self->embedded = (hpa_interner){0};
}

const char *hpa_place_link(hpa_sources *self, const char *file, uint32_t line)
{
    const char *id = self && self->embedded.keys.count ? line_id(self, file, line) : NULL;
    return id && hpa_interner_find(&self->embedded, hpa_text_of(id)) != HPA_NONE
               ? hpa_format(self->pool, "#%s", id)
               : hpa_source_url(self, file, line);
}
