/* The tabs that show the document of a command's view. */
#include "browse/pages.h"

#include "api/rss.h"
#include "job/present.h"
#include "views/bins.h"
#include "views/diff.h"
#include "views/growth.h"
#include "views/rss.h"
#include "views/sites.h"
#include "views/summary.h"

/* The step's input, but with results that end with the page. */
static hpa_input input_of(const page *self)
{
    hpa_input input = self->step->input;
    input.pool = self->pool;
    return input;
}

/* These views do not follow the metric, so their title stays, to say what they do show. */
static const hpa_document *with_title_as_heading(hpa_document *document)
{
    hpa_block *title = hpa_with_blocks(document)->blocks.items;
    if (title->kind == HPA_BLOCK_TITLE && title->detail) {
        char *text =
            hpa_copy(document->pool, hpa_text_of(title->lead ? title->lead : title->detail));
        text[0] = (char)(text[0] >= 'a' && text[0] <= 'z' ? text[0] - 'a' + 'A' : text[0]);
        *title = (hpa_block){.kind = HPA_BLOCK_HEADING, .text = text};
    }
    return document;
}

/* ---- Growth ---- */

static const hpa_document *build_growth(page *self)
{
    hpa_input input = input_of(self);
    return with_title_as_heading(hpa_growth_view(&input, find_growth(&self->step->job, &input)));
}

static page_command growth_command_line(page *self)
{
    (void)self;
    return (page_command){.name = "growth", .left_out = MEASURE_OPTIONS, .takes_series = true};
}

const page_kind growth_page = {.title = "Growth",
                               .keys = "Enter open|f focus|x hide|i ignore",
                               .build = build_growth,
                               .command = growth_command_line};

/* ---- Sizes ---- */

static hpa_usage_options usage_of(const page *self)
{
    return (hpa_usage_options){.choice = hpa_usage_choice(self->step->job.options->choices[0]),
                               .limits = row_limits(&self->step->job)};
}

static const hpa_document *build_sizes(page *self)
{
    hpa_input input = input_of(self);
    hpa_bins_options options = {.usage = usage_of(self),
                                .baseline = self->step->baseline.selection};
    return with_title_as_heading(self->is_turned ? hpa_sites_view(&input, &options.usage)
                                                 : hpa_bins_view(&input, &options));
}

static page_command sizes_command(page *self)
{
    return (page_command){.name = self->is_turned ? "sites" : "bins",
                          .left_out = usage_of(self).choice.metric ? NULL : MEASURE_OPTIONS};
}

const page_kind sizes_page = {.title = "Sizes",
                              .keys = "t by size or by site|m metric|c count",
                              .build = build_sizes,
                              .command = sizes_command,
                              .can_turn = true};

/* ---- RSS ---- */

/* Surveys of the RSS are not snapshots, so the one nearest in time is taken. */
static hpa_measure_choice moment_of(page *self)
{
    const hpa_snapshot *snapshot = measure_of(self->step)->snapshot;
    if (!snapshot)
        return (hpa_measure_choice){0};
    return (hpa_measure_choice){
        .kind = HPA_AT_MOMENT,
        .moment.amount = hpa_time_in_units(self->step->input.profile, (double)snapshot->time)};
}

static const hpa_document *build_rss(page *self)
{
    hpa_input input = input_of(self);
    hpa_measure_choice choice = moment_of(self);
    return with_title_as_heading(hpa_rss_view(
        &input, hpa_list_rss(self->pool, input.selection, &choice, row_limits(&self->step->job))));
}

static page_command rss_command_line(page *self)
{
    const hpa_snapshot *snapshot = measure_of(self->step)->snapshot;
    page_command command = {.name = "rss", .left_out = MEASURE_OPTIONS};
    if (snapshot)
        command.options[0] = (hpa_named_option){
            "at", time_operand(self->pool, self->step->input.profile, snapshot->time)};
    return command;
}

const page_kind rss_page = {.title = "RSS",
                            .keys = "Enter open|f focus|x hide",
                            .build = build_rss,
                            .command = rss_command_line};

/* ---- Summary ---- */

static const hpa_document *build_summary(page *self)
{
    hpa_input input = input_of(self);
    hpa_summary_options options = {.shows_all_findings = true};
    return hpa_with_blocks(
        hpa_summary_view(&input, find_sites(&self->step->job, &input), &options));
}

static page_command summary_command_line(page *self)
{
    (void)self;
    return (page_command){.name = "summary"};
}

const page_kind summary_page = {.title = "Summary",
                                .keys = "Enter open|f focus|x hide|m metric",
                                .build = build_summary,
                                .command = summary_command_line};

/* ---- Changes ---- */

static const hpa_document *build_changes(page *self)
{
    job comparing = self->step->job;
    comparing.pool = self->pool;
    if (measure_of(self->step)->snapshot)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "two runs are compared by a metric, and not at a moment. Press m for a metric");
    hpa_runs runs[HPA_SIDES] = {{&self->step->baseline, 1, 0}, {&self->step->input, 1, 0}};
    hpa_document *document = hpa_with_blocks(
        hpa_changes_view(self->pool, find_changes(&comparing, runs), row_limits(&comparing)));
    HPA_EACH (block, document->blocks)
        block->kind = block->kind == HPA_BLOCK_TITLE ? HPA_BLOCK_HEADING : block->kind;
    return document;
}

static page_command changes_command(page *self)
{
    return (page_command){
        .name = "diff", .options = {{"baseline", self->step->baseline.path}}, .takes_series = true};
}

const page_kind changes_page = {.title = "Changes",
                                .keys = "Enter open|f focus|x hide|m metric|c count",
                                .build = build_changes,
                                .command = changes_command};
