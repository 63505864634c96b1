#include "job/previous_build.h"

#include "base/file_tree.h"
#include "base/output_file.h"
#include "job/runs.h"
#include "model/labels.h"
#include "model/units.h"

typedef struct {
    uint64_t number;
    const char *path;
} build_file;
typedef HPA_VEC(build_file) build_files;

typedef struct {
    job *job;
    const char *history;
    const hpa_profile *newer;
    new_build build;
    bool is_in_history; /* the new build is */
    size_t failed;      /* builds that were passed over */
    hpa_runs found;
} search;

static int latest_first(const void *left, const void *right)
{
    const build_file *a = left, *b = right;
    return a->number != b->number ? HPA_ORDER(b->number, a->number) : strcmp(b->path, a->path);
}

/* Names such as commit hashes sort in no useful order, so a file without a number is refused. */
static build_files list_builds(const search *self)
{
    hpa_pool *pool = self->job->pool;
    hpa_strings paths =
        hpa_is_directory(self->history) ? files_in(pool, self->history) : (hpa_strings){0};
    build_files files = {0};
    HPA_EACH (path, paths) {
        hpa_text rest = hpa_text_of(hpa_base_name(*path));
        build_file file = {.path = *path};
        if (!hpa_take_decimal(&rest, &file.number) || !hpa_starts(rest, "."))
            hpa_fail(pool, HPA_BAD_INPUT, "%s is not named by the number of a build, as 42.hpz is",
                     hpa_base_name(*path));
        HPA_PUSH(pool, files, file);
    }
    HPA_SORT(files, latest_first);
    return files;
}

typedef struct {
    const search *search;
    const char *path;
    bool is_new;
} identifying;

static void identify(hpa_pool *pool, void *argument)
{
    identifying *file = argument;
    const search *self = file->search;
    const hpa_profile *profile = read_silently(self->job, pool, file->path);
    uint64_t id = profile->coverage.recording;
    file->is_new =
        (id && id == self->newer->coverage.recording)
        || (self->build.commit && hpa_same(self->build.commit, hpa_metadata(profile, "commit")));
}

/* Whether a file is the new build, a copy of it, or another recording of its commit. */
static bool is_the_new_build(search *self, const char *path)
{
    identifying file = {.search = self, .path = path};
    HPA_EACH (own, self->build.paths)
        file.is_new = file.is_new || hpa_is_same_output(self->job->pool, *own, path);
    self->is_in_history = self->is_in_history || file.is_new;
    /* Only hpz files tell their commit. A damaged one matters only if it is the previous build. */
    if (!file.is_new && hpa_ends(hpa_text_of(path), ".hpz")) {
        hpa_pool *scratch = hpa_pool_new(self->job->pool);
        (void)hpa_attempt(scratch, identify, &file);
        hpa_pool_free(scratch);
    }
    return file.is_new;
}

/* An old commit may be built again after later ones, which have its growth too, so the search
 * starts below its first build. */
static size_t first_earlier_file(search *self, const build_files *files)
{
    size_t first = 0;
    HPA_EACH (file, *files)
        if (is_the_new_build(self, file->path)
            || (first && file->number == files->items[first - 1].number))
            first = (size_t)(file - files->items) + 1;
    return first;
}

/* The files of one build that hold whole runs. */
static hpa_strings whole_files(search *self, const build_file *first, const build_file *end)
{
    hpa_pool *pool = self->job->pool;
    hpa_strings whole = {0};
    for (const build_file *file = first; file < end; file++) {
        HPA_PUSH(pool, self->job->other_files, file->path);
        hpa_pool *scratch = hpa_pool_new(pool);
        if (hpa_shows(&read_silently(self->job, scratch, file->path)->coverage, HPA_SHOWS_END))
            HPA_PUSH(pool, whole, file->path);
        hpa_pool_free(scratch);
    }
    self->failed += !whole.count;
    return whole;
}

