#include "transform/relation.h"

#include "model/column.h"
#include "transform/dump_series.h"

/* ---- Whether the same code allocates in all ---- */

/* A forked child has its parent's command, so the command alone does not show a repeat. But a
 * worker allocates in functions that its parent never calls. Profiles are alike unless this share
 * of one's bytes is allocated under frames that another lacks. Samples miss frames by chance. */
static const double MOST_FOREIGN_SHARE = 0.1, MOST_FOREIGN_SHARE_IF_SAMPLED = 0.5;

/* Nameless frames have addresses that change from run to run, so they go by their module. */
static uint64_t key_of_frame(const hpa_frame *frame)
{
    hpa_text name = hpa_text_of(frame->kind != HPA_FRAME_CODE ? NULL
                                : frame->function             ? frame->function
                                                              : frame->module);
    return hpa_hash(name.data, name.length);
}

typedef struct {
    hpa_map ids;  /* of frames' keys */
    hpa_ids runs; /* by id: how many runs have that frame, if all of the first so many do */
} frame_counts;

static void count_frames(hpa_pool *pool, frame_counts *counts, const hpa_profile *profile,
                         uint32_t run)
{
    HPA_EACH (frame, profile->frames) {
        uint32_t id =
            hpa_map_put(pool, &counts->ids, key_of_frame(frame), (uint32_t)counts->runs.count);
        if (id == counts->runs.count)
            HPA_PUSH(pool, counts->runs, 0);
        counts->runs.items[id] += counts->runs.items[id] == run;
    }
}

static bool has_code_of_its_own(hpa_pool *pool, const frame_counts *counts,
                                const hpa_profile *profile, size_t runs)
{
    bool *is_foreign = HPA_NEW(pool, bool, profile->frames.count);
    for (size_t id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        is_foreign[id] =
            frame->kind == HPA_FRAME_CODE
            && counts->runs.items[hpa_map_get(&counts->ids, key_of_frame(frame))] < runs;
    }
    hpa_metric metric = hpa_next_column(profile, 0);
    double foreign = 0;
    for (hpa_stack_id id = 0; id < profile->records.count; id++) {
        const hpa_record *record = &profile->records.items[id];
        uint32_t level = 0;
        while (level < record->depth && !is_foreign[record->frames[level]])
            level++;
        foreign += level < record->depth ? (double)hpa_record_value(profile, id, metric) : 0;
    }
    return foreign > (double)profile->totals[metric]
                         * (hpa_is_estimate(profile, metric) ? MOST_FOREIGN_SHARE_IF_SAMPLED
                                                             : MOST_FOREIGN_SHARE);
}

/* NULL if all are alike. */
static const hpa_profile *find_odd_one(hpa_pool *pool, hpa_profiles runs)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    frame_counts counts = {0};
    for (uint32_t run = 0; run < runs.count; run++)
        count_frames(scratch, &counts, runs.items[run], run);
    const hpa_profile *odd = NULL;
    HPA_EACH (run, runs)
        if (!odd && has_code_of_its_own(scratch, &counts, *run, runs.count))
            odd = *run;
    hpa_pool_free(scratch);
    return odd;
}

/* ---- Restarts ---- */

static int by_start(const void *left, const void *right)
{
    return HPA_ORDER((*(const hpa_profile *const *)left)->coverage.unix_time,
                     (*(const hpa_profile *const *)right)->coverage.unix_time);
}

/* Whether dumps show one process after another: they all have one process id, or each series ends
 * before the next begins. Single dumps that follow each other could be of replicas. */
static bool are_restarts(hpa_pool *pool, hpa_profiles runs)
{
    enum { NANOSECONDS_PER_MILLISECOND = 1000000 };
    uint64_t pid = runs.items[0]->coverage.pid, previous_end = 0;
    bool share_pid = pid, follow = true, has_series = false;
    hpa_profiles sorted = {0};
    HPA_EACH (run, runs)
        HPA_PUSH(pool, sorted, *run);
    HPA_SORT(sorted, by_start);
    HPA_EACH (run, sorted) {
        const hpa_coverage *coverage = &(*run)->coverage;
        if (!coverage->is_dump || !hpa_same(hpa_command_of(*run), hpa_command_of(runs.items[0])))
            return false;
        share_pid &= coverage->pid == pid;
        has_series |= hpa_is_dump_series(*run);
        uint64_t start = coverage->unix_time / NANOSECONDS_PER_MILLISECOND;
        follow &= coverage->unix_time && start >= previous_end;
        previous_end = start + (*run)->facts[HPA_FACT_END_TIME];
    }
    return share_pid || (follow && has_series);
}

/* ---- Repeats ---- */

static bool are_of_one_recording(hpa_profiles runs)
{
    HPA_EACH (run, runs)
        if (!(*run)->coverage.recording
            || (*run)->coverage.recording != runs.items[0]->coverage.recording)
            return false;
    return true;
}

static const char *why_not_a_repeat(hpa_pool *pool, const hpa_profile *run,
                                    const hpa_profile *first)
{
    const char *name = hpa_name_of(run);
    if (run->coverage.repeats > 1)
        return hpa_format(pool, "%s does not come from the same set of repeats as the others",
                          name);
    if (!hpa_same(run->coverage.recorder, first->coverage.recorder))
        return hpa_format(pool, "%s and %s come from different profilers", hpa_name_of(first),
                          name);
    /* A dump names the executable, and not what it was asked to do. */
    if (!hpa_command_of(run) || run->coverage.is_dump)
        return hpa_format(pool, "%s does not say which command ran", name);
    if (run->coverage.lacks_arguments && !run->whole_command)
        return hpa_format(pool, "%s does not record its command's arguments", name);
    if (!hpa_same(hpa_command_of(run), hpa_command_of(first)))
        return hpa_format(pool, "%s and %s have different commands", hpa_name_of(first), name);
    return NULL;
}

hpa_relation_found hpa_relation_of(hpa_pool *pool, hpa_profiles runs)
{
    if (are_of_one_recording(runs))
        return (hpa_relation_found){HPA_REPEATS, NULL};
    if (are_restarts(pool, runs))
        return (hpa_relation_found){HPA_SEPARATE_RUNS, "the process was restarted between them"};
    const char *reason = NULL;
    bool are_whole_runs = true;
    HPA_EACH (run, runs) {
        reason = reason ? reason : why_not_a_repeat(pool, *run, runs.items[0]);
        are_whole_runs &= hpa_shows(&(*run)->coverage, HPA_SHOWS_WHOLE_RUN);
    }
    const hpa_profile *odd = reason || are_whole_runs ? NULL : find_odd_one(pool, runs);
    if (odd)
        reason = hpa_format(pool, "%s allocates in functions that another of them never calls",
                            hpa_name_of(odd));
    if (!reason)
        return (hpa_relation_found){HPA_REPEATS, NULL};
    return (hpa_relation_found){are_whole_runs ? HPA_SEPARATE_RUNS : HPA_RELATION_UNKNOWN, reason};
}
