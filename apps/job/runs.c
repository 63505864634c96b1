#include "job/runs.h"

#include "job/comparison.h"
#include "job/series.h"
#include "readers/heap_dump/dump_name.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void close_folder(void *folder)
{
    closedir(folder);
}

/* Its regular files that are not hidden. */
static hpa_strings files_in(hpa_pool *pool, const char *path, DIR *folder)
{
    hpa_strings files = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *file = hpa_format(pool, "%s%s%s", path,
                                      hpa_ends(hpa_text_of(path), "/") ? "" : "/", entry->d_name);
        struct stat status;
        if (entry->d_name[0] != '.' && stat(file, &status) == 0 && S_ISREG(status.st_mode))
            HPA_PUSH(pool, files, file);
    }
    if (!files.count)
        hpa_fail(pool, HPA_BAD_INPUT, "%s: the folder holds no baseline", path);
    HPA_SORT(files, by_name);
    return files;
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* In `--baseline old-*.hpz new.hpz`, all old runs but the first would be taken for new ones, and
 * would outvote it. */
static void refuse_stray_baselines(const job *self, const char *baseline)
{
    const char *stray = NULL;
    size_t alike = 0;
    HPA_EACH (input, self->inputs) {
        if (differ_only_in_digits(*input, baseline)) {
            stray = stray ? stray : *input;
            alike++;
        }
    }
    if (alike && alike < self->inputs.count)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "%s would count as a new run, but is named like the baseline %s; give --baseline "
                 "before each old run, or before a folder of them",
                 stray, baseline);
}

hpa_strings baseline_files(job *self, const hpa_strings *given)
{
    hpa_strings all = {0};
    HPA_EACH (path, *given) {
        DIR *folder = opendir(*path);
        if (!folder) {
            refuse_stray_baselines(self, *path);
            HPA_PUSH(self->pool, all, *path);
            continue;
        }
        hpa_strings files = files_in(self->pool, *path, hpa_own(self->pool, folder, close_folder));
        HPA_EACH (file, files) {
            HPA_PUSH(self->pool, all, *file);
            HPA_PUSH(self->pool, self->other_files, *file);
        }
    }
    return all;
}

static bool needs_timeline(const hpa_options *options)
{
    HPA_EACH (budget, options->budgets)
        if (hpa_budget_needs_timeline(budget))
            return true;
    return options->has_span;
}

/* Whether the files may be dumps of one process: their names say so, or nothing but a series could
 * answer. A pipe stays alone, since files that are no series are read again. */
static bool may_be_one_series(const job *self, const char *a, const char *b)
{
    hpa_text first = hpa_dump_process(a), second = hpa_dump_process(b);
    if (first.length || second.length)
        return first.length == second.length && memcmp(first.data, second.data, first.length) == 0;
    return needs_timeline(self->options) && !is_pipe(a) && !is_pipe(b);
}

typedef HPA_VEC(hpa_strings) path_groups;

static path_groups group_by_series(const job *self, const hpa_strings *paths)
{
    path_groups groups = {0};
    HPA_EACH (path, *paths) {
        size_t group = 0;
        while (group < groups.count && !may_be_one_series(self, *groups.items[group].items, *path))
            group++;
        if (group == groups.count)
            HPA_PUSH(self->pool, groups, (hpa_strings){0});
        HPA_PUSH(self->pool, groups.items[group], *path);
    }
    return groups;
}

/* Their median would hide a rise, if they were of one process after all. */
static void remark_on_repeated_dumps(const job *self, const hpa_runs *runs)
{
    size_t dumps = 0;
    HPA_EACH (run, *runs)
        dumps += run->profile->coverage.is_dump && !run->profile->snapshots.count
                 && !hpa_dump_process(run->path).length;
    if (dumps > 1)
        remark(self, hpa_format(self->pool,
                                "%zu dumps count as so many runs, and their median is taken; if "
                                "they are of one process, give the last alone, or use `growth`",
                                dumps));
}

void read_runs(job *self, const hpa_strings *paths, hpa_runs *runs)
{
    path_groups groups = group_by_series(self, paths);
    HPA_EACH (group, groups) {
        hpa_input run = {.pool = self->pool};
        if (group->count > 1 && join_if_dumps(self, group, &run)) {
            remark(self, hpa_format(self->pool,
                                    "the %zu dumps %s count as one run, which ends with the last "
                                    "and has its peak at the largest",
                                    group->count, run.path));
            HPA_PUSH(self->pool, *runs, run);
            continue;
        }
        HPA_EACH (path, *group) {
            run.path = *path;
            run.profile = read_silently(self, self->pool, *path);
            HPA_PUSH(self->pool, *runs, run);
        }
    }
    remark_on_repeated_dumps(self, runs);
}

static void warn_of_mixed_commands(job *self, const hpa_runs *runs)
{
    HPA_EACH (run, *runs) {
        const char *first = runs->items->profile->properties[HPA_PROPERTY_COMMAND],
                   *own = run->profile->properties[HPA_PROPERTY_COMMAND];
        if (!first || !own || hpa_same(first, own))
            continue;
        warn(self, "mixed-runs",
             hpa_format(self->pool,
                        "%s and %s are taken as two runs of one program, but their commands "
                        "differ; if they are processes of one run, merge them",
                        hpa_input_name(runs->items->path), hpa_input_name(run->path)));
        return;
    }
}

void select_runs(job *self, hpa_runs runs[HPA_SIDES],
                 void (*vet)(hpa_pool *pool, const hpa_selection *selection))
{
    comparison *all = start_comparison(self);
    for (int side = 0; side < HPA_SIDES; side++)
        HPA_EACH (run, runs[side])
            include_profile(all, run->profile);
    for (int side = 0; side < HPA_SIDES; side++) {
        warn_of_mixed_commands(self, &runs[side]);
        HPA_EACH (run, runs[side]) {
            const char *operands = run->operands;
            *run = select_included(all, self->pool, run->path, run->profile);
            run->operands = operands;
            if (vet && side == HPA_NEWER)
                vet(self->pool, run->selection);
        }
    }
    finish_comparison(all);
}
