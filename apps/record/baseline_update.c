#include "record/baseline_update.h"

#include "base/file_tree.h"
#include "job/present.h"
#include "job/runs.h"
#include "record/screen.h"
#include "views/review.h"

#include <errno.h>
#include <sys/stat.h>

/* ---- Before the run ---- */

static bool is_hpz_name(const char *path)
{
    return hpa_ends(hpa_text_of(path), ".hpz");
}

static void make_folders_above(hpa_pool *pool, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *folder = hpa_copy(pool, hpa_between(path, slash));
        if (!hpa_is_directory(folder) && mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) != 0)
            hpa_fail(pool, HPA_BAD_OUTPUT, "cannot make the folder %s: %s", folder,
                     strerror(errno));
    }
}

typedef struct {
    job *job;
    hpa_strings files;
    hpa_runs runs;
} old_baseline;

static void read_old(hpa_pool *pool, void *argument)
{
    (void)pool;
    old_baseline *old = argument;
    read_runs(old->job, &old->files, &old->runs);
}

/* A configuration file may be a stranger's, so only what is shown to be a recording is replaced. */
static hpa_runs read_replaced(job *self, hpa_strings files)
{
    HPA_EACH (file, files)
        if (!is_hpz_name(*file))
            hpa_fail(self->pool, HPA_UNSUPPORTED,
                     "--update-baseline replaces only hpz files, and %s is none; name a file such "
                     "as baseline.hpz",
                     *file);
    old_baseline old = {.job = self, .files = files};
    bool is_read = hpa_attempt(self->pool, read_old, &old);
    if (!is_read && hpa_failure(self->pool)->status != HPA_BAD_INPUT)
        hpa_fail_again(self->pool);
    if (!is_read)
        hpa_fail(self->pool, hpa_failure(self->pool)->status,
                 "%s; remove the old baseline to record a new one in its place",
                 hpa_copy(self->pool, hpa_text_of(hpa_failure(self->pool)->message)));
    /* What a failed run left is no part of the baseline. */
    hpa_runs whole = {0};
    HPA_EACH (run, old.runs)
        if (hpa_shows(&run->profile->coverage, HPA_SHOWS_END))
            HPA_PUSH(self->pool, whole, *run);
    return whole;
}

/* The median run of a recording has the shortest name: app.hpz beside app.2.hpz. */
static const char *path_in_folder(job *self, const char *folder, const hpa_runs *runs)
{
    if (!runs->count)
        return hpa_format(self->pool, "%s%sbaseline.hpz", folder,
                          hpa_ends(hpa_text_of(folder), "/") ? "" : "/");
    const hpa_input *median = runs->items;
    HPA_EACH (run, *runs) {
        uint64_t id = run->profile->coverage.recording;
        if (run->operands || (run != median && (!id || id != median->profile->coverage.recording)))
            hpa_fail(self->pool, HPA_UNSUPPORTED,
                     "%s holds other files than the repeats of one `run`; empty it to record a new "
                     "baseline there",
                     folder);
        median = strlen(run->path) < strlen(median->path) ? run : median;
    }
    return median->path;
}

static void forget_input(job *self, const char *path)
{
    size_t kept = 0;
    HPA_EACH (file, self->other_files)
        if (!hpa_same(*file, path))
            self->other_files.items[kept++] = *file;
    self->other_files.count = kept;
}

baseline_update plan_baseline_update(job *self, const hpa_strings *baselines)
{
    hpa_pool *pool = self->pool;
    if (baselines->count != 1 || hpa_same(baselines->items[0], "-")
        || is_by_process(baselines->items[0]))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "--update-baseline needs one baseline, from --baseline or a configuration file, "
                 "such as ci/baseline.hpz");
    if (self->output_path || self->options->target_format || self->format == AS_HTML
        || self->format == AS_JUNIT)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "--update-baseline writes only the baseline and judges no budget; leave out -o, "
                 "--to, and the formats html and junit");
    const char *given = baselines->items[0];
    bool is_folder = hpa_is_directory(given) || !strchr(hpa_base_name(given), '.');
    hpa_strings files = {0};
    if (hpa_is_directory(given))
        files = files_in(pool, given);
    else if (hpa_is_regular_file(given) || (!is_folder && !is_hpz_name(given)))
        HPA_PUSH(pool, files, given);
    baseline_update update = {.path = given, .old = read_replaced(self, files)};
    if (is_folder) {
        update.path = path_in_folder(self, given, &update.old);
        update.repeats = update.old.count;
    }
    forget_input(self, given);
    make_folders_above(pool, update.path);
    self->output_path = update.path;
    return update;
}

/* ---- After it ---- */

/* NULL if a later run can be judged against this one. */
static const char *why_unfit(hpa_pool *pool, const hpa_profile *profile, const hpa_runs *old)
{
    for (hpa_omission omission = 0; omission < HPA_OMISSION_KINDS; omission++)
        if (hpa_omits(&profile->coverage, omission) && hpa_omission_table[omission].advice)
            return hpa_omission_table[omission].advice;
    /* A program that stopped before its work began, but with exit code 0. */
    if (old->count && old->items->profile->totals[HPA_PEAK_BYTES]
        && !profile->totals[HPA_PEAK_BYTES])
        return "The run allocated nothing; if that is right, remove the old baseline first";
    const char *other = old->count ? why_other_program(pool, old->items, profile) : NULL;
    return other ? hpa_format(pool, "The old baseline %s; if that is right, remove it first", other)
                 : NULL;
}

static void show_changes(job *self, const baseline_update *update, const whole_runs *runs)
{
    hpa_runs builds[HPA_SIDES] = {
        [HPA_OLD] = update->old, [HPA_NEWER] = inputs_of_runs(self, runs)};
    select_runs(self, builds, HPA_SIDES, NULL);
    hpa_review *review = HPA_NEW(self->pool, hpa_review, 1);
    review->baseline =
        hpa_reference_of(self->pool, &builds[HPA_OLD], &builds[HPA_NEWER], self->options, false);
    hpa_document *document = hpa_start_document(builds[HPA_NEWER].items, "the baseline is renewed");
    hpa_add_review(document, review);
    document->data = hpa_figures_table(self->pool, &review->baseline);
    present(self, builds[HPA_NEWER].items, document, (presentation){.is_comment = true});
}

void update_baseline(job *self, const baseline_update *update, keeping *kept, whole_runs *runs)
{
    const char *unchanged = hpa_format(
        self->pool, update->old.count ? "%s stays as it was" : "%s was not written", update->path);
    HPA_EACH (run, *runs)
        tell_warnings(self, run->sum);
    if (self->exit_status != EXIT_DONE) {
        tell(&(console){0}, self->pool, "note", unchanged);
        return;
    }
    HPA_EACH (run, *runs)
        if (why_unfit(self->pool, run->sum, &update->old))
            hpa_fail(self->pool, HPA_BAD_INPUT, "%s, since this recording cannot be a baseline. %s",
                     unchanged, why_unfit(self->pool, run->sum, &update->old));
    keep_runs(self, kept, runs);
    remark(self, hpa_format(
                     self->pool, "%s is the new baseline; no budget was judged%s", update->path,
                     update->old.count ? ", and the changes below are from the old baseline" : ""));
    if (update->old.count)
        show_changes(self, update, runs);
    else
        show_summary(self, runs, kept);
}