static void search_history(hpa_pool *pool, void *argument)
{
    (void)pool;
    search *self = argument;
    build_files files = list_builds(self);
    for (size_t first = first_earlier_file(self, &files), end; first < files.count; first = end) {
        for (end = first;
             end < files.count && files.items[end].number == files.items[first].number;)
            end++;
        hpa_strings whole = whole_files(self, files.items + first, files.items + end);
        if (whole.count) {
            read_runs(self->job, &whole, &self->found);
            return;
        }
    }
}

/* Why the build that was found may be the new one itself, or an earlier try of it. */
static const char *why_not_distinct(const search *self)
{
    const hpa_input *previous = self->found.items;
    if (!hpa_metadata(previous->profile, "commit"))
        return hpa_format(
            self->job->pool,
            "The previous build, %s, does not name its commit, so it may be an earlier try "
            "of this one; store each build with --label commit=ID",
            hpa_base_name(previous->path));
    /* A recording outside the history is someone's work in progress, which has no commit yet. */
    if (!self->build.commit && (self->is_in_history || !self->newer->coverage.recording))
        return "The new build does not name its commit, so the history may hold it already; store "
               "it with --label commit=ID";
    return NULL;
}

static previous_build none(hpa_pool *pool, const char *reason)
{
    const char *note = hpa_format(pool, "There is no previous build to compare with: %s", reason);
    return (previous_build){.note = note, .why_no_step = note};
}

previous_build find_previous_build(job *self, const char *history, const hpa_runs *newer,
                                   new_build build)
{
    if (!history)
        return (previous_build){0};
    hpa_pool *pool = self->pool;
    search found = {
        .job = self, .history = history, .newer = newer->items->profile, .build = build};
    if (!build.commit)
        found.build.commit = hpa_metadata(found.newer, "commit");
    if (!hpa_attempt(pool, search_history, &found)) {
        if (hpa_failure(pool)->status != HPA_BAD_INPUT
            && hpa_failure(pool)->status != HPA_UNSUPPORTED)
            hpa_fail_again(pool);
        return none(pool, published_text(publication_of(self), hpa_failure(pool)->message));
    }
    if (!found.found.count)
        return none(pool, found.failed ? "the earlier runs in the history all failed"
                          : hpa_is_directory(history)
                              ? "the history has no earlier build of another commit"
                              : "the folder of the history does not exist");
    const char *other = why_other_program(pool, found.found.items, found.newer);
    if (other)
        return none(pool, hpa_format(pool, "%s; give each program a history of its own", other));
    return (previous_build){
        .runs = found.found,
        .note = found.failed
                    ? hpa_format(pool, "The history has %s since then, which cannot be compared",
                                 hpa_counted(pool, found.failed, "failed build"))
                    : NULL,
        .why_no_step = why_not_distinct(&found)};
}

hpa_review *review_of(const job *self, const hpa_runs builds[BUILDS],
                      const previous_build *previous)
{
    hpa_pool *pool = self->pool;
    hpa_review *review = HPA_NEW(pool, hpa_review, 1);
    review->baseline =
        hpa_reference_of(pool, &builds[HPA_OLD], &builds[HPA_NEWER], self->options, false);
    review->previous =
        hpa_reference_of(pool, &builds[PREVIOUS], &builds[HPA_NEWER], self->options, true);
    review->previous.note = previous->note;
    return review;
}

const hpa_document *previous_build_section(job *self, const char *history, const hpa_input *input,
                                           const hpa_input *baseline)
{
    if (!history || self->inputs.count > 1)
        return NULL;
    hpa_runs builds[BUILDS] = {0};
    HPA_PUSH(self->pool, builds[HPA_NEWER], *input);
    if (baseline)
        HPA_PUSH(self->pool, builds[HPA_OLD], *baseline);
    previous_build previous =
        find_previous_build(self, history, &builds[HPA_NEWER], (new_build){.paths = self->inputs});
    builds[PREVIOUS] = previous.runs;
    /* The report has warned of unmatched patterns already. */
    job silent = *self;
    silent.console.is_quiet = true;
    silent.warnings = (hpa_notes){0};
    select_runs(&silent, builds, BUILDS, NULL);
    return hpa_review_view(self->pool, review_of(self, builds, &previous));
}
