#include "views/source_root.h"

#include "base/file_tree.h"
#include "base/option_name.h"
#include "base/stream.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_PATH = 1024, LARGEST_FILE = 32 << 20 };

/* Code that mixes tabs and spaces, as GNU's does, only lines up at 8. */
enum { SOURCE_TAB_STOP = 8, PROSE_TAB_STOP = 4 };

static const char SOURCE_EXTENSIONS[] =
    "c h cc cp cpp cxx c++ cppm ixx hh hpp hxx h++ inl ipp tcc tpp txx cu cuh m mm s asm y yy l ll "
    "rs go zig d nim swift f for f77 f90 f95 f03 f08 adb ads pas ml hs vala cr "
    "py pyx pxd rb php pl lua js mjs ts java kt scala cs jl";

typedef struct {
    hpa_source_file file; /* its path is NULL if there is none */
    bool was_read;
} answer;

struct hpa_source_root {
    hpa_pool *pool;
    const char *root; /* real, and ending in a slash */
    hpa_interner asked;
    HPA_VEC(answer *) answers;
    hpa_file_tree *tree; /* once it has been searched */
};

hpa_source_root *hpa_source_root_new(hpa_pool *pool, const char *directory)
{
    char real[PATH_MAX];
    if (!realpath(hpa_format(pool, "%s/", directory), real) || !*directory)
        hpa_fail(pool, HPA_BAD_INPUT, "%s %s: %s", hpa_option_name(pool, "source-root"), directory,
                 strerror(*directory ? errno : ENOENT));
    hpa_source_root *self = HPA_NEW(pool, hpa_source_root, 1);
    *self =
        (hpa_source_root){.pool = pool, .root = hpa_format(pool, "%s%s", real, real[1] ? "/" : "")};
    return self;
}

/* ---- Finding ---- */

static bool may_be_shown(const char *relative)
{
    const char *dot = strrchr(hpa_base_name(relative), '.');
    if (!dot || *relative == '.' || strstr(relative, "/."))
        return false;
    hpa_text rest = hpa_text_of(SOURCE_EXTENSIONS), extension;
    while (hpa_take_field(&rest, " ", &extension))
        if (strlen(dot + 1) == extension.length
            && strncasecmp(dot + 1, extension.data, extension.length) == 0)
            return true;
    return false;
}

/* The real path decides, so neither ".." nor a symbolic link leads to what must not be shown. */
static const char *below_root(const hpa_source_root *self, const char *relative)
{
    char real[PATH_MAX];
    if (!realpath(hpa_format(self->pool, "%s%s", self->root, relative), real))
        return NULL;
    hpa_text rest = hpa_text_of(real);
    return hpa_take(&rest, self->root) && may_be_shown(rest.data) && hpa_is_regular_file(real)
               ? hpa_copy(self->pool, rest)
               : NULL;
}

/* The program may have been built elsewhere, so ever shorter ends of the path are tried. */
static const char *located(hpa_source_root *self, const char *recorded)
{
    const char *found = NULL;
    for (const char *end = recorded; end && !found; end = strchr(end + 1, '/'))
        found = below_root(self, end);
    if (found || strchr(recorded, '/') || !may_be_shown(recorded))
        return found;
    /* Valgrind mostly records no directory. A name that only one file has is still unambiguous. */
    if (!self->tree)
        self->tree = hpa_file_tree_of(self->pool, self->root);
    hpa_strings paths = hpa_files_named(self->tree, recorded);
    return paths.count == 1 ? paths.items[0] : NULL;
}

static answer *answer_for(hpa_source_root *self, const char *recorded)
{
    if (!self || !recorded || !*recorded || strlen(recorded) > LONGEST_PATH)
        return NULL;
    uint32_t id = hpa_intern(self->pool, &self->asked, hpa_text_of(recorded));
    if (id == self->answers.count) {
        answer *fresh = HPA_NEW(self->pool, answer, 1);
        fresh->file.path = located(self, recorded);
        HPA_PUSH(self->pool, self->answers, fresh);
    }
    return self->answers.items[id]->file.path ? self->answers.items[id] : NULL;
}

const char *hpa_source_path(hpa_source_root *self, const char *recorded)
{
    const answer *found = answer_for(self, recorded);
    return found ? found->file.path : NULL;
}

/* ---- Reading ---- */

static const char *expanded(hpa_pool *pool, hpa_text line, size_t tab_stop)
{
    hpa_buffer text = {0};
    for (const char *at = line.data; at < hpa_end(line); at++) {
        do
            HPA_PUSH(pool, text, *at == '\t' || !*at ? ' ' : *at);
        while (*at == '\t' && text.count % tab_stop);
    }
    const char *result = hpa_copy(pool, hpa_buffer_text(&text));
    hpa_release(text.items);
    return result;
}

const char *hpa_without_tabs(hpa_pool *pool, hpa_text line)
{
    return expanded(pool, line, PROSE_TAB_STOP);
}

typedef struct {
    const hpa_source_root *root;
    hpa_source_file *file;
} reading;

static void read_lines(hpa_pool *scratch, void *argument)
{
    static const hpa_limits LIMITS = {0};
    const reading *job = argument;
    hpa_pool *pool = job->root->pool;
    hpa_stream *stream = hpa_stream_open(
        scratch, &LIMITS, hpa_format(scratch, "%s%s", job->root->root, job->file->path), NULL);
    hpa_text rest = hpa_stream_peek(stream, LARGEST_FILE + 1), line;
    if (rest.length > LARGEST_FILE || memchr(rest.data, '\0', rest.length))
        return;
    hpa_take(&rest, "\xEF\xBB\xBF");
    while (rest.length && hpa_take_field(&rest, "\n", &line)) {
        while (line.length && hpa_is_blank(line.data[line.length - 1]))
            line.length--;
        HPA_PUSH(pool, job->file->lines, expanded(pool, line, SOURCE_TAB_STOP));
    }
}

const hpa_source_file *hpa_source_file_of(hpa_source_root *self, const char *recorded)
{
    answer *found = answer_for(self, recorded);
    if (found && !found->was_read) {
        found->was_read = true;
        hpa_pool *scratch = hpa_pool_new(self->pool);
        /* A file that cannot be read is as good as missing. */
        if (!hpa_attempt(scratch, read_lines, &(reading){self, &found->file})
            && hpa_failure(scratch)->status == HPA_NO_MEMORY)
            hpa_fail_again(scratch);
        hpa_pool_free(scratch);
    }
    return found && found->file.lines.count ? &found->file : NULL;
}
