/* Decides which sections a profile's page has, and keeps that page within its size. */
#include "report/report.h"

#include "analysis/spacetime.h"
#include "model/sizes.h"
#include "report/anchors.h"
#include "report/baseline.h"
#include "report/masthead.h"
#include "report/prose.h"
#include "report/tables.h"
#include "report/templates.h"
#include "views/comparisons.h"

enum { LARGEST_PAGE = 4800000, MOST_THRIFT = 10 };

typedef enum {
    OVERVIEW,
    NOTES,
    CHANGES,
    TIMELINE,
    TOP_SITES,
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
    [CHANGES] = {"changes", "Changes", "Changes from the baseline", NULL},
    [TIMELINE] = {"timeline", "Timeline", "Memory over time", NULL},
    [TOP_SITES] = {"top", "Top sites", "Top sites",
                   "The code that asked for the memory, with allocators folded away."},
    [FLAME] = {"flame", "Flame graph", "Flame graph",
               "Each box calls those under it, and is as wide as its share."},
    [SPACETIME] = {"spacetime", "Spacetime", "Spacetime",
                   "Memory multiplied by the time for which it was held."},
    [TREE] = {"tree", "Tree", "Tree of contexts", "Stacks, merged for as long as they are alike."},
    [BINS] = {"bins", "Sizes", "Block sizes", NULL},
    [SITES] = {"sites", "Direct", "Direct allocations", NULL},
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
    const char *part; /* the command, for DOCUMENT */
    const hpa_document *documents[SECTIONS];
    hpa_text notes;
    hpa_findings findings;
    const hpa_blame_plan *blame;
    hpa_ids blamed;
} report;

static bool has(const report *self, section which)
{
    return self->sections & HPA_BIT(which);
}

/* ---- Writing ---- */

static const char *heading_of(const report *self, section which)
{
    if (which != DOCUMENT)
        return SECTION_TEXTS[which].heading;
    return hpa_same(self->part, "diff")    ? "Changes"
           : hpa_same(self->part, "check") ? "Budgets"
           : hpa_same(self->part, "graph") ? "Call graph"
                                           : self->part;
}

/* A view's title reads "leaks: 2,048 B unfreed", and the heading already says the first half. */
static const char *lead_of(const report *self, section which)
{
    const hpa_block *title =
        self->documents[which] ? hpa_title_block(self->documents[which]) : NULL;
    if (!title || !title->detail)
        return SECTION_TEXTS[which].lead;
    const char *colon = strstr(title->detail, ": ");
    return colon && which != DOCUMENT ? colon + 2 : title->detail;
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
        hpa_write_timeline(page);
        break;
    case TOP_SITES:
        hpa_write_top_sites(page);
        break;
    case FLAME:
        hpa_write_flames(page);
        break;
    case SPACETIME:
        hpa_write_spacetime(page);
        break;
    case TREE:
        hpa_write_trees(page, self->is_whole);
        break;
    case BLAME:
        hpa_write_blame(page, self->blame, self->blamed);
        break;
    default:
        hpa_write_document(page, self->documents[which]);
        break;
    }
}

static void write_body(const hpa_page *page, const void *context)
{
    const report *self = context;
    hpa_open_main(page, &self->masthead);
    const hpa_destination *destination = self->masthead.sections.items;
    for (section which = 0; which < SECTIONS; which++) {
        if (!has(self, which))
            continue;
        hpa_open_section(page, destination++->id, heading_of(self, which), lead_of(self, which));
        write_section(page, self, which);
        hpa_close(page);
    }
    hpa_close(page);
}

