#include "record/destination.h"

#include "base/file_tree.h"
#include "base/output_file.h"
#include "readers/read.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

/* "app.hpz" and "2" give "app.2.hpz". */
static const char *with_infix(hpa_pool *pool, const char *path, const char *infix)
{
    const char *name = hpa_base_name(path), *dot = *name ? strrchr(name + 1, '.') : NULL;
    int stem = dot ? (int)(dot - path) : (int)strlen(path);
    return hpa_format(pool, "%.*s.%s%s", stem, path, infix, path + stem);
}

const char *repeat_path(hpa_pool *pool, const char *path, size_t number)
{
    return number == 1 ? path : with_infix(pool, path, hpa_format(pool, "%zu", number));
}

const char *process_path(hpa_pool *pool, const char *path, uint64_t process)
{
    const char *mark = strstr(path, "%p");
    return hpa_format(pool, "%.*s%" PRIu64 "%s", (int)(mark - path), path, process,
                      mark + strlen("%p"));
}

/* ---- The files that are there already ---- */

typedef struct {
    const char *path;
    uint64_t number;       /* in its name */
    hpa_coverage coverage; /* without its strings; zeroed if the file is no profile */
} old_file;
typedef HPA_VEC(old_file) old_files;

static void read_coverage(hpa_pool *pool, void *argument)
{
    old_file *file = argument;
    file->coverage = hpa_read(pool, file->path, &(hpa_read_options){.format = "hpz"})->coverage;
}

static old_file old_file_at(hpa_pool *pool, const char *path, uint64_t number)
{
    old_file file = {.path = path, .number = number};
    hpa_pool *scratch = hpa_pool_new(pool);
    (void)hpa_attempt(scratch, read_coverage, &file);
    hpa_pool_free(scratch);
    return file;
}

static void close_folder(void *folder)
{
    closedir(folder);
}

static int by_number(const void *left, const void *right)
{
    return HPA_ORDER(((const old_file *)left)->number, ((const old_file *)right)->number);
}

/* The files that `pattern` names. A "%p" in it stands for any number. */
static old_files files_named(hpa_pool *pool, const char *pattern)
{
    old_files files = {0};
    const char *name = hpa_base_name(pattern), *mark = strstr(name, "%p");
    if (!mark && hpa_is_regular_file(pattern))
        HPA_PUSH(pool, files, old_file_at(pool, pattern, 0));
    DIR *folder = mark ? opendir(hpa_format(pool, "%.*s.", (int)(name - pattern), pattern)) : NULL;
    if (!folder)
        return files;
    hpa_own(pool, folder, close_folder);
    const char *prefix = hpa_copy(pool, hpa_between(name, mark));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        hpa_text rest = hpa_text_of(entry->d_name);
        uint64_t number;
        if (!hpa_take(&rest, prefix) || hpa_starts(rest, "0") || !hpa_take_decimal(&rest, &number)
            || !hpa_equals(rest, mark + strlen("%p")))
            continue;
        const char *path = process_path(pool, pattern, number);
        HPA_PUSH(pool, files,
                 hpa_is_regular_file(path) ? old_file_at(pool, path, number)
                                           : (old_file){.path = path, .number = number});
    }
    HPA_SORT(files, by_number);
    return files;
}

/* ---- Planning ---- */

static void require_writable(const job *self, const char *path)
{
    protect_inputs(self, path);
    hpa_require_writable(self->pool, path);
}

static void plan_to_replace(const job *self, destination *place, const char *path)
{
    require_writable(self, path);
    HPA_PUSH(self->pool, place->replaced, path);
}

static noreturn void refuse_stranger(const job *self, const old_file *file, const char *danger,
                                     const char *path)
{
    hpa_fail(self->pool, HPA_UNSUPPORTED,
             "%s would %s, and is not known to be part of a recording that -o %s replaces; "
             "remove it, or choose another name",
             file->path, danger, path);
}

