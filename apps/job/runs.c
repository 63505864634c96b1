#include "job/runs.h"

#include "api/budgets.h"
#include "base/file_tree.h"
#include "base/numbered_names.h"
#include "job/comparison.h"
#include "job/series.h"
#include "transform/dump_series.h"
#include "transform/run_set.h"

#include <dirent.h>
#include <errno.h>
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

hpa_strings files_in(hpa_pool *pool, const char *path)
{
    hpa_strings files = {0};
    DIR *folder = opendir(path);
    if (!folder)
        hpa_fail(pool, HPA_BAD_INPUT, "cannot open the folder %s: %s", path, strerror(errno));
    hpa_own(pool, folder, close_folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *file = hpa_format(pool, "%s%s%s", path,
                                      hpa_ends(hpa_text_of(path), "/") ? "" : "/", entry->d_name);
        struct stat status;
        if (entry->d_name[0] != '.' && stat(file, &status) == 0 && S_ISREG(status.st_mode))
            HPA_PUSH(pool, files, file);
    }
    HPA_SORT(files, by_name);
    return files;
}

/* In `--baseline old-*.hpz new.hpz`, all old runs but the first would be taken for new ones, and
 * would outvote it. */
static void refuse_stray_baselines(const job *self, const char *baseline)
{
    const char *stray = NULL;
    size_t alike = 0;
    HPA_EACH (input, self->inputs) {
        if (hpa_differ_only_in_numbers(*input, baseline, true)) {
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
        if (!hpa_is_directory(*path)) {
            refuse_stray_baselines(self, *path);
            HPA_PUSH(self->pool, all, *path);
            continue;
        }
        hpa_strings files = files_in(self->pool, *path);
        if (!files.count)
            hpa_fail(self->pool, HPA_BAD_INPUT, "%s: the folder holds no baseline", *path);
        HPA_EACH (file, files) {
            HPA_PUSH(self->pool, all, *file);
            HPA_PUSH(self->pool, self->other_files, *file);
        }
    }
    return all;
}

/* A span is of a whole series, and not of each of its dumps, so it is applied after grouping. */
static hpa_profile **read_whole(job *self, const hpa_strings *paths)
{
    hpa_options whole = *self->options;
    whole.has_span = false;
    job reading = *self;
    reading.options = &whole;
    hpa_profile **profiles = HPA_NEW(self->pool, hpa_profile *, paths->count);
    for (size_t i = 0; i < paths->count; i++)
        profiles[i] = read_silently(&reading, self->pool, paths->items[i]);
    return profiles;
}

static hpa_input input_of_run(job *self, const hpa_strings *paths, const hpa_grouped_run *run)
{
    hpa_input input = {
        .pool = self->pool, .path = paths->items[run->inputs.items[0]], .profile = run->profile};
    if (run->inputs.count == 1)
        return input;
    hpa_strings members = {0};
    HPA_EACH (member, run->inputs)
        HPA_PUSH(self->pool, members, paths->items[*member]);
    name_by_pattern(self, &members, &input);
    run->combined->name = input.path;
    remark(self, hpa_format(self->pool,
                            hpa_is_dump_series(run->profile)
                                ? "the %zu dumps %s count as one run, which ends with the last and "
                                  "has its peak at the largest"
                                : "the %zu files %s are processes of one run, and are added up",
                            members.count, input.path));
    return input;
}

void read_runs(job *self, const hpa_strings *paths, hpa_runs *runs)
{
    const hpa_options *options = self->options;
    hpa_profile **profiles = read_whole(self, paths);
    hpa_profiles inputs = {0};
    for (size_t i = 0; i < paths->count; i++)
        HPA_PUSH(self->pool, inputs, profiles[i]);
    hpa_run_set set =
        hpa_group_profiles(self->pool, inputs, options->files_are, hpa_needs_timeline(options));
    HPA_EACH (run, set.runs) {
        HPA_PUSH(self->pool, *runs, input_of_run(self, paths, run));
        if (!options->has_span)
            continue;
        hpa_profile *profile = run->combined ? run->combined : profiles[run->inputs.items[0]];
        hpa_narrow_to_span(self->pool, profile, options->span);
        hpa_take_moments(self->pool, profile, options->moments, options->reading.moment_count);
    }
}

void select_runs(job *self, hpa_runs *runs, size_t builds,
                 void (*vet)(hpa_pool *pool, const hpa_selections *runs))
{
    comparison *all = start_comparison(self);
    for (size_t side = 0; side < builds; side++)
        HPA_EACH (run, runs[side])
            include_profile(all, run->profile);
    for (size_t side = 0; side < builds; side++) {
        HPA_EACH (run, runs[side]) {
            const char *operands = run->operands;
            *run = select_included(all, self->pool, run->path, run->profile);
            run->operands = operands;
        }
    }
    hpa_selections newer = hpa_selections_of(self->pool, &runs[HPA_NEWER]);
    if (vet)
        vet(self->pool, &newer);
    finish_comparison(all);
}

const char *why_other_program(hpa_pool *pool, const hpa_input *old, const hpa_profile *newer)
{
    const char *before = hpa_program_name(pool, old->profile), *now = hpa_program_name(pool, newer);
    return before && now && !hpa_same(before, now)
               ? hpa_format(pool, "%s is a recording of %s, and not of %s",
                            hpa_base_name(old->path), before, now)
               : NULL;
}