/* The limits on rows suit any real profile. Only absurd names make a second attempt necessary. */
static void write_within_size(hpa_output *output, report *self)
{
    hpa_page *page = &self->page;
    for (section which = 0; which < SECTIONS; which++)
        if (has(self, which))
            HPA_PUSH(output->pool, self->masthead.sections,
                     which == DOCUMENT
                         ? (hpa_destination){self->part, heading_of(self, which)}
                         : (hpa_destination){SECTION_TEXTS[which].id, SECTION_TEXTS[which].label});
    for (bool fits = false; !fits; page->thrift++) {
        page->pool = hpa_pool_new(output->pool);
        if (self->blame) {
            self->blamed = hpa_blamed_functions(page, self->blame);
            page->links = hpa_links_to(page->pool, page->scene->selection, self->blamed);
        }
        hpa_output *draft = hpa_output_to_memory(page->pool);
        hpa_write_page(page, draft, self->masthead.title, write_body, self);
        fits = draft->pending.count <= LARGEST_PAGE + self->notes.length
               || hpa_sets_own_limits(page->request) || page->thrift == MOST_THRIFT;
        if (fits)
            hpa_write(output, hpa_buffer_text(&draft->pending));
        hpa_pool_free(page->pool);
    }
}

/* ---- Planning ---- */

static report report_on(const hpa_scene *scene, const hpa_notes *warnings)
{
    hpa_pool *pool = scene->pool;
    const char *command = scene->profile->properties[HPA_PROPERTY_COMMAND],
               *file = hpa_base_name(hpa_input_name(scene->path));
    const char *title = hpa_page_title(scene->request, command ? command : file);
    report self = {.page = {.request = scene->request,
                            .scene = scene,
                            .sources = hpa_sources_new(pool, scene->request)},
                   .masthead = {.title = title, .warnings = warnings}};
    if (command && title != command)
        HPA_PUSH(pool, self.masthead.details, command);
    HPA_PUSH(pool, self.masthead.details, hpa_scene_subtitle(scene));
    if (title != file)
        HPA_PUSH(pool, self.masthead.details, file);
    if (scene->selection->is_filtered)
        HPA_PUSH(pool, self.masthead.details, "selected stacks only");
    return self;
}

static void add_document(report *self, section which, const hpa_document *document)
{
    self->sections |= HPA_BIT(which);
    self->documents[which] = document;
}

static void add_timeline(report *self)
{
    HPA_EACH (snapshot, self->page.study->series)
        if (snapshot->heap || snapshot->stacks)
            self->sections |= HPA_BIT(TIMELINE);
    hpa_spacetime spacetime = hpa_spacetime_of(self->page.scene->pool, self->page.scene->selection);
    if (spacetime.heap + spacetime.extra + spacetime.stacks > 0)
        self->sections |= HPA_BIT(SPACETIME);
}

static void add_overview(report *self)
{
    const hpa_lens *lens = self->page.study->lenses;
    self->findings = hpa_findings_of(&lens->measure, &lens->sites);
    self->sections |= HPA_BIT(OVERVIEW) | HPA_BIT(TOP_SITES);
}

/* That of the metric which orders a table of usage. May be NULL. */
static const hpa_lens *usage_lens(const hpa_study *study, const hpa_document *document)
{
    const char *name = hpa_keyed_cell(document->fields, 0, "metric")->text;
    return hpa_find_lens(study, name ? hpa_find_metric(hpa_text_of(name)) : HPA_END_BYTES);
}

static void add_usage(report *self, section which, hpa_document *document)
{
    const hpa_study *study = self->page.study;
    bool is_by_stack = which == LEAKS && self->page.request->depth_is_given;
    HPA_EACH (block, document->blocks) {
        if (block->kind != HPA_BLOCK_TABLE)
            continue;
        block->table = which == BINS
                           ? hpa_with_bin_changes(block->table, study)
                           : hpa_with_site_changes(block->table, usage_lens(study, document),
                                                   is_by_stack ? "Site’s change" : "Change");
    }
    add_document(self, which, document);
}

static void add_changes(report *self, const hpa_scene *baseline)
{
    const hpa_scene *scene = self->page.scene;
    hpa_name_baseline(scene->pool, &self->masthead, baseline->path);
    /* A snapshot's number means nothing in another run, so the runs are compared as wholes. */
    hpa_request *request = HPA_NEW(scene->pool, hpa_request, 1);
    *request = *scene->request;
    request->choices[0].kind = request->choices[1].kind = HPA_BY_METRIC;
    hpa_scene *newer = HPA_NEW(scene->pool, hpa_scene, 1);
    *newer = *scene;
    newer->request = request;
    add_document(self, CHANGES, hpa_diff_view(baseline, newer));
}

