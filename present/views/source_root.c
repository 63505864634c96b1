#include "views/source_root.h"

#include "base/file_tree.h"
#include "base/option_name.h"
#include "base/platform.h"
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
    "py pyx pxd rb php pl lua js mjs cjs jsx ts mts tsx java kt scala groovy cs jl";

typedef struct {
    hpa_source_file file; /* its path is NULL if there is none */
    bool was_read;
    const char *recorded;
    size_t prefix;     /* the length of the start of `recorded` that the root stands for */
    bool is_outranked; /* the file is more likely that of another recorded path */
} answer;

struct hpa_source_root {
    hpa_pool *pool;
    const char *root; /* real, and ending in a slash */
    hpa_interner asked;
    HPA_VEC(answer *) answers;
    hpa_file_tree *tree;   /* once it has been searched */
    hpa_interner prefixes; /* of the answers, and how many have each */
    hpa_ids prefix_uses;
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

/* The shortest end of a path that still says whose file it is. An installed package's "views.py"
 * is not the project's, so that end starts with the package's folder. NULL for other paths. */
static const char *within_package(const char *recorded)
{
    static const char *const FOLDERS[] = {"/site-packages/", "/dist-packages/", "/node_modules/",
                                          "/lib/python3"};
    const char *start = NULL;
    for (size_t i = 0; i < HPA_COUNT(FOLDERS); i++)
        for (const char *at = recorded; (at = strstr(at, FOLDERS[i])); at++) {
            const char *end = strchr(at + 1, '/');
            /* A module of the standard library may have no folder but the library's own. */
            end = end && !strchr(end + 1, '/') ? at : end;
            start = end && (!start || end > start) ? end : start;
        }
    return start;
}

/* The one file at any depth whose path ends in `end`, or NULL. */
static const char *searched(hpa_source_root *self, const char *end)
{
    if (!may_be_shown(end))
        return NULL;
    if (!self->tree)
        self->tree = hpa_file_tree_of(self->pool, self->root);
    hpa_strings paths = hpa_files_named(self->tree, hpa_base_name(end));
    const char *found = NULL, *suffix = hpa_format(self->pool, "/%s", end);
    size_t matches = 0;
    HPA_EACH (path, paths)
        if (hpa_ends(hpa_text_of(*path), suffix)) {
            found = *path;
            matches++;
        }
    return matches == 1 ? found : NULL;
}

/* The program may have been built elsewhere, so ever shorter ends of the path are tried. */
static void locate(hpa_source_root *self, answer *result)
{
    const char *recorded = result->recorded, *package = within_package(recorded);
    for (const char *end = recorded; end && !result->file.path && (!package || end <= package);
         end = strchr(end + 1, '/')) {
        result->file.path = below_root(self, end);
        result->prefix = (size_t)(end - recorded);
    }
    /* Valgrind mostly records no directory, and Java and py-spy start at the package. */
    if (!result->file.path && (package || !hpa_matches_any("/*", recorded)))
        result->file.path = searched(self, package ? package + 1 : recorded);
}

static uint32_t *uses_of_prefix(hpa_source_root *self, const answer *found)
{
    uint32_t id =
        hpa_intern(self->pool, &self->prefixes, (hpa_text){found->recorded, found->prefix});
    if (id == self->prefix_uses.count)
        HPA_PUSH(self->pool, self->prefix_uses, 0);
    return &self->prefix_uses.items[id];
}

static answer *located(hpa_source_root *self, const char *recorded)
{
    if (!self || !recorded || !*recorded || strlen(recorded) > LONGEST_PATH)
        return NULL;
    uint32_t id = hpa_intern(self->pool, &self->asked, hpa_text_of(recorded));
    if (id == self->answers.count) {
        answer *fresh = HPA_NEW(self->pool, answer, 1);
        fresh->recorded = self->asked.keys.items[id].data;
        locate(self, fresh);
        HPA_PUSH(self->pool, self->answers, fresh);
        if (fresh->file.path)
            ++*uses_of_prefix(self, fresh);
    }
    return self->answers.items[id]->file.path ? self->answers.items[id] : NULL;
}

static answer *answer_for(hpa_source_root *self, const char *recorded)
{
    answer *found = located(self, recorded);
    return found && !found->is_outranked ? found : NULL;
}

/* ---- Two recorded paths that lead to one file ---- */

/* Consumes the last component of a path. It is empty if the path says no more, as at "..". */
static hpa_text take_last_component(hpa_text *path)
{
    const char *slash = hpa_find_last(*path, '/');
    hpa_text last = hpa_between(slash ? slash + 1 : path->data, hpa_end(*path));
    path->length = slash ? (size_t)(slash - path->data) : 0;
    return hpa_equals(last, ".") || hpa_equals(last, "..") ? hpa_text_of(NULL) : last;
}

/* How many components two paths share at their ends. Sets whether they then name different ones. */
static size_t shared_components(const char *a, const char *b, bool *differ)
{
    hpa_text paths[] = {hpa_text_of(a), hpa_text_of(b)};
    for (size_t count = 0;; count++) {
        hpa_text one = take_last_component(&paths[0]), other = take_last_component(&paths[1]);
        *differ = one.length && other.length;
        if (!*differ || one.length != other.length || memcmp(one.data, other.data, one.length) != 0)
            return count;
    }
}

/* A path fits better if it has more of the file's real path, or else if more files were found in
 * the same place. */
static uint64_t fit_of(hpa_source_root *self, const answer *found)
{
    bool differ;
    size_t shared = shared_components(
        found->recorded, hpa_format(self->pool, "%s%s", self->root, found->file.path), &differ);
    return hpa_pair((uint32_t)shared, *uses_of_prefix(self, found));
}

static void settle_rivals(hpa_source_root *self, const hpa_ids *rivals)
{
    answer *best = self->answers.items[rivals->items[0]];
    uint64_t best_fit = 0;
    bool is_tied = false;
    HPA_EACH (id, *rivals) {
        uint64_t fit = fit_of(self, self->answers.items[*id]);
        best = fit > best_fit ? self->answers.items[*id] : best;
        best_fit = HPA_MAX(fit, best_fit);
    }
    HPA_EACH (id, *rivals) {
        answer *rival = self->answers.items[*id];
        shared_components(rival->recorded, best->recorded, &rival->is_outranked);
        is_tied = is_tied || (rival->is_outranked && fit_of(self, rival) == best_fit);
    }
    best->is_outranked = is_tied;
}

void hpa_tell_files_apart(hpa_source_root *self, const hpa_strings *recorded)
{
    if (!self)
        return;
    hpa_interner paths = {0};
    hpa_id_lists claims = {0}; /* by path below the root */
    HPA_EACH (file, *recorded) {
        const answer *found = located(self, *file);
        if (!found)
            continue;
        uint32_t id = hpa_intern(self->pool, &paths, hpa_text_of(found->file.path));
        if (id == claims.count)
            HPA_PUSH(self->pool, claims, (hpa_ids){0});
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each id has its list. */
        HPA_PUSH(self->pool, claims.items[id], hpa_interner_find(&self->asked, hpa_text_of(*file)));
    }
    HPA_EACH (rivals, claims)
        if (rivals->count > 1)
            settle_rivals(self, rivals);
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
