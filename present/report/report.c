/* Decides which sections a profile's page has, and keeps that page within its size. */
#include "report/report.h"

#include "api/rss.h"
#include "model/sizes.h"
#include "report/anchors.h"
#include "report/baseline.h"
#include "report/blame_section.h"
#include "report/callers.h"
#include "report/changes_section.h"
#include "report/flame_section.h"
#include "report/growth_section.h"
#include "report/masthead.h"
#include "report/overview.h"
#include "report/page_map.h"
#include "report/prose.h"
#include "report/rate_chart.h"
#include "report/source_section.h"
#include "report/spacetime_section.h"
#include "report/stack_data.h"
#include "report/tables.h"
#include "report/templates.h"
#include "report/timeline_section.h"
#include "report/top_sites.h"
#include "report/tree_section.h"
#include "views/diff.h"
#include "views/leaks.h"
#include "views/rss.h"
#include "views/sites.h"
#include "views/tree.h"

enum { LARGEST_PAGE = 4800000, MOST_HALVINGS = 10 };

typedef enum {
    PREVIOUS_BUILD,
    CHANGES,
    OVERVIEW,
    NOTES,
    TIMELINE,
    GROWTH,
    RESIDENT,
    TOP_SITES,
    SOURCE,
    FLAME,
    SPACETIME,
    TREE,
    BINS,
    SITES,
    LEAKS,
    BLAME,
    DOCUMENT, /* the whole of a view that has no section of its own */
    HELP,
    SECTIONS
} section;

static const struct {
    const char *id, *label, *heading, *lead;
} SECTION_TEXTS[SECTIONS] = {
    [OVERVIEW] = {"overview", "Overview", "Overview", NULL},
    [NOTES] = {"notes", "Notes", "Notes", NULL},
    [PREVIOUS_BUILD] = {"previous", "This build", "What this build changed", NULL},
    [CHANGES] = {"changes", "Changes", "Changes from the baseline", NULL},
    [TIMELINE] = {"timeline", "Timeline", "Memory over time", NULL},
    [GROWTH] = {"growth", "Growth", "Growth", "The sites whose live bytes keep rising."},
    [RESIDENT] = {"rss", "RSS", "The resident set", NULL},
    [TOP_SITES] = {"top", "Top sites", "Top sites",
                   "The code that asked for the memory, with allocators folded away."},
    [SOURCE] = {"source", "Source", "Source",
                "Own is what a line allocates itself. Total adds all that it calls."},
    [FLAME] = {"flame", "Flame graph", "Flame graph",
               "Each box calls those under it, and is as wide as its share."},
    [SPACETIME] = {"spacetime", "Spacetime", "Spacetime",
                   "Memory multiplied by the time for which it was held."},
    [TREE] = {"tree", "Tree", "Tree of contexts", "Stacks, merged for as long as they are alike."},
    [BINS] = {"bins", "Sizes", "Block sizes", NULL},
    [SITES] = {"sites", "Site sizes", "Sites by block size", NULL},
    [LEAKS] = {"leaks", "Leaks", "Leaks", NULL},
    [BLAME] = {"blame", "Blame", "Blame",
               "Each function with all that it calls. Follow a name to walk the call graph."},
    [HELP] = {"help", "Help", "Reading this report", NULL},
};

typedef struct {
    hpa_page page;
    hpa_masthead masthead;
    uint32_t sections;
    bool is_whole;
    hpa_page_part part;
    const hpa_document *documents[SECTIONS];
    const char *metrics[SECTIONS]; /* under which its links open Blame, or NULL */
    hpa_text notes;
    hpa_findings findings;
    hpa_rate_charts rates;
    const hpa_table *rising_sites;
    const hpa_rss_result *rss;
    const hpa_blame_plan *blame;
    hpa_ids blamed;
    const hpa_source_plan *source;
} report;

static bool has(const report *self, section which)
{
    return self->sections & HPA_BIT(which);
}

/* ---- Writing ---- */

/* What a dump has in use is not called a leak. */
static const char *unless_in_use(const report *self, section which, const char *title)
{
    return which == LEAKS && hpa_is_dump(self->page.input->profile) ? "In use" : title;
}

static const char *heading_of(const report *self, section which)
{
    return which == DOCUMENT ? self->part.heading
                             : unless_in_use(self, which, SECTION_TEXTS[which].heading);
}

static const char *lead_of(const report *self, section which)
{
    const hpa_block *title =
        self->documents[which] ? hpa_title_block(self->documents[which]) : NULL;
    if (!title || !title->detail)
        return SECTION_TEXTS[which].lead;
    return title->lead && which != DOCUMENT ? title->lead : title->detail;
}

