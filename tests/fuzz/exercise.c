#include "exercise.h"

#include "analysis/blame.h"
#include "base/unicode.h"
#include "commands/present.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "report/report.h"
#include "views/comparisons.h"
#include "writers/formats.h"
#include "writers/writer.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const hpa_profile *profile;
    size_t which;
    uint64_t variant;
} trial;

static void require(bool holds, const char *invariant)
{
    if (holds)
        return;
    (void)fprintf(stderr, "broken invariant: %s\n", invariant);
    abort();
}

static unsigned pick(uint64_t *variant, unsigned choices)
{
    unsigned choice = (unsigned)(*variant % choices);
    *variant /= choices;
    return choice;
}

static hpa_request varied_request(const hpa_profile *profile, uint64_t variant)
{
    static const char *PATTERN[] = {"a"};
    static const hpa_strings PATTERNS = {PATTERN, 1, 0}, NONE = {0};
    hpa_request request = {.format = HPA_AS_TEXT + pick(&variant, HPA_AS_HTML)};
    request.selecting.by = pick(&variant, 2) ? pick(&variant, HPA_GROUPINGS) : HPA_BY_FUNCTION;
    request.selecting.keep_allocators = pick(&variant, 2);
    request.selecting.full_names = pick(&variant, 4) == 1;
    request.selecting.depth = pick(&variant, 3);
    request.selecting.focus = pick(&variant, 6) == 1 ? PATTERNS : NONE;
    request.selecting.hide = pick(&variant, 6) == 1 ? PATTERNS : NONE;
    request.selecting.suppressions = pick(&variant, 6) == 1 ? PATTERNS : NONE;
    request.threshold.is_given = pick(&variant, 2);
    request.top = (hpa_setting){pick(&variant, 4) == 1, 0};
    request.top.value = request.top.is_given;
    request.columns = (size_t)pick(&variant, 3) * 40;
    request.top_down = pick(&variant, 2);
    request.by_site = pick(&variant, 2);
    request.binning = pick(&variant, 3);
    request.only = pick(&variant, 3) == 1 ? pick(&variant, HPA_TREE_FILTERS) : HPA_ONLY_ANY;
    hpa_metric metric = pick(&variant, HPA_METRICS);
    if (pick(&variant, 2))
        request.choices[0].metric =
            hpa_metric_table[hpa_has(profile, metric) ? metric : HPA_SPACETIME].name;
    else if (pick(&variant, 4) == 1)
        request.choices[0].kind = HPA_AT_MOMENT;
    return request;
}

static void require_text(hpa_pool *pool, const hpa_output *output)
{
    for (hpa_text rest = hpa_buffer_text(&output->pending), line;
         hpa_take_field(&rest, "\n", &line);) {
        const char *copy = hpa_copy(pool, line);
        require(strlen(copy) == line.length && hpa_printable(pool, copy) == copy,
                "output is UTF-8 without control characters");
    }
}

static void check_sums(hpa_output *output, const hpa_scene *scene)
{
    (void)output;
    hpa_measure measure =
        hpa_measure_chosen(scene->pool, scene->selection, &scene->request->choices[0]);
    hpa_blame blame = hpa_blame_of(&measure);
    uint64_t sum = 0;
    HPA_EACH (id, blame.order) {
        sum += blame.functions[*id].self.value;
        require(blame.functions[*id].total.value <= measure.total,
                "no function holds more than the whole");
    }
    require(sum == measure.total, "the functions' own values add up to the whole");
    hpa_tree tree =
        hpa_tree_of(scene->pool, &measure,
                    (hpa_tree_options){.top_down = scene->request->top_down, .threshold = 3});
    uint64_t *below = HPA_NEW(scene->pool, uint64_t, tree.nodes.count);
    for (size_t i = 1; i < tree.nodes.count; i++)
        below[tree.nodes.items[i].parent] += tree.nodes.items[i].value;
    for (size_t i = 0; i < tree.nodes.count; i++)
        require(!tree.nodes.items[i].children || below[i] == tree.nodes.items[i].value,
                "children add up to their parent");
    require(tree.nodes.items[0].value == measure.total, "the root is the whole");
}

/* The other side sees the same profile in another way, so that there are changes to tell. */
static hpa_scene other_side(const hpa_scene *scene)
{
    hpa_request *request = HPA_NEW(scene->pool, hpa_request, 1);
    *request = *scene->request;
    request->selecting.keep_allocators = !request->selecting.keep_allocators;
    request->selecting.focus.count = 0;
    return hpa_scene_of(scene->pool, request, scene->path, scene->profile);
}

