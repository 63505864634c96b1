#include "exercise.h"

#include "analysis/blame.h"
#include "analysis/budget.h"
#include "analysis/trend.h"
#include "api/options.h"
#include "api/rss.h"
#include "base/unicode.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "render/data.h"
#include "render/markdown.h"
#include "render/text.h"
#include "report/pictures.h"
#include "report/report.h"
#include "report/svg.h"
#include "report/trend_page.h"
#include "transform/dump_series.h"
#include "transform/merge.h"
#include "transform/redact.h"
#include "transform/span.h"
#include "views/annotate.h"
#include "views/blame.h"
#include "views/diff.h"
#include "views/graph.h"
#include "views/growth.h"
#include "views/junit.h"
#include "views/leaks.h"
#include "views/rss.h"
#include "views/sites.h"
#include "views/summary.h"
#include "views/timeline.h"
#include "views/tree.h"
#include "views/trend.h"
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

/* One mix of options, and the input under it. */
typedef struct {
    hpa_output *output;
    hpa_input input;
    enum { TEXT, JSON, CSV, MARKDOWN, HTML, RENDERERS } renderer;
    size_t columns;
    hpa_report_options options;
} mix;

static hpa_select_options varied_selection(uint64_t *variant)
{
    static const char *PATTERN[] = {"a"};
    static const hpa_strings PATTERNS = {PATTERN, 1, 0}, NONE = {0};
    hpa_select_options options = {0};
    options.by = pick(variant, 2) ? pick(variant, HPA_GROUPINGS) : HPA_BY_FUNCTION;
    options.keep_allocators = pick(variant, 2);
    options.full_names = pick(variant, 4) == 1;
    options.depth = pick(variant, 3);
    options.focus = pick(variant, 6) == 1 ? PATTERNS : NONE;
    options.hide = pick(variant, 6) == 1 ? PATTERNS : NONE;
    options.suppressions = pick(variant, 6) == 1 ? PATTERNS : NONE;
    static const char *CONDITION[] = {"thread!=t1"};
    options.where = pick(variant, 12) == 1 ? (hpa_strings){CONDITION, 1, 0} : NONE;
    return options;
}

static mix varied_mix(hpa_output *output, const hpa_profile *profile, uint64_t variant)
{
    mix self = {.output = output, .renderer = pick(&variant, RENDERERS)};
    hpa_select_options selecting = varied_selection(&variant);
    self.input = (hpa_input){.pool = output->pool,
                             .path = "input",
                             .profile = profile,
                             .selection = hpa_select(output->pool, profile, &selecting)};
    hpa_report_options *options = &self.options;
    options->limits.is_complete = self.renderer == JSON || self.renderer == CSV;
    options->limits.threshold.is_given = pick(&variant, 2);
    options->limits.top.value = options->limits.top.is_given = pick(&variant, 4) == 1;
    self.columns = (size_t)pick(&variant, 3) * 40;
    options->top_down = pick(&variant, 2);
    options->by_site = pick(&variant, 2);
    options->binning = pick(&variant, 3);
    options->only = pick(&variant, 3) == 1 ? pick(&variant, HPA_TREE_FILTERS) : HPA_ONLY_ANY;
    hpa_metric metric = pick(&variant, HPA_METRICS);
    if (pick(&variant, 2))
        options->choice.metric =
            hpa_metric_table[hpa_has(profile, metric) ? metric : HPA_SPACETIME].name;
    else if (pick(&variant, 4) == 1)
        options->choice.kind = HPA_AT_MOMENT;
    return self;
}