static void write_whole(hpa_output *output, const hpa_scene *scene, const hpa_scene *baseline,
                        const hpa_notes *warnings, bool has_separate_assets)
{
    report self = report_on(scene, warnings);
    hpa_study *study = hpa_study_of(scene, baseline);
    hpa_add_usual_lenses(study);
    self.is_whole = true;
    self.page.study = study;
    self.page.has_separate_assets = has_separate_assets;
    self.masthead.links_to_index = has_separate_assets && scene->request->inputs.count > 1;
    self.sections = HPA_BIT(HELP);
    if (study->lenses[0].measure.total || study->lens_count > 1) {
        self.sections |= HPA_BIT(FLAME) | HPA_BIT(TREE) | HPA_BIT(BLAME);
        self.blame = hpa_plan_blame(study);
    }
    if (!self.masthead.links_to_index)
        self.notes = hpa_read_notes(scene->pool, scene->request);
    if (self.notes.length)
        self.sections |= HPA_BIT(NOTES);
    add_overview(&self);
    add_timeline(&self);
    if (baseline)
        add_changes(&self, baseline);
    if (hpa_has_sizes(scene->profile)) {
        add_usage(&self, BINS, hpa_bins_view(scene));
        add_usage(&self, SITES, hpa_sites_view(scene));
    }
    if (hpa_has(scene->profile, HPA_END_BYTES))
        add_usage(&self, LEAKS, hpa_leaks_view(scene));
    write_within_size(output, &self);
}

void hpa_write_html_report(hpa_output *output, const hpa_scene *scene, const hpa_scene *baseline,
                           const hpa_notes *warnings)
{
    write_whole(output, scene, baseline, warnings, false);
}

void hpa_write_html_page(hpa_output *output, const hpa_scene *scene, const hpa_scene *baseline,
                         const hpa_notes *warnings)
{
    write_whole(output, scene, baseline, warnings, true);
}

static const hpa_study *study_for_part(const hpa_scene *scene)
{
    hpa_request *request = HPA_NEW(scene->pool, hpa_request, 1);
    *request = *scene->request;
    if (request->only && !request->choices[0].metric)
        request->choices[0].metric = hpa_metric_table[hpa_tree_filter_metric(request->only)].name;
    hpa_scene *own = HPA_NEW(scene->pool, hpa_scene, 1);
    *own = *scene;
    own->request = request;
    return hpa_study_of(own, NULL);
}

void hpa_write_html_part(hpa_output *output, const hpa_scene *scene, const char *part,
                         const hpa_document *document, const hpa_notes *warnings)
{
    report self = report_on(scene, warnings);
    section which = 0;
    while (which < DOCUMENT && !hpa_same(SECTION_TEXTS[which].id, part))
        which++;
    self.part = part;
    if (hpa_same(part, "diff") && scene->request->inputs.count > 1)
        hpa_name_baseline(scene->pool, &self.masthead, scene->request->inputs.items[0]);
    else if (hpa_same(part, "check"))
        hpa_name_baseline(scene->pool, &self.masthead, scene->request->baseline_path);
    if (hpa_matches_any("summary|timeline|flame|tree|blame", part))
        self.page.study = study_for_part(scene);
    if (hpa_same(part, "summary")) {
        add_overview(&self);
        add_timeline(&self);
    } else if (which == TIMELINE) {
        self.sections = HPA_BIT(TIMELINE);
        add_timeline(&self);
    } else if (self.page.study) {
        self.sections = HPA_BIT(which);
        self.blame = which == BLAME ? hpa_plan_blame(self.page.study) : NULL;
    } else {
        add_document(&self, which, document);
    }
    write_within_size(output, &self);
}