static void write_section(const hpa_page *page, const report *self, section which)
{
    switch (which) {
    case OVERVIEW:
        hpa_write_overview(page, &self->findings, &self->masthead.sections);
        break;
    case NOTES:
    case HELP:
        hpa_write_prose(page, which == NOTES ? self->notes : hpa_help_md);
        break;
    case TIMELINE:
        hpa_write_timeline(page, &self->rates);
        break;
    case GROWTH:
        hpa_write_growth(page, self->rising_sites);
        break;
    case RESIDENT:
        hpa_write_document(page, self->documents[which], (hpa_table_options){0});
        if (hpa_rss_page_map(self->rss)->count)
            hpa_write_page_map(page, hpa_rss_page_map(self->rss));
        break;
    case TOP_SITES:
        hpa_write_top_sites(page);
        break;
    case SOURCE:
        hpa_write_source(page, self->source);
        break;
    case FLAME:
        hpa_write_flames(page);
        break;
    case SPACETIME:
        hpa_write_spacetime(page);
        break;
    case TREE:
        hpa_write_trees(page, self->is_whole, &self->findings);
        break;
    case BLAME:
        hpa_write_blame(page, self->blame, self->blamed);
        break;
    case CHANGES:
        hpa_write_changes(page, self->documents[which]);
        break;
    default:
        hpa_write_document(page, self->documents[which],
                           (hpa_table_options){SECTION_TEXTS[which].id,
                                               which == LEAKS && page->links ? hpa_leaking_callers(
                                                   page, self->documents[LEAKS]->data)
                                                                             : NULL});
        break;
    }
}

static hpa_text section_markup(const hpa_page *whole, const report *self, section which)
{
    hpa_output *output = hpa_output_to_memory(whole->pool);
    hpa_page page = *whole;
    page.markup = hpa_markup_new(output);
    hpa_open_section(&page, which == DOCUMENT ? self->part.anchor : SECTION_TEXTS[which].id,
                     heading_of(self, which), lead_of(self, which));
    hpa_html_open(&page, "div", NULL);
    hpa_link_with_metric(&page, self->metrics[which]);
    write_section(&page, self, which);
    hpa_html_close(&page);
    hpa_html_close(&page);
    hpa_markup_flush(page.markup);
    return hpa_buffer_text(&output->pending);
}

static void write_body(const hpa_page *page, const void *context)
{
    const report *self = context;
    /* From the last to the first, since the overview's findings link to rows of the other sections.
     */
    hpa_text markups[SECTIONS] = {0};
    for (section which = SECTIONS; which-- > 0;)
        if (has(self, which))
            markups[which] = section_markup(page, self, which);
    hpa_open_main(page, &self->masthead);
    for (section which = 0; which < SECTIONS; which++)
        hpa_markup_raw(page->markup, markups[which]);
    hpa_html_close(page);
    if (self->is_whole)
        hpa_write_stack_data(page, markups, SECTIONS, LARGEST_PAGE + self->notes.length);
}

/* The limits on rows suit any real profile. Only absurd names make a second attempt necessary. */
static void write_within_size(hpa_output *output, report *self)
{
    hpa_page *page = &self->page;
    for (section which = 0; which < SECTIONS; which++)
        if (has(self, which))
            HPA_PUSH(
                output->pool, self->masthead.sections,
                which == DOCUMENT
                    ? (hpa_section_link){self->part.anchor, heading_of(self, which)}
                    : (hpa_section_link){SECTION_TEXTS[which].id,
                                         unless_in_use(self, which, SECTION_TEXTS[which].label)});
    for (bool fits = false; !fits; page->halvings++) {
        page->pool = hpa_pool_new(output->pool);
        page->targets = HPA_NEW(page->pool, hpa_targets, 1);
        if (self->blame) {
            self->blamed = hpa_blamed_functions(page, self->blame);
            page->links = hpa_links_to(page->pool, page->input->selection, self->blamed);
        }
        if (has(self, SOURCE))
            self->source = hpa_plan_source(page);
        hpa_output *draft = hpa_output_to_memory(page->pool);
        hpa_write_page(page, draft, self->masthead.title, write_body, self);
        fits = draft->pending.count <= LARGEST_PAGE + self->notes.length
               || hpa_user_limits_rows(page->options->limits) || page->halvings == MOST_HALVINGS;
        if (fits)
            hpa_write(output, hpa_buffer_text(&draft->pending));
        hpa_pool_free(page->pool);
    }
}

/* ---- Planning ---- */

