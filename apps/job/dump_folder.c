#include "job/dump_folder.h"

#include "base/file_tree.h"
#include "job/comparison.h"
#include "job/series.h"
#include "transform/dump_series.h"
#include "transform/run_set.h"

/* The dumps of one subfolder whose names begin alike. They may still be of several processes. */
typedef struct {
    hpa_strings paths;
    hpa_profiles profiles;
} dump_group;
typedef HPA_VEC(dump_group) dump_groups;

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static hpa_strings files_below(job *self, const char *folder)
{
    const hpa_file_tree *tree = hpa_file_tree_of(self->pool, folder);
    if (tree->is_too_large)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s: the folder is past the limit of %d entries",
                 folder, HPA_MOST_SEARCHED_ENTRIES);
    hpa_strings files = {0};
    HPA_EACH (paths, tree->paths)
        HPA_EACH (path, *paths)
            HPA_PUSH(self->pool, files,
                     hpa_format(self->pool, "%s%s%s", folder,
                                hpa_ends(hpa_text_of(folder), "/") ? "" : "/", *path));
    HPA_SORT(files, by_name);
    HPA_EACH (file, files)
        HPA_PUSH(self->pool, self->other_files, *file);
    check_outputs(self);
    return files;
}

typedef struct {
    job job;
    const char *path;
    hpa_profile *dump;
} reading;

static void read_dump(hpa_pool *pool, void *argument)
{
    reading *task = argument;
    task->dump = read_silently(&task->job, pool, task->path);
    if (!hpa_is_one_instant(task->dump))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s: it is not the heap at one instant", task->path);
}

/* The path up to the first digit of the name of the file. */
static hpa_text group_key(const char *path)
{
    const char *name = hpa_base_name(path);
    return hpa_between(path, name + strcspn(name, "0123456789"));
}

static dump_groups read_groups(job *self, const char *folder)
{
    /* A span is of a series, not of each dump. */
    hpa_options whole = *self->options;
    whole.has_span = false;
    hpa_strings files = files_below(self, folder), reasons = {0};
    hpa_interner keys = {0};
    dump_groups groups = {0};
    HPA_EACH (path, files) {
        hpa_pool *pool = hpa_pool_new(self->pool);
        reading task = {.job = *self, .path = *path};
        task.job.options = &whole;
        if (!hpa_attempt(pool, read_dump, &task)) {
            const hpa_error *failure = hpa_failure(pool);
            if (failure->status != HPA_BAD_INPUT && failure->status != HPA_UNSUPPORTED)
                hpa_fail_again(pool);
            HPA_PUSH(self->pool, reasons, hpa_copy(self->pool, hpa_text_of(failure->message)));
            hpa_pool_free(pool);
            continue;
        }
        uint32_t id = hpa_intern(self->pool, &keys,
                                 self->options->files_are == HPA_DUMPS ? hpa_text_of(folder)
                                                                       : group_key(*path));
        if (id == groups.count)
            HPA_PUSH(self->pool, groups, (dump_group){0});
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each id has its group. */
        HPA_PUSH(self->pool, groups.items[id].paths, *path);
        HPA_PUSH(self->pool, groups.items[id].profiles, task.dump);
    }
    if (!groups.count)
        hpa_fail(self->pool, HPA_BAD_INPUT, "%s: the folder holds no heap dump%s%s", folder,
                 reasons.count ? "; " : "", reasons.count ? reasons.items[0] : "");
    if (reasons.count)
        warn(self, "skipped-files",
             hpa_format(self->pool, "left out %zu of the folder's files, such as %s", reasons.count,
                        reasons.items[0]));
    return groups;
}

static hpa_input input_of_process(job *self, comparison *all, const dump_group *group,
                                  const hpa_grouped_run *process)
{
    hpa_strings paths = {0};
    HPA_EACH (member, process->inputs)
        HPA_PUSH(self->pool, paths, group->paths.items[*member]);
    if (self->options->has_span)
        hpa_narrow_to_span(self->pool, process->combined, self->options->span);
    include_profile(all, process->combined);
    hpa_input input = {.pool = self->pool, .profile = process->combined};
    name_by_pattern(self, &paths, &input);
    return input;
}

hpa_runs read_dump_folder(job *self, const char *folder, size_t fewest_dumps)
{
    dump_groups groups = read_groups(self, folder);
    comparison *all = start_comparison(self);
    hpa_runs processes = {0};
    size_t short_series = 0, most_dumps = 0;
    HPA_EACH (group, groups) {
        hpa_run_set set =
            hpa_group_profiles(self->pool, group->profiles,
                               self->options->files_are == HPA_DUMPS ? HPA_DUMPS : 0, true);
        HPA_EACH (process, set.runs) {
            most_dumps = HPA_MAX(most_dumps, process->inputs.count);
            if (process->inputs.count < fewest_dumps)
                short_series++;
            else
                HPA_PUSH(self->pool, processes, input_of_process(self, all, group, process));
        }
    }
    if (!processes.count)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "%s: too few dumps to tell growth: no process has more than %zu, and it takes %zu",
                 folder, most_dumps, fewest_dumps);
    if (short_series)
        warn(self, "short-series",
             hpa_format(self->pool,
                        "left out %zu of the processes in %s, with fewer than %zu dumps each",
                        short_series, folder, fewest_dumps));
    HPA_EACH (process, processes) {
        const char *operands = process->operands;
        *process = select_included(all, self->pool, process->path, process->profile);
        process->operands = operands;
    }
    finish_comparison(all);
    return processes;
}
