/*
 * The places are tried in this order, and search.c takes the first file that matches.
 *
 *     1. A binary at its recorded path. A debug file as BINARY.debug; by the name in the
 *        debuglink, beside the binary, in .debug/ or below /usr/lib/debug; or as
 *        /usr/lib/debug/.build-id/ab/cdef.debug.
 *     2. Each file that --symbols names.
 *     3. In each directory that --symbols names: .build-id/ab/cdef, with .debug for a debug file,
 *        or a file of the right name at any depth. Hidden folders are not searched, and a
 *        directory with over 200,000 entries is searched only at its top.
 *     4. With --debuginfod, the servers, by build id.
 *
 * --sysroot stands for "/" in recorded paths, in /usr/lib/debug, and in symbolic links below it.
 * Only regular files are opened, and nothing is run.
 */
#include "debuginfo/places.h"

#include "base/file_tree.h"
#include "base/option_name.h"
#include "debuginfo/debuginfod.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"

typedef struct {
    const char *path;
    hpa_file_tree *tree; /* once it has been searched */
} directory;

struct hpa_places {
    hpa_pool *pool;
    const char *sysroot; /* a real path; NULL if there is none */
    hpa_strings files;
    HPA_VEC(directory) directories;
    hpa_debuginfod *debuginfod;

    hpa_interner opened_paths;
    HPA_VEC(hpa_elf_file *) opened;
};

static const char *real_path(hpa_pool *pool, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? hpa_copy(pool, hpa_text_of(real)) : NULL;
}

static noreturn void reject(hpa_pool *pool, const char *option, const char *path, const char *why)
{
    hpa_fail(pool, HPA_BAD_INPUT, "%s %s: %s", hpa_option_name(pool, option), path, why);
}

hpa_places *hpa_places_new(hpa_pool *pool, const hpa_debuginfo_options *options)
{
    hpa_places *self = HPA_NEW(pool, hpa_places, 1);
    self->pool = pool;
    if (options->sysroot) {
        if (!(self->sysroot = real_path(pool, options->sysroot)))
            reject(pool, "sysroot", options->sysroot, strerror(errno));
        if (!hpa_is_directory(self->sysroot))
            reject(pool, "sysroot", options->sysroot, strerror(ENOTDIR));
    }
    HPA_EACH (path, options->paths) {
        struct stat status;
        if (stat(*path, &status) != 0)
            reject(pool, "symbols", *path, strerror(errno));
        if (S_ISDIR(status.st_mode))
            HPA_PUSH(pool, self->directories, (directory){.path = *path});
        else if (S_ISREG(status.st_mode))
            HPA_PUSH(pool, self->files, *path);
        else
            reject(pool, "symbols", *path, "neither a regular file nor a directory");
    }
    if (options->uses_debuginfod)
        self->debuginfod = hpa_debuginfod_new(pool);
    return self;
}

/* ---- Paths ---- */

/* Follows symbolic links as a process would whose root this is. A container's libraries are often
 * links to absolute paths, which would otherwise lead to this machine's. NULL for a loop. */
static const char *below_sysroot(const hpa_places *self, const char *path)
{
    enum { MOST_LINKS = 40 };
    hpa_buffer done = {0};
    hpa_append_string(self->pool, &done, self->sysroot);
    size_t root = done.count, links = 0;
    hpa_text rest = hpa_text_of(path), part;
    while (done.count < PATH_MAX && hpa_take_field(&rest, "/", &part)) {
        size_t parent = done.count;
        if (hpa_equals(part, "..")) {
            while (done.count > root && done.items[--done.count] != '/')
                continue;
            continue;
        }
        if (!part.length || hpa_equals(part, "."))
            continue;
        hpa_append_string(self->pool, &done, "/");
        hpa_append(self->pool, &done, part);
        char target[PATH_MAX];
        ssize_t length = readlink(hpa_buffer_string(self->pool, &done), target, sizeof target);
        if (length <= 0)
            continue;
        if (++links > MOST_LINKS)
            return NULL;
        done.count = target[0] == '/' ? root : parent;
        rest = hpa_text_of(
            hpa_format(self->pool, "%.*s/%.*s", (int)length, target, (int)rest.length, rest.data));
    }
    return hpa_buffer_string(self->pool, &done);
}

static const char *recorded_path(const hpa_places *self, const char *path)
{
    return self->sysroot ? below_sysroot(self, path) : path;
}

/* ROOT/.build-id/ab/cdef.debug. NULL without a usable id. */
static const char *by_build_id(hpa_pool *pool, const char *root, const char *id, const char *suffix)
{
    if (!id || strlen(id) < 3 || id[strspn(id, "0123456789abcdef")])
        return NULL;
    return hpa_format(pool, "%s/.build-id/%.2s/%s%s", root, id, id + 2, suffix);
}

/* With its last slash; empty for a bare name. */
static const char *directory_of(hpa_pool *pool, const char *path)
{
    return hpa_copy(pool, hpa_between(path, hpa_base_name(path)));
}

/* ---- Files ---- */

static hpa_elf_file *opened(hpa_places *self, const char *path)
{
    if (!path || !hpa_is_regular_file(path))
        return NULL;
    uint32_t id = hpa_intern(self->pool, &self->opened_paths, hpa_text_of(path));
    if (id == self->opened.count)
        HPA_PUSH(self->pool, self->opened, hpa_open_elf(self->pool, path));
    return self->opened.items[id];
}