static void render(const mix *self, hpa_page_kind kind, hpa_document *document)
{
    const hpa_notes *warnings = &self->input.profile->warnings;
    hpa_terminal terminal = {self->output, self->columns ? self->columns : HPA_USUAL_COLUMNS,
                             self->columns > 0, false, 0};
    if (self->renderer == JSON)
        hpa_render_json(self->output, document->data_key ? hpa_with_data(document) : document,
                        warnings);
    else if (self->renderer == CSV)
        hpa_render_csv(self->output, hpa_with_data(document)->data);
    else if (self->renderer == MARKDOWN)
        hpa_render_markdown(self->output, hpa_with_blocks(document), 0);
    else if (self->renderer == HTML)
        hpa_write_html_part(self->output,
                            &(hpa_page_content){&self->input, NULL, warnings, &self->options},
                            (hpa_page_part){kind, "part", "Part"},
                            kind < HPA_BINS_PAGE ? NULL : hpa_with_blocks(document));
    else
        hpa_render_text(&terminal, hpa_with_blocks(document));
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

static void check_sums(const mix *self)
{
    const hpa_input *input = &self->input;
    hpa_measure measure = hpa_measure_chosen(input->pool, input->selection, &self->options.choice);
    hpa_blame blame = hpa_blame_of(&measure);
    uint64_t sum = 0;
    HPA_EACH (id, blame.order) {
        sum += blame.functions[*id].self;
        require(blame.functions[*id].total <= measure.total,
                "no function holds more than the whole");
    }
    require(sum == measure.total, "the functions' own values add up to the whole");
    const hpa_tree_result *tree =
        hpa_list_tree(input->pool, &measure,
                      (hpa_tree_options){.top_down = self->options.top_down, .threshold = 3});
    uint64_t *below = HPA_NEW(input->pool, uint64_t, tree->entries.count);
    for (size_t i = 1; i < tree->entries.count; i++)
        below[tree->entries.items[i].parent] += tree->entries.items[i].value;
    for (size_t i = 0; i < tree->entries.count; i++)
        require(!tree->entries.items[i].children || below[i] == tree->entries.items[i].value,
                "children add up to their parent");
    require(tree->entries.items[0].value == measure.total, "the root is the whole");
}

/* The other side sees the same profile in another way, so that there are changes to tell. */
static hpa_input other_side(const hpa_input *input)
{
    hpa_select_options options = input->selection->options;
    options.keep_allocators = !options.keep_allocators;
    options.focus.count = 0;
    hpa_input other = *input;
    other.selection = hpa_select(input->pool, input->profile, &options);
    return other;
}

static hpa_usage_options usage_of(const mix *self)
{
    return (hpa_usage_options){.choice = self->options.choice, .limits = self->options.limits};
}

static void write_summary(const mix *self)
{
    render(self, HPA_SUMMARY_PAGE,
           hpa_summary_view(&self->input,
                            hpa_list_chosen_sites(self->input.pool, self->input.selection,
                                                  &self->options.choice, self->options.limits),
                            &(hpa_summary_options){.shows_all_findings = true}));
}

static void write_blame(const mix *self)
{
    render(self, HPA_BLAME_PAGE,
           hpa_blame_view(&self->input,
                          hpa_list_blame(hpa_kept_measure(self->input.pool, self->input.selection,
                                                          &self->options.choice),
                                         self->options.top_down),
                          self->options.limits));
}

static void write_function(const mix *self)
{
    const hpa_input *input = &self->input;
    const hpa_measure *measure =
        hpa_kept_measure(input->pool, input->selection, &self->options.choice);
    render(self, HPA_DOCUMENT_PAGE,
           hpa_blame_view_of(input, hpa_list_blame(measure, false),
                             self->options.top_down ? "main" : ".", self->options.limits));
}

static void write_tree(const mix *self)
{
    const hpa_report_options *options = &self->options;
    hpa_measure_choice choice = hpa_choice_for_filter(options->choice, options->only);
    const hpa_measure *measure = hpa_kept_measure(self->input.pool, self->input.selection, &choice);
    hpa_tree_options shape = {.top_down = options->top_down,
                              .threshold = hpa_setting_or(options->limits.threshold, 1),
                              .top = (size_t)options->limits.top.value,
                              .only = options->only,
                              .with_metrics = true};
    render(self, HPA_TREE_PAGE,
           hpa_tree_view(&self->input, hpa_list_tree(self->input.pool, measure, shape)));
}

static void write_timeline(const mix *self)
{
    render(
        self, HPA_TIMELINE_PAGE,
        hpa_timeline_view(&self->input, &(hpa_timeline_options){.choice = self->options.choice,
                                                                .limits = self->options.limits,
                                                                .by_site = self->options.by_site}));
}

static void write_bins(const mix *self)
{
    render(self, HPA_BINS_PAGE,
           hpa_bins_view(&self->input, &(hpa_bins_options){.usage = usage_of(self),
                                                           .binning = self->options.binning}));
}

static void write_sites(const mix *self)
{
    render(self, HPA_SITES_PAGE,
           hpa_sites_view(&self->input, &(hpa_usage_options){.choice = self->options.choice,
                                                             .limits = self->options.limits}));
}

static void write_leaks(const mix *self)
{
    render(self, HPA_LEAKS_PAGE,
           hpa_leaks_view(&self->input,
                          &(hpa_leaks_options){.usage = usage_of(self),
                                               .is_by_stack = self->options.top_down,
                                               .lists_frames = !self->options.limits.is_complete}));
}

static void write_graph(const mix *self)
{
    render(self, HPA_DOCUMENT_PAGE,
           hpa_graph_view(&self->input, &(hpa_graph_options){.usage = usage_of(self)}));
}

static void write_dot(const mix *self)
{
    hpa_write_graph_dot(self->output, &self->input, &(hpa_graph_options){.usage = usage_of(self)});
}

static void write_diff(const mix *self)
{
    hpa_pool *pool = self->input.pool;
    const hpa_selection *old = other_side(&self->input).selection, *newer = self->input.selection;
    const hpa_diff_result *diff = hpa_list_changes(
        pool, (hpa_selections[]){{&old, 1, 0}, {&newer, 1, 0}},
        (hpa_measure_choice[HPA_SIDES]){self->options.choice}, hpa_matchings_new(pool));
    render(self, HPA_DOCUMENT_PAGE, hpa_changes_view(pool, diff, self->options.limits));
}

static void free_check(void *check)
{
    hpa_check_free(check);
}

static void write_check(const mix *self)
{
    const hpa_input *input = &self->input;
    const char *budget = hpa_format(
        input->pool, "%s=1", hpa_metric_table[hpa_preferred_metric(input->profile->metrics)].name);
    hpa_options options = *hpa_options_or_defaults(NULL);
    for (int is_growth = 0; is_growth < 2; is_growth++) {
        for (int is_per_site = 0; is_per_site < 2; is_per_site++) {
            HPA_PUSH(input->pool, options.budgets,
                     hpa_parse_budget(input->pool, budget, is_growth));
            HPA_LAST(options.budgets).is_per_site = is_per_site;
        }
    }
    const hpa_selection *old = other_side(input).selection, *newer = input->selection;
    hpa_error error;
    hpa_check_result *check = hpa_check_new(&old, 1, &newer, 1, &options, &error);
    /* A mutated profile is often cut off, and so is refused as a baseline. */
    if (!check)
        hpa_fail(input->pool, error.status == HPA_BAD_INPUT ? HPA_UNSUPPORTED : error.status, "%s",
                 error.message);
    hpa_own(input->pool, check, free_check);
    hpa_outcomes outcomes = {0};
    for (size_t i = 0; hpa_check_at(check, i); i++)
        HPA_PUSH(input->pool, outcomes,
                 hpa_outcome_at(input->pool, check, i, self->options.limits));
    render(self, HPA_DOCUMENT_PAGE, hpa_check_view(input, &outcomes, &(hpa_review){0}));
    hpa_write_junit(self->output, input, &outcomes);
}

static void write_growth(const mix *self)
{
    const hpa_input *input = &self->input;
    render(self, HPA_DOCUMENT_PAGE,
           hpa_growth_view(input,
                           hpa_list_growth(input->pool, input->selection, self->options.limits)));
}

static void write_rss(const mix *self)
{
    const hpa_input *input = &self->input;
    const hpa_rss_result *rss =
        hpa_list_rss(input->pool, input->selection, &(hpa_measure_choice){0}, self->options.limits);
    render(self, HPA_RSS_PAGE, hpa_rss_view(input, rss));
    hpa_drawing drawing = hpa_rss_picture(input, rss, &(hpa_picture_options){0});
    hpa_write_svg_file(self->output, &drawing);
}

static void write_source(const mix *self)
{
    hpa_input old = other_side(&self->input);
    hpa_annotate_options options = {.choice = self->options.choice,
                                    .limits = self->options.limits,
                                    .source_root = HPA_TESTDATA};
    render(self, HPA_DOCUMENT_PAGE,
           hpa_annotate_view(&self->input, self->options.top_down ? &old : NULL, &options,
                             &(hpa_strings){0}));
}

/* A history with a step in its middle. */
static void write_trend(const mix *self)
{
    enum { BUILDS = HPA_FEWEST_BUILDS_FOR_NOISE };
    hpa_pool *pool = self->input.pool;
    const hpa_selection *old = other_side(&self->input).selection, *builds[BUILDS];
    hpa_history *history = hpa_history_new(pool, self->options.choice.metric);
    for (size_t i = 0; i < BUILDS; i++) {
        builds[i] = i < BUILDS / 2 ? old : self->input.selection;
        hpa_add_build(history, "build", i ? builds[i - 1] : NULL, builds[i]);
    }
    hpa_trend trend = hpa_trend_of(pool, history, 1);
    HPA_EACH (change, trend.changes)
        hpa_explain_change(history, change, builds[change->shift.first - 1],
                           builds[change->shift.last]);
    if (self->renderer == HTML)
        hpa_write_trend_page(self->output, &trend, &self->options, &self->input.profile->warnings);
    else
        render(self, HPA_DOCUMENT_PAGE,
               hpa_trend_view(pool, &trend, self->options.limits, &(hpa_named_options){0}));
}

static mix with_profile(const mix *self, const hpa_profile *profile)
{
    mix other = *self;
    other.input.profile = profile;
    other.input.selection = hpa_select(self->input.pool, profile, &self->input.selection->options);
    return other;
}

static void write_merged(const mix *self)
{
    const hpa_input *input = &self->input;
    hpa_merger *merger =
        hpa_merger_new(input->pool, &input->profile->limits, self->options.by_site);
    hpa_merger_add(merger, input->profile, "one");
    hpa_profile *merged = hpa_merger_finish(merger);
    hpa_redact(input->pool, merged);
    mix other = with_profile(self, merged);
    write_summary(&other);
}

static void write_series(const mix *self)
{
    enum { DUMPS = 12 };
    const hpa_input *input = &self->input;
    hpa_dump_series *series = hpa_dump_series_new(input->pool, &input->profile->limits);
    for (int i = DUMPS; i > 0; i--)
        hpa_dump_series_add(series, input->profile, hpa_format(input->pool, "dump.%d", i));
    mix other = with_profile(self, hpa_dump_series_finish(series, true));
    (self->options.top_down ? write_timeline : write_growth)(&other);
}

static void write_report(const mix *self)
{
    hpa_report_options options = self->options;
    options.limits.is_complete = false;
    hpa_input old = other_side(&self->input);
    hpa_write_html_report(self->output,
                          &(hpa_page_content){&self->input, options.top_down ? &old : NULL,
                                              &self->input.profile->warnings, &options},
                          false);
}

static void draw_timeline(const mix *self)
{
    hpa_drawing drawing = hpa_timeline_picture(
        &self->input, &(hpa_picture_options){.choice = self->options.choice,
                                             .limits = self->options.limits,
                                             .by_site = self->options.by_site});
    hpa_write_svg_file(self->output, &drawing);
}

static void draw_flame(const mix *self)
{
    hpa_drawing drawing =
        hpa_flame_picture(&self->input, &(hpa_picture_options){.choice = self->options.choice,
                                                               .limits = self->options.limits});
    hpa_write_svg_file(self->output, &drawing);
}

static const struct {
    const char *name;
    void (*run)(const mix *self);
    bool may_refuse; /* under the default options, since it needs more than stacks with a figure */
} ACTIONS[] = {
    {"summary", write_summary, false}, {"blame", write_blame, false},
    {"tree", write_tree, false},       {"timeline", write_timeline, true},
    {"bins", write_bins, true},        {"sites", write_sites, true},
    {"leaks", write_leaks, true},      {"graph", write_graph, false},
    {"dot", write_dot, false},         {"sums", check_sums, false},
    {"diff", write_diff, false},       {"check", write_check, true},
    {"report", write_report, false},   {"timeline-picture", draw_timeline, true},
    {"flame", draw_flame, false},      {"growth", write_growth, true},
    {"source", write_source, true},    {"trend", write_trend, true},
    {"merged", write_merged, true},    {"series", write_series, true},
    {"rss", write_rss, true},          {"function", write_function, true},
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
    mix varied = varied_mix(output, self->profile, self->variant);
    ACTIONS[self->which].run(&varied);
    require_text(pool, output);
}

size_t exercise_count(void)
{
    size_t count = HPA_COUNT(ACTIONS);
    for (const hpa_writable *const *format = hpa_writables; *format; format++)
        count++;
    return count;
}

const char *exercise_name(size_t which)
{
    return which < HPA_COUNT(ACTIONS) ? ACTIONS[which].name
                                      : hpa_writables[which - HPA_COUNT(ACTIONS)]->name;
}

void exercise(hpa_pool *pool, const hpa_profile *profile, size_t which, uint64_t variant)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    bool may_refuse = variant || which >= HPA_COUNT(ACTIONS) || ACTIONS[which].may_refuse
                      || !hpa_has(profile, hpa_preferred_metric(profile->metrics));
    if (!hpa_attempt(scratch, run_trial, &(trial){profile, which, variant})
        && (hpa_failure(pool)->status != HPA_UNSUPPORTED || !may_refuse))
        hpa_fail_again(pool);
    hpa_pool_free(scratch);
}

void exercise_span(hpa_pool *pool, hpa_profile *profile, uint64_t variant)
{
    hpa_span span = {.from = {.amount = pick(&variant, 50), .unit = HPA_PERCENT_OF_RUN},
                     .to = {.amount = 100 - pick(&variant, 50), .unit = HPA_PERCENT_OF_RUN}};
    if (pick(&variant, 4) == 1)
        span.to.unit = HPA_THE_PEAK;
    hpa_narrow_to_span(pool, profile, span);
}