static void write_diff(hpa_output *output, const hpa_scene *scene)
{
    hpa_scene old = other_side(scene);
    old.profile =
        memcpy(HPA_NEW(scene->pool, hpa_profile, 1), scene->profile, sizeof *scene->profile);
    hpa_render(output, scene, "diff", hpa_diff_view(&old, scene), &scene->profile->warnings);
}

static void write_check(hpa_output *output, const hpa_scene *scene)
{
    const char *budget = hpa_format(
        scene->pool, "%s=1", hpa_metric_table[hpa_preferred_metric(scene->profile->metrics)].name);
    hpa_outcomes outcomes = {0};
    for (int is_growth = 0; is_growth < 2; is_growth++)
        HPA_PUSH(scene->pool, outcomes,
                 hpa_outcome_of(scene, hpa_judge(scene->pool,
                                                 hpa_parse_budget(scene->pool, budget, is_growth),
                                                 scene->selection, other_side(scene).selection)));
    hpa_render(output, scene, "check", hpa_check_view(scene, &outcomes), &scene->profile->warnings);
    hpa_write_junit(output, scene, &outcomes);
}

static void write_report(hpa_output *output, const hpa_scene *scene)
{
    hpa_request request = *scene->request;
    request.format = HPA_AS_HTML;
    hpa_scene page = *scene;
    page.request = &request;
    hpa_scene old = other_side(&page);
    hpa_write_html_report(output, &page, request.top_down ? &old : NULL, &scene->profile->warnings);
}

static const struct {
    const char *name;
    hpa_view_function *view;
    void (*write)(hpa_output *, const hpa_scene *);
} ACTIONS[] = {
    {"summary", hpa_summary_view, NULL},
    {"blame", hpa_blame_view, NULL},
    {"tree", hpa_tree_view, NULL},
    {"timeline", hpa_timeline_view, NULL},
    {"bins", hpa_bins_view, NULL},
    {"sites", hpa_sites_view, NULL},
    {"leaks", hpa_leaks_view, NULL},
    {"graph", hpa_graph_view, NULL},
    {.write = hpa_write_graph_dot},
    {.write = check_sums},
    {.write = write_diff},
    {.write = write_check},
    {.write = write_report},
    {.write = hpa_write_timeline_picture},
    {.write = hpa_write_flame_picture},
};

typedef struct {
    hpa_text content;
    const char *format;
} written_file;

static void read_back(hpa_pool *pool, void *argument)
{
    const written_file *file = argument;
    hpa_read_text(pool, "written", file->content, &(hpa_read_options){.format = file->format});
}

static void convert(hpa_output *output, const hpa_profile *profile, const hpa_writable *format)
{
    hpa_pool *pool = output->pool;
    hpa_write_profile(pool, profile, format, &(hpa_measure_choice){0}, output);
    written_file written = {hpa_buffer_text(&output->pending), format->name};
    if (!hpa_find_readable(format->name) || hpa_attempt(pool, read_back, &written))
        return;
    if (hpa_failure(pool)->status == HPA_NO_MEMORY)
        hpa_fail_again(pool);
    require(false, hpa_format(pool, "what we write as %s, we read: %s", format->name,
                              hpa_failure(pool)->message));
}

static void run_trial(hpa_pool *pool, void *argument)
{
    const trial *self = argument;
    hpa_output *output = hpa_output_to_memory(pool);
    if (self->which >= HPA_COUNT(ACTIONS)) {
        convert(output, self->profile, hpa_writables[self->which - HPA_COUNT(ACTIONS)]);
        return;
    }
    hpa_request request = varied_request(self->profile, self->variant);
    hpa_scene scene = hpa_scene_of(pool, &request, "input", self->profile);
    if (ACTIONS[self->which].write)
        ACTIONS[self->which].write(output, &scene);
    else
        hpa_render(output, &scene, ACTIONS[self->which].name, ACTIONS[self->which].view(&scene),
                   &self->profile->warnings);
    require_text(pool, output);
}

size_t exercise_count(void)
{
    size_t count = HPA_COUNT(ACTIONS);
    for (const hpa_writable *const *format = hpa_writables; *format; format++)
        count++;
    return count;
}

void exercise(hpa_pool *pool, const hpa_profile *profile, size_t which, uint64_t variant)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    if (!hpa_attempt(scratch, run_trial, &(trial){profile, which, variant})
        && hpa_failure(pool)->status != HPA_UNSUPPORTED)
        hpa_fail_again(pool);
    hpa_pool_free(scratch);
}