static report report_on(const hpa_page_content *content)
{
    const hpa_input *input = content->input;
    const hpa_report_options *options = content->options;
    hpa_pool *pool = input->pool;
    const char *command = input->profile->properties[HPA_PROPERTY_COMMAND],
               *file = hpa_input_name(input->path);
    /* Many profiles are often of one command, and only their files tell the pages apart. */
    const char *title =
        hpa_page_title(options, command && !options->is_one_of_many ? command : file);
    report self = {
        .page = {.options = options,
                 .has_full_names = input->selection->options.full_names,
                 .input = input,
                 .sources = hpa_sources_new(pool, options->source_root, options->source_url)},
        .masthead = {.title = title, .warnings = content->warnings}};
    if (command && title != command)
        HPA_PUSH(pool, self.masthead.details, command);
    HPA_PUSH(pool, self.masthead.details, hpa_input_subtitle(input));
    if (hpa_is_sampled(input->profile))
        HPA_PUSH(pool, self.masthead.details, HPA_ESTIMATED);
    if (title != file)
        HPA_PUSH(pool, self.masthead.details, file);
    const char *scope = hpa_scope_text(input);
    if (scope)
        HPA_PUSH(pool, self.masthead.details, scope);
    return self;
}

static void add_document(report *self, section which, const hpa_document *document)
{
    self->sections |= HPA_BIT(which);
    self->documents[which] = document;
}

static void add_timeline(report *self, hpa_analyses *analyses)
{
    self->rates = hpa_charted_rates(analyses);
    HPA_EACH (snapshot, analyses->series)
        if (snapshot->heap || snapshot->stacks)
            self->sections |= HPA_BIT(TIMELINE);
    hpa_spacetime spacetime = analyses->spacetime;
    if (spacetime.heap + spacetime.extra + spacetime.stacks > 0)
        self->sections |= HPA_BIT(SPACETIME);
}

static void single_out(hpa_analyses *analyses, hpa_symbol_id site)
{
    if (site)
        HPA_PUSH(analyses->pool, analyses->singled_out, site);
}

static void add_resident_set(report *self)
{
    const hpa_input *input = self->page.input;
    const hpa_report_options *options = self->page.options;
    self->rss = hpa_find_rss(input->pool, input->selection, &options->choice, options->limits);
    if (self->rss)
        add_document(self, RESIDENT, hpa_rss_view(input, self->rss));
}

static void add_overview(report *self, hpa_analyses *analyses)
{
    const hpa_breakdown *breakdown = analyses->breakdowns;
    self->findings = hpa_list_findings(&breakdown->measure, &breakdown->sites)->entries;
    self->sections |= HPA_BIT(OVERVIEW) | HPA_BIT(TOP_SITES);
    self->rising_sites =
        hpa_rising_sites(self->page.input, &self->findings, self->page.options->limits);
    if (self->rising_sites)
        self->sections |= HPA_BIT(GROWTH);
    HPA_EACH (finding, self->findings)
        single_out(analyses, finding->symbol);
    for (size_t row = 0; self->rising_sites && row < self->rising_sites->row_count; row++)
        single_out(analyses, hpa_function_of_row(self->rising_sites, row));
}

/* The breakdown by the metric that orders a table of usage. May be NULL. */
static const hpa_breakdown *usage_breakdown(const hpa_analyses *analyses,
                                            const hpa_document *document)
{
    const char *name = hpa_keyed_cell(document->fields, 0, "metric")->text;
    return hpa_find_breakdown(analyses, name ? hpa_find_metric(hpa_text_of(name)) : HPA_END_BYTES);
}

static void add_usage(report *self, section which, hpa_document *document)
{
    const hpa_analyses *analyses = self->page.analyses;
    const hpa_breakdown *breakdown = usage_breakdown(analyses, document);
    self->metrics[which] = breakdown ? breakdown->measure.name : NULL;
    bool is_by_stack = which == LEAKS && self->page.options->leaks_by_stack;
    HPA_EACH (block, document->blocks)
        if (block->kind == HPA_BLOCK_TABLE && which != BINS)
            block->table = hpa_with_site_changes(block->table, breakdown,
                                                 is_by_stack ? "Site’s change" : "Change");
    add_document(self, which, document);
}

static void add_changes(report *self, const hpa_input *baseline)
{
    const hpa_input *input = self->page.input;
    hpa_name_baseline(input->pool, &self->masthead, baseline->path);
    const char *chosen = self->page.options->choice.metric;
    self->metrics[CHANGES] = chosen ? chosen : hpa_most_changed_metric(self->page.analyses);
    /* A snapshot's number means nothing in another run, so the runs are compared as wholes. */
    hpa_measure_choice choices[HPA_SIDES] = {{.metric = self->metrics[CHANGES]}};
    const hpa_selection *old = baseline->selection, *newer = input->selection;
    const hpa_diff_result *diff =
        hpa_list_changes(input->pool, (hpa_selections[]){{&old, 1, 0}, {&newer, 1, 0}}, choices,
                         self->page.analyses->matchings);
    add_document(self, CHANGES,
                 hpa_with_blocks(hpa_changes_view(input->pool, diff, self->page.options->limits)));
}

