#include "report/source.h"

#include "base/hash.h"
#include "base/option_name.h"
#include "base/stream.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 4, MOST_SEARCHED_ENTRIES = 200000, LONGEST_PATH = 1024, TAB_STOP = 4 };

struct hpa_sources {
    hpa_pool *pool;
    const char *url;
    const char *root; /* real, and ending in a slash */
    hpa_interner asked;
    hpa_strings answers; /* for each file asked for, its path below the root or NULL */
    bool has_searched;
    hpa_interner base_names;
    hpa_strings only_paths; /* for each base name; NULL if several files have it */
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

/* ---- Finding files ---- */

/* The real path decides, so neither ".." nor a symbolic link leads out of the root. */
static const char *below_root(const hpa_sources *self, const char *relative)
{
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(hpa_format(self->pool, "%s%s", self->root, relative), real)
        || !hpa_starts(hpa_text_of(real), self->root) || stat(real, &status) != 0
        || !S_ISREG(status.st_mode))
        return NULL;
    return hpa_copy(self->pool, hpa_text_of(real + strlen(self->root)));
}

static void close_directory(void *directory)
{
    closedir(directory);
}

static void note_file(hpa_sources *self, const char *path)
{
    uint32_t id = hpa_intern(self->pool, &self->base_names, hpa_text_of(hpa_base_name(path)));
    if (id == self->only_paths.count)
        HPA_PUSH(self->pool, self->only_paths, path);
    else
        self->only_paths.items[id] = NULL;
}

static size_t search_directory(hpa_sources *self, const char *prefix, hpa_strings *pending)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    DIR *directory = opendir(hpa_format(scratch, "%s%s", self->root, prefix));
    size_t count = 0;
    if (directory)
        hpa_own(scratch, directory, close_directory);
    for (const struct dirent *entry; directory && (entry = readdir(directory)); count++) {
        struct stat status;
        if (entry->d_name[0] == '.'
            || lstat(hpa_format(scratch, "%s%s%s", self->root, prefix, entry->d_name), &status)
                   != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            HPA_PUSH(self->pool, *pending, hpa_format(self->pool, "%s%s/", prefix, entry->d_name));
        else if (S_ISREG(status.st_mode))
            note_file(self, hpa_format(self->pool, "%s%s", prefix, entry->d_name));
    }
    hpa_pool_free(scratch);
    return count;
}

/* Valgrind mostly records no directory. A name that only one file has is still unambiguous. */
static const char *only_file_named(hpa_sources *self, const char *name)
{
    if (!self->has_searched) {
        hpa_strings pending = {0};
        HPA_PUSH(self->pool, pending, "");
        size_t entries = 0;
        for (size_t i = 0; i < pending.count && entries <= MOST_SEARCHED_ENTRIES; i++)
            entries += search_directory(self, pending.items[i], &pending);
        /* What half a search finds depends on the order of the directories. */
        if (entries > MOST_SEARCHED_ENTRIES)
            self->base_names = (hpa_interner){0};
        self->has_searched = true;
    }
    uint32_t id = hpa_interner_find(&self->base_names, hpa_text_of(name));
    return id == HPA_NONE ? NULL : self->only_paths.items[id];
}

/* The program may have been built elsewhere, so ever shorter ends of the path are tried. */
static const char *located(hpa_sources *self, const char *file)
{
    uint32_t id = hpa_intern(self->pool, &self->asked, hpa_text_of(file));
    if (id < self->answers.count)
        return self->answers.items[id];
    const char *found = NULL;
    for (const char *end = file; end && !found; end = strchr(end + 1, '/'))
        found = below_root(self, end);
    if (!found && !strchr(file, '/'))
        found = only_file_named(self, file);
    HPA_PUSH(self->pool, self->answers, found);
    return found;
}

static bool is_usable(const char *file, uint32_t line)
{
    return file && *file && line && strlen(file) <= LONGEST_PATH;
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
    if (!root)
        return self;
    char real[PATH_MAX];
    if (!realpath(hpa_format(pool, "%s/", root), real) || !*root)
        hpa_fail(pool, HPA_BAD_INPUT, "%s %s: %s", hpa_option_name(pool, "source-root"), root,
                 strerror(*root ? errno : ENOENT));
    self->root = hpa_format(pool, "%s%s", real, real[1] ? "/" : "");
    return self;
}

const char *hpa_source_url(hpa_sources *self, const char *file, uint32_t line)
{
    if (!self || !self->url || !is_usable(file, line))
        return NULL;
    const char *path = self->root ? located(self, file) : file;
    if (!path)
        return NULL;
    /* A profile must not steer the link to another host or another repository. */
    hpa_text rest = hpa_text_of(path);
    while (hpa_take(&rest, "/") || hpa_take(&rest, "./") || hpa_take(&rest, "../"))
        continue;
    return hpa_find(rest, "/../") ? NULL : filled_url(self->pool, self->url, rest.data, line);
}

const char *hpa_without_tabs(hpa_pool *pool, hpa_text line)
{
    hpa_buffer text = {0};
    for (const char *at = line.data; at < hpa_end(line); at++) {
        do
            HPA_PUSH(pool, text, *at == '\t' || !*at ? ' ' : *at);
        while (*at == '\t' && text.count % TAB_STOP);
    }
    return hpa_buffer_string(pool, &text);
}

typedef struct {
    const char *path;
    uint32_t line;
    hpa_excerpt excerpt;
} reading;

static void read_excerpt(hpa_pool *pool, void *argument)
{
    static const hpa_limits LIMITS = {0};
    reading *self = argument;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_stream *source = hpa_stream_open(scratch, &LIMITS, self->path, NULL);
    bool goes_on = true;
    for (uint64_t number = 1; goes_on && number <= (uint64_t)self->line + CONTEXT_LINES; number++) {
        hpa_text line;
        if (!(goes_on = hpa_stream_line(source, &line)))
            line = source->unread;
        if (number >= self->excerpt.first_line && (goes_on || line.length))
            HPA_PUSH(pool, self->excerpt.lines, hpa_without_tabs(pool, line));
    }
    hpa_pool_free(scratch);
}

hpa_excerpt hpa_source_excerpt(hpa_sources *self, const char *file, uint32_t line)
{
    const char *path = self && self->root && is_usable(file, line) ? located(self, file) : NULL;
    if (!path)
        return (hpa_excerpt){0};
    reading task = {hpa_format(self->pool, "%s%s", self->root, path),
                    line,
                    {.first_line = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1}};
    /* A file that cannot be read only costs the report its excerpt. */
    if (!hpa_attempt(self->pool, read_excerpt, &task)
        && hpa_failure(self->pool)->status == HPA_NO_MEMORY)
        hpa_fail_again(self->pool);
    return task.excerpt.lines.count > line - task.excerpt.first_line ? task.excerpt
                                                                     : (hpa_excerpt){0};
}
