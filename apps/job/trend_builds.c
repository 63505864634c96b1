#include "job/trend_builds.h"

#include "base/platform.h"

#include <ctype.h>
#include <stdlib.h>

/* ---- The order ---- */

/* Most locales sort by letters and digits first, so that 10.hpz comes before 1.hpz. */
static int compare_as_in_locale(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a && !isalnum((unsigned char)*a))
            a++;
        while (*b && !isalnum((unsigned char)*b))
            b++;
        int difference = tolower((unsigned char)*a) - tolower((unsigned char)*b);
        if (difference || !*a)
            return difference;
    }
}

static bool is_sorted(const hpa_strings *paths, int (*compare)(const char *, const char *))
{
    for (size_t i = 1; i < paths->count; i++)
        if (compare(paths->items[i - 1], paths->items[i]) > 0)
            return false;
    return true;
}

static int by_numbers(const void *left, const void *right)
{
    return hpa_compare_versions(*(const char *const *)left, *(const char *const *)right);
}

/* A shell lists 10.hpz before 2.hpz. Any other order is the user's own, and is kept. */
static hpa_strings in_order_of_builds(const job *self)
{
    hpa_strings paths = {0};
    HPA_EACH (path, self->inputs)
        HPA_PUSH(self->pool, paths, *path);
    if (is_sorted(&paths, strcmp) || is_sorted(&paths, compare_as_in_locale))
        HPA_SORT(paths, by_numbers);
    return paths;
}

/* ---- Builds that cannot be compared with the others ---- */

typedef struct {
    const char *path;
    const char *profiler; /* NULL if the file cannot be read, which is reported later */
    const char *part;     /* what it holds, if that is only a part of its run; else NULL */
    bool has_failed;
} build_facts;
typedef HPA_VEC(build_facts) build_list;

static build_facts facts_of(job *self, comparison *builds, const char *path)
{
    hpa_pool *pool = self->pool, *scratch = hpa_pool_new(pool);
    const hpa_profile *profile = include_and_read(builds, scratch, path);
    build_facts facts = {.path = path};
    if (profile) {
        const hpa_coverage *coverage = &profile->coverage;
        facts.profiler = hpa_copy(pool, hpa_text_of(profile->properties[HPA_PROPERTY_PROFILER]));
        facts.has_failed = hpa_omits(coverage, HPA_CUT_OFF) || hpa_omits(coverage, HPA_LOST_EVENTS);
        if (coverage->filter)
            facts.part = hpa_format(pool, "selected stacks only (%s)", coverage->filter);
        else if (coverage->span && !self->options->has_span)
            facts.part = hpa_format(pool, "only a span of its run (%s)", coverage->span);
    }
    hpa_pool_free(scratch);
    return facts;
}

/* Each of these would show as a step down and a step up. If all builds are so, they are kept. */
static build_list without_odd_builds(job *self, const build_list *all)
{
    bool has_finished = false, has_whole = false;
    HPA_EACH (build, *all) {
        has_finished = has_finished || !build->has_failed;
        has_whole = has_whole || (!build->has_failed && !build->part);
    }
    build_list kept = {0};
    HPA_EACH (build, *all) {
        const char *name = hpa_input_name(build->path);
        if (build->has_failed && has_finished)
            warn(self, "failed-build",
                 hpa_format(self->pool,
                            "%s is left out, since its run failed or its recording is cut off",
                            name));
        else if (build->part && has_whole)
            warn(self, "filtered-build",
                 hpa_format(self->pool, "%s is left out, since it holds %s", name, build->part));
        else
            HPA_PUSH(self->pool, kept, *build);
    }
    return kept;
}

static void warn_of_differences(job *self, const build_list *builds)
{
    const build_facts *first = builds->items, *other_profiler = NULL, *other_part = NULL;
    HPA_EACH (build, *builds) {
        if (!first->profiler || !build->profiler)
            return;
        if (!other_profiler && !hpa_same(build->profiler, first->profiler))
            other_profiler = build;
        if (!other_part && !hpa_same(build->part, first->part))
            other_part = build;
    }
    if (other_profiler)
        warn(self, "mixed-profilers",
             hpa_format(self->pool,
                        "%s was recorded by %s and the builds before it by %s; a change there may "
                        "be the profiler's",
                        hpa_input_name(other_profiler->path), other_profiler->profiler,
                        first->profiler));
    if (other_part)
        warn(self, "filtered-build",
             hpa_format(self->pool,
                        "%s was stored under another filter than the builds before it; a change "
                        "there may be the filter's",
                        hpa_input_name(other_part->path)));
}

hpa_strings choose_trend_builds(job *self, comparison *builds)
{
    hpa_strings ordered = in_order_of_builds(self), paths = {0};
    build_list all = {0};
    HPA_EACH (path, ordered)
        HPA_PUSH(self->pool, all, facts_of(self, builds, *path));
    build_list kept = without_odd_builds(self, &all);
    warn_of_differences(self, &kept);
    HPA_EACH (build, kept)
        HPA_PUSH(self->pool, paths, build->path);
    return paths;
}