static void add_usage_sections(report *self, const hpa_input *baseline)
{
    const hpa_input *input = self->page.input;
    const hpa_report_options *options = self->page.options;
    hpa_usage_options usage = {.choice = hpa_usage_choice(options->choice),
                               .limits = options->limits};
    if (hpa_has_sizes(input->profile)) {
        add_usage(
            self, BINS,
            hpa_bins_view(input, &(hpa_bins_options){usage, options->binning, options->open_bin,
                                                     baseline ? baseline->selection : NULL}));
        add_usage(self, SITES, hpa_sites_view(input, &usage));
    }
    if (hpa_has(input->profile, HPA_END_BYTES))
        add_usage(self, LEAKS,
                  hpa_leaks_view(input, &(hpa_leaks_options){.usage = usage,
                                                             .is_by_stack = options->leaks_by_stack,
                                                             .lists_frames = true}));
}

void hpa_write_html_report(hpa_output *output, const hpa_page_content *content,
                           bool has_separate_assets)
{
    const hpa_input *input = content->input, *baseline = content->baseline;
    const hpa_report_options *options = content->options;
    report self = report_on(content);
    hpa_analyses *analyses = hpa_analyses_of(input, baseline, options->choice, options->limits);
    hpa_add_usual_breakdowns(analyses);
    self.is_whole = true;
    self.page.analyses = analyses;
    self.page.has_separate_assets = has_separate_assets;
    self.masthead.links_to_index = has_separate_assets && options->is_one_of_many;
    self.sections = HPA_BIT(HELP);
    add_overview(&self, analyses);
    add_timeline(&self, analyses);
    add_resident_set(&self);
    if (analyses->breakdowns[0].measure.total || analyses->breakdown_count > 1) {
        self.sections |= HPA_BIT(FLAME) | HPA_BIT(TREE) | HPA_BIT(BLAME);
        self.blame = hpa_plan_blame(analyses);
    }
    if (options->source_root)
        self.sections |= HPA_BIT(SOURCE);
    if (!self.masthead.links_to_index)
        self.notes = hpa_read_notes(input->pool, options);
    if (self.notes.length)
        self.sections |= HPA_BIT(NOTES);
    if (options->previous_build)
        add_document(&self, PREVIOUS_BUILD, options->previous_build);
    if (baseline)
        add_changes(&self, baseline);
    add_usage_sections(&self, baseline);
    write_within_size(output, &self);
}

/* For a part that is drawn from the profile, and not from a view's document. */
static void plan_part(report *self, section which)
{
    const hpa_report_options *options = self->page.options;
    hpa_analyses *analyses =
        hpa_analyses_of(self->page.input, NULL,
                        hpa_choice_for_filter(options->choice, options->only), options->limits);
    self->page.analyses = analyses;
    if (which == OVERVIEW)
        add_overview(self, analyses);
    if (which == OVERVIEW || which == TIMELINE)
        add_timeline(self, analyses);
    if (which == BLAME)
        self->blame = hpa_plan_blame(analyses);
}

void hpa_write_html_part(hpa_output *output, const hpa_page_content *content, hpa_page_part part,
                         const hpa_document *document)
{
    static const section SECTION_OF_KIND[] = {
        [HPA_SUMMARY_PAGE] = OVERVIEW, [HPA_TIMELINE_PAGE] = TIMELINE, [HPA_FLAME_PAGE] = FLAME,
        [HPA_TREE_PAGE] = TREE,        [HPA_BLAME_PAGE] = BLAME,       [HPA_BINS_PAGE] = BINS,
        [HPA_SITES_PAGE] = SITES,      [HPA_LEAKS_PAGE] = LEAKS,       [HPA_RSS_PAGE] = RESIDENT,
        [HPA_DOCUMENT_PAGE] = DOCUMENT};
    const hpa_input *input = content->input;
    const hpa_report_options *options = content->options;
    section which = SECTION_OF_KIND[part.kind];
    report self = report_on(content);
    self.part = part;
    self.sections = HPA_BIT(which);
    self.documents[which] = document;
    hpa_name_baseline(input->pool, &self.masthead, options->baseline_path);
    if (which == RESIDENT)
        add_resident_set(&self);
    else if (!document)
        plan_part(&self, which);
    write_within_size(output, &self);
}