void hpa_close_files(hpa_places *self)
{
    HPA_EACH (file, self->opened)
        if (*file)
            hpa_pool_free((*file)->pool);
    self->opened.count = 0;
    self->opened_paths = (hpa_interner){0};
}

static void add(hpa_places *self, hpa_candidates *found, const char *path, bool is_offered)
{
    hpa_elf_file *file = opened(self, path);
    if (file)
        HPA_PUSH(self->pool, *found, (hpa_candidate){.file = file, .is_offered = is_offered});
}

/* The names that a module's binary and its debug file may have. */
static hpa_strings names_of(hpa_pool *pool, hpa_wanted_file wanted)
{
    const char *base = hpa_base_name(wanted.path);
    hpa_strings names = {0};
    HPA_PUSH(pool, names, base);
    HPA_PUSH(pool, names, hpa_format(pool, "%s.debug", base));
    if (wanted.binary && wanted.binary->debuglink)
        HPA_PUSH(pool, names, wanted.binary->debuglink);
    return names;
}

static void add_named_files(hpa_places *self, hpa_candidates *found, hpa_wanted_file wanted)
{
    hpa_strings names = names_of(self->pool, wanted);
    HPA_EACH (path, self->files) {
        hpa_candidate candidate = {opened(self, *path), .is_offered = true, .has_other_name = true};
        if (!candidate.file)
            reject(self->pool, "symbols", *path,
                   /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it was stat'ed. */
                   access(*path, R_OK) != 0
                       ? strerror(errno)
                       : "not a binary or debug file in ELF format; if it is packed, unpack it");
        HPA_EACH (name, names)
            if (hpa_same(*name, hpa_base_name(*path)))
                candidate.has_other_name = false;
        HPA_PUSH(self->pool, *found, candidate);
    }
}

static void add_from_directory(hpa_places *self, hpa_candidates *found, hpa_wanted_file wanted,
                               directory *in)
{
    hpa_pool *pool = self->pool;
    add(self, found, by_build_id(pool, in->path, wanted.build_id, ""), true);
    add(self, found, by_build_id(pool, in->path, wanted.build_id, ".debug"), true);
    if (!in->tree)
        in->tree = hpa_file_tree_of(pool, in->path);
    hpa_strings names = names_of(pool, wanted);
    HPA_EACH (name, names) {
        /* This one may be a symbolic link, or in a directory too large to search. */
        add(self, found, hpa_format(pool, "%s/%s", in->path, *name), true);
        hpa_strings paths = hpa_files_named(in->tree, *name);
        HPA_EACH (path, paths)
            add(self, found, hpa_format(pool, "%s/%s", in->path, *path), true);
    }
}

/* The places that binaries and debug files share. */
static hpa_candidates offered_candidates(hpa_places *self, hpa_wanted_file wanted,
                                         hpa_origin origin)
{
    hpa_candidates found = {0};
    if (origin == HPA_NAMED)
        add_named_files(self, &found, wanted);
    if (origin == HPA_SEARCHED)
        HPA_EACH (in, self->directories)
            add_from_directory(self, &found, wanted, in);
    return found;
}

static bool may_download(const hpa_places *self, hpa_wanted_file wanted, hpa_origin origin)
{
    return origin == HPA_DOWNLOADED && self->debuginfod
           && by_build_id(self->pool, "", wanted.build_id, "");
}

hpa_candidates hpa_binary_candidates(hpa_places *self, hpa_wanted_file wanted, hpa_origin origin)
{
    hpa_candidates found = offered_candidates(self, wanted, origin);
    if (origin == HPA_RECORDED)
        add(self, &found, recorded_path(self, wanted.path), self->sysroot != NULL);
    if (may_download(self, wanted, origin))
        add(self, &found, hpa_download_binary(self->debuginfod, wanted.build_id), true);
    return found;
}

/* GDB's rules for a debuglink, and the name that most builds give a debug file without one. */
static void add_beside_binary(hpa_places *self, hpa_candidates *found, hpa_wanted_file wanted)
{
    hpa_pool *pool = self->pool;
    const char *real = real_path(pool, wanted.binary->path);
    if (!real)
        return;
    add(self, found, hpa_format(pool, "%s.debug", real), false);
    const char *link = wanted.binary->debuglink, *beside = directory_of(pool, real);
    if (!link)
        return;
    add(self, found, hpa_format(pool, "%s%s", beside, link), false);
    add(self, found, hpa_format(pool, "%s.debug/%s", beside, link), false);
    const char *installed =
        hpa_format(pool, DEBUG_ROOT "/%s%s", directory_of(pool, wanted.path), link);
    add(self, found, recorded_path(self, installed), false);
}

hpa_candidates hpa_debug_candidates(hpa_places *self, hpa_wanted_file wanted, hpa_origin origin)
{
    hpa_candidates found = offered_candidates(self, wanted, origin);
    if (origin == HPA_RECORDED) {
        if (wanted.binary)
            add_beside_binary(self, &found, wanted);
        else /* a supplementary file is known by its own path */
            add(self, &found, recorded_path(self, wanted.path), false);
        const char *installed = by_build_id(self->pool, DEBUG_ROOT, wanted.build_id, ".debug");
        if (installed && self->sysroot)
            add(self, &found, below_sysroot(self, installed), false);
        add(self, &found, installed, false);
    }
    if (may_download(self, wanted, origin))
        add(self, &found, hpa_download_debug_file(self->debuginfod, wanted.build_id), true);
    return found;
}