static void plan_repeats(const job *self, destination *place, size_t repeats)
{
    old_files first = files_named(self->pool, place->path),
              others = files_named(self->pool, with_infix(self->pool, place->path, "%p"));
    uint64_t old_id = first.count ? first.items->coverage.recording : 0;
    HPA_EACH (file, others) {
        const hpa_coverage *old = &file->coverage;
        if (file->number == 1)
            continue;
        if (old_id && old->recording == old_id && old->repeat != first.items->coverage.repeat)
            plan_to_replace(self, place, file->path);
        else if (file->number <= repeats)
            refuse_stranger(self, file, "be overwritten by a repeat", place->path);
        /* Only hpz files tell their recording, so two files that do not may be of the same one. */
        else if (old->repeats > 1 ? file->number <= old->repeats
                                  : file->number == 2 && first.count && !old_id && !old->recording)
            refuse_stranger(self, file, "pass for a repeat of the new recording", place->path);
    }
}

static void plan_processes(const job *self, destination *place)
{
    if (!is_by_process(hpa_base_name(place->path)))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "%s: %%p must be in the file's name, not its folder's", place->path);
    hpa_require_writable(self->pool, place->path);
    old_files files = files_named(self->pool, place->path);
    HPA_EACH (file, files) {
        if (!file->coverage.run_processes)
            refuse_stranger(self, file, "pass for a process of the new recording", place->path);
        plan_to_replace(self, place, file->path);
    }
}

destination plan_file(const job *self, const char *path)
{
    destination place = {.path = path};
    require_writable(self, path);
    if (hpa_is_regular_file(path) && !hpa_starts(hpa_text_of(path), "/dev/"))
        HPA_PUSH(self->pool, place.replaced, path);
    return place;
}

destination plan_profiles(const job *self, const char *path, size_t repeats)
{
    destination place = is_by_process(path) ? (destination){.path = path} : plan_file(self, path);
    if (is_by_process(path))
        plan_processes(self, &place);
    else
        plan_repeats(self, &place, repeats);
    if (repeats > 1)
        hpa_require_writable(self->pool, repeat_path(self->pool, path, repeats));
    old_files failed = files_named(self->pool, with_infix(self->pool, path, "failed"));
    HPA_EACH (file, failed)
        if (file->coverage.recording && hpa_omits(&file->coverage, HPA_CUT_OFF))
            HPA_PUSH(self->pool, place.failed, file->path);
    return place;
}

destination destination_after_failure(const job *self, const destination *planned)
{
    if (!planned->replaced.count)
        return *planned;
    destination place = {.path = with_infix(self->pool, planned->path, "failed"),
                         .failed = planned->failed};
    for (size_t number = 2; !place.failed.count && access(place.path, F_OK) == 0; number++)
        place.path =
            with_infix(self->pool, planned->path, hpa_format(self->pool, "failed-%zu", number));
    tell(&(console){0}, self->pool, "note",
         hpa_format(self->pool, "%s stays as it was; the run that failed goes to %s", planned->path,
                    place.path));
    return place;
}

static void remove_stale(hpa_pool *pool, const hpa_strings *old, const hpa_interner *fresh,
                         hpa_strings *removed)
{
    HPA_EACH (path, *old) {
        if (hpa_interner_find(fresh, (hpa_text){*path, strlen(*path)}) != HPA_NONE)
            continue;
        if (unlink(*path) != 0 && errno != ENOENT)
            hpa_fail(pool, HPA_BAD_OUTPUT,
                     "cannot remove %s, which is left from an earlier recording: %s", *path,
                     strerror(errno));
        HPA_PUSH(pool, *removed, *path);
    }
}

void remove_leftovers(const job *self, const destination *place, const hpa_strings *written)
{
    hpa_interner fresh = {0};
    HPA_EACH (path, *written)
        hpa_intern(self->pool, &fresh, hpa_text_of(*path));
    hpa_strings removed = {0};
    remove_stale(self->pool, &place->replaced, &fresh, &removed);
    remove_stale(self->pool, &place->failed, &fresh, &removed);
    if (removed.count)
        remark(self, hpa_format(self->pool, "removed %s%s, left from an earlier recording",
                                removed.items[0],
                                removed.count > 1
                                    ? hpa_format(self->pool, " and %zu more", removed.count - 1)
                                    : ""));
}
