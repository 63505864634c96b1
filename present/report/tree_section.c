#include "report/tree_section.h"

#include "report/baseline.h"
#include "report/chain.h"
#include "report/prose.h"
#include "report/templates.h"
#include "views/node.h"

enum {
    USUAL_NODES = 400,
    DEEPEST_LEVEL = 60, /* browsers flatten what nests too deeply */
    OPEN_PERCENT = 10,
    LONGEST_CHAIN = 24,
    ACCESS_COLUMNS = 72,
    USUAL_ACCESS_LINES = 16
};

typedef struct {
    const hpa_page *page;
    hpa_pool *pool;
    const hpa_breakdown *breakdown;
    const char *key, *part; /* "peak-bytes", and the pane's anchor */
    const hpa_tree_result *tree;
    hpa_old_tree old;
    uint32_t *next_sibling; /* 0 for none */
    hpa_chain chain;
} writer;

static const char *context_link(const writer *self, size_t node)
{
    return hpa_format(self->pool, "#c-%s-%zu", self->key, node);
}

static void write_amounts(const writer *self, const hpa_tree_entry *node)
{
    static const double HEAT_PERCENTS[] = {1, 4, 12, 30, 60};
    const hpa_page *page = self->page;
    const hpa_measure *measure = &self->breakdown->measure;
    size_t heat = 0;
    while (node->is_significant && heat < HPA_COUNT(HEAT_PERCENTS)
           && hpa_reaches(node->value, measure->total, HEAT_PERCENTS[heat]))
        heat++;
    hpa_html_element(page, "span", hpa_format(self->pool, "heat h%zu", heat),
                     hpa_percent(self->pool, hpa_ratio(node->value, measure->total)));
    hpa_html_open(page, "span", "amount");
    if (measure->metric == HPA_SPACETIME) {
        hpa_html_text(page, hpa_exact_cell(measure, node->value).text);
    } else {
        hpa_html_attribute(page, "title",
                           hpa_abridged(self->pool,
                                        hpa_exact_text(self->pool, page->input->profile,
                                                       measure->dimension, node->value),
                                        64));
        hpa_html_text(page, hpa_rounded_cell(measure, node->value).text);
    }
    hpa_html_element(page, "small", "margin", hpa_node_margin(self->pool, self->tree, node));
    if (self->old.values) {
        hpa_change change = !node->level ? hpa_whole_change(self->breakdown->diff)
                                         : hpa_change_at(&self->old, self->tree, node, 0);
        hpa_cell cell = hpa_notable_difference(self->breakdown->diff, change);
        hpa_html_element(page, "small", hpa_tone_class(cell.tone), cell.text);
    }
    hpa_html_close(page);
}

static void write_step(const writer *self, const hpa_tree_entry *node, const hpa_step *step)
{
    const hpa_page *page = self->page;
    if (!step->symbol) {
        hpa_html_element(page, "span", "faint", hpa_gap_text(self->pool, step));
        hpa_html_element(
            page, "span", "place",
            hpa_format(page->pool, "%s 1 shows them", hpa_option_name(page->pool, "threshold")));
        return;
    }
    hpa_write_function(page, step->symbol);
    if (step->count > 1)
        hpa_html_element(page, "span", "times", hpa_format(self->pool, "×%" PRIu32, step->count));
    const hpa_frame *frame =
        &page->input->selection->frames.items[hpa_node_frame(self->tree, node, step->index)];
    const char *place = hpa_node_place(self->pool, self->tree, node, step->index);
    /* The node's stacks may pass through different lines of the function. */
    bool has_line = hpa_same(place, hpa_frame_place(self->pool, frame));
    hpa_write_place(page, place, frame->file, has_line ? frame->line : 0);
}

static void write_frames(writer *self, const hpa_tree_entry *node)
{
    const hpa_page *page = self->page;
    hpa_html_open(page, "ol", self->tree->options.top_down ? "frames inward" : "frames");
    if (!node->level && !node->frame_count)
        hpa_html_element(page, "li", NULL,
                         self->tree->options.only || self->tree->options.rows ? "All such stacks"
                                                                              : "All stacks");
    else if (!node->frame_count)
        hpa_html_element(page, "li", "faint", hpa_frameless_text(self->pool, self->tree, node));
    hpa_chain_of(self->pool, node, HPA_MAX(hpa_page_limit(page, LONGEST_CHAIN), 3), &self->chain);
    HPA_EACH (step, self->chain) {
        hpa_html_open(page, "li", NULL);
        write_step(self, node, step);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

static void write_relatives(const writer *self, uint32_t id)
{
    const hpa_page *page = self->page;
    const hpa_tree_entry *node = &self->tree->entries.items[id];
    hpa_html_open(page, "span", "relatives");
    if (self->breakdown->measure.blocks)
        hpa_html_element(
            page, "span", NULL,
            hpa_exact_text(self->pool, page->input->profile, HPA_IN_BLOCKS, node->blocks));
    if (id) {
        hpa_html_open(page, "span", NULL);
        hpa_html_text(page, "part of ");
        hpa_html_link(page, context_link(self, node->parent), "up",
                      hpa_format(self->pool, "#%zu", node->parent));
        hpa_html_close(page);
    }
    if (node->children && node->level < DEEPEST_LEVEL) {
        hpa_html_open(page, "span", NULL);
        hpa_html_text(page, "splits into");
        for (uint32_t child = id + 1; child; child = self->next_sibling[child]) {
            hpa_html_text(page, child == id + 1 ? " " : ", ");
            hpa_html_link(page, context_link(self, child), "down",
                          hpa_format(self->pool, "#%" PRIu32, child));
        }
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

static void write_lines(const hpa_page *page, const char *label, const char *const *lines,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hpa_html_text(page, label);
        hpa_html_text(page, lines[i]);
        hpa_markup_raw(page->markup, hpa_text_of("\n"));
    }
}

static void write_dhat_figures(const writer *self, const hpa_tree_entry *node)
{
    const hpa_page *page = self->page;
    hpa_strings details = hpa_node_details(self->pool, self->tree, node);
    if (!details.count)
        return;
    hpa_strings accesses = hpa_access_lines(self->pool, self->tree, node, ACCESS_COLUMNS);
    hpa_open_fold(page, "facts", accesses.count ? "Figures and access counts" : "Figures");
    hpa_html_open(page, "pre", NULL);
    write_lines(page, NULL, details.items, details.count);
    size_t shown = HPA_MIN(accesses.count, hpa_page_limit(page, USUAL_ACCESS_LINES));
    write_lines(page, "access ", accesses.items, shown);
    if (shown < accesses.count)
        hpa_html_text(page, hpa_format(self->pool, "(%s; %s 1 shows all)",
                                       hpa_counted(self->pool, accesses.count - shown, "more line"),
                                       hpa_option_name(self->pool, "threshold")));
    hpa_html_close(page);
    hpa_html_close(page);
}

static void write_context(writer *self, uint32_t id)
{
    const hpa_page *page = self->page;
    const hpa_tree_entry *node = &self->tree->entries.items[id];
    hpa_html_open(page, "div", "context");
    hpa_html_attribute(page, "id", context_link(self, id) + 1);
    hpa_html_attribute(page, "data-number", hpa_format(self->pool, "%" PRIu32, id));
    if (!id)
        hpa_add_target(page, self->part, HPA_SYMBOL_ROOT, context_link(self, id) + 1);
    if (node->frame_count && !node->first_frame)
        hpa_add_target(page, self->part, node->frames[0]->id, context_link(self, id) + 1);
    write_amounts(self, node);
    hpa_html_open(page, "div", NULL);
    write_frames(self, node);
    write_relatives(self, id);
    if (node->is_significant && node->metrics && self->tree->options.with_metrics)
        write_dhat_figures(self, node);
    if (node->children && node->level == DEEPEST_LEVEL)
        hpa_write_remark(page, "%s too deep for a page; hpanalyze tree lists them.",
                         hpa_counted(self->pool, node->children, "further context"));
    hpa_html_close(page);
    hpa_html_close(page);
}

static void link_siblings(writer *self)
{
    const hpa_tree_result *tree = self->tree;
    uint32_t *last_child = HPA_NEW(self->pool, uint32_t, tree->entries.count);
    self->next_sibling = HPA_NEW(self->pool, uint32_t, tree->entries.count);
    for (uint32_t id = 1; id < tree->entries.count; id++) {
        uint32_t *last = &last_child[tree->entries.items[id].parent];
        if (*last)
            self->next_sibling[*last] = id;
        *last = id;
    }
}

static size_t count_branches(const writer *self, uint32_t parent)
{
    size_t count = 0;
    for (uint32_t child = parent + 1; child; child = self->next_sibling[child])
        count += HPA_MAX(self->tree->entries.items[child].count, 1);
    return count;
}

static void write_nodes(writer *self)
{
    const hpa_page *page = self->page;
    const hpa_tree_result *tree = self->tree;
    uint32_t open_folds = 0;
    hpa_html_open(page, "div", "tree");
    for (uint32_t id = 0; id < tree->entries.count; id++) {
        const hpa_tree_entry *node = &tree->entries.items[id];
        if (node->level > DEEPEST_LEVEL)
            continue;
        for (; open_folds > node->level; open_folds--)
            hpa_html_close(page);
        write_context(self, id);
        if (!node->children || node->level == DEEPEST_LEVEL)
            continue;
        hpa_html_open(page, "details", "branches");
        hpa_html_attribute(
            page, "open",
            hpa_reaches(node->value, tree->entries.items[0].value, OPEN_PERCENT) ? "" : NULL);
        hpa_html_element(page, "summary", NULL,
                         hpa_counted(self->pool, count_branches(self, id),
                                     !id && !node->frame_count ? "context"
                                     : tree->options.top_down  ? "callee"
                                                               : "caller"));
        open_folds++;
    }
    for (; open_folds; open_folds--)
        hpa_html_close(page);
    hpa_html_close(page);
}

static size_t count_shown_nodes(const hpa_tree_result *tree)
{
    size_t count = 0;
    HPA_EACH (node, tree->entries)
        count += node->level <= DEEPEST_LEVEL;
    return count;
}

/* The part of the measure's total that some rows hold, from 0 to 1. */
static double share_of_rows(const hpa_measure *measure, const bool *rows)
{
    uint64_t sum = 0;
    for (size_t row = 0; row < measure->selection->rows.count; row++)
        sum += rows[row] ? measure->values[row] : 0;
    return sum ? hpa_ratio(sum, measure->total) : 1;
}

static void write_tree(const hpa_page *page, const hpa_breakdown *breakdown, hpa_tree_filter only,
                       const bool *rows, const char *key)
{
    const hpa_profile *profile = page->input->profile;
    const hpa_measure *measure = &breakdown->measure;
    if (!measure->total) {
        hpa_write_remark(page, "No stack holds anything %s.", hpa_measure_phrase(measure));
        return;
    }
    double usual = hpa_usual_tree_threshold(only) * (rows ? share_of_rows(measure, rows) : 1);
    hpa_tree_options options = {.top_down = page->options->top_down,
                                .threshold = hpa_setting_or(page->options->limits.threshold, usual),
                                .top = (size_t)page->options->limits.top.value,
                                .only = only,
                                .rows = rows,
                                .most_levels = DEEPEST_LEVEL + 1,
                                .with_metrics =
                                    (hpa_has(profile, HPA_LIFETIME) && !hpa_is_trace(profile))
                                    || profile->properties[HPA_PROPERTY_MILLION_TICKS]};
    writer self = {.page = page,
                   .breakdown = breakdown,
                   .key = key,
                   .part = hpa_format(page->pool, "tree-%s", key)};
    for (;; options.threshold *= 2) {
        self.pool = hpa_pool_new(page->pool);
        self.tree = hpa_list_tree(self.pool, measure, options);
        if (count_shown_nodes(self.tree) <= HPA_MAX(hpa_page_limit(page, USUAL_NODES), 2))
            break;
        hpa_pool_free(self.pool);
    }
    if (only && self.tree->is_empty) {
        hpa_html_element(page, "p", NULL, hpa_empty_tree_text(self.pool, self.tree));
        hpa_pool_free(self.pool);
        return;
    }
    /* A tree of only some stacks has no counterpart in the baseline. */
    bool is_whole = !only && !rows;
    if (breakdown->diff && is_whole)
        self.old = hpa_old_tree_of(self.pool, self.tree, breakdown);
    link_siblings(&self);
    hpa_html_element(page, "p", "caption",
                     is_whole
                         ? hpa_measure_caption(measure)
                         : hpa_format(self.pool, "As shares of %s", hpa_measure_caption(measure)));
    write_nodes(&self);
    bool has_folded = false;
    HPA_EACH (node, self.tree->entries)
        has_folded = has_folded || node->count;
    if (has_folded || only)
        hpa_write_remark(page, "%s", hpa_significance_text(self.pool, self.tree));
    hpa_pool_free(self.pool);
}

/* Returns whether the finding has a tree of its own. Its key is the finding's code. */
static bool write_evidence_tree(const hpa_page *page, const hpa_finding *finding)
{
    const hpa_finding_link *evidence = &finding->evidence;
    const hpa_breakdown *breakdown = hpa_breakdown_named(page->analyses, evidence->metric);
    if (!evidence->rows || !breakdown)
        return false;
    hpa_open_pane(page, (hpa_pane){"tree", finding->code, "tree", evidence->title,
                                   breakdown->measure.name, false});
    write_tree(page, breakdown, HPA_ONLY_ANY, evidence->rows, finding->code);
    hpa_write_remark(page, "This tree has only the stacks that the finding counts.%s",
                     hpa_starts(hpa_text_of(finding->code), "never-")
                         ? " “Zero access” has all that are never read or never written."
                         : "");
    hpa_close_pane(page);
    return true;
}

static void write_order(const hpa_page *page, hpa_metric metric, hpa_tree_filter only)
{
    static const char *const LABELS[HPA_TREE_FILTERS] = {
        NULL, "Tiny blocks", "Short-lived", "Zero access", "Low access", "High access"};
    const hpa_profile *profile = page->input->profile;
    const hpa_breakdown *breakdown = hpa_find_breakdown(page->analyses, metric);
    if (!hpa_has(profile, metric) || !hpa_tree_filter_applies(profile, only)
        || (breakdown && !only))
        return;
    hpa_breakdown own;
    if (!breakdown)
        hpa_fill_breakdown(page->analyses, &own,
                           hpa_measure_metric(page->input->pool, page->input->selection, metric));
    const char *key = only ? hpa_tree_filter_names[only] : hpa_metric_table[metric].name;
    hpa_open_pane(page, (hpa_pane){"tree", key, "tree",
                                   only ? LABELS[only] : hpa_metric_table[metric].title,
                                   hpa_metric_table[metric].name, false});
    write_tree(page, breakdown ? breakdown : &own, only, NULL, key);
    hpa_close_pane(page);
    if (!breakdown)
        hpa_measure_release(&own.measure);
}

void hpa_write_trees(const hpa_page *page, bool with_orders, const hpa_findings *findings)
{
    hpa_html_open(page, "div", "panes");
    for (size_t i = 0; i < page->analyses->breakdown_count; i++) {
        const hpa_breakdown *breakdown = &page->analyses->breakdowns[i];
        hpa_open_metric_pane(page, "tree", breakdown);
        write_tree(page, breakdown, with_orders ? HPA_ONLY_ANY : page->options->only, NULL,
                   breakdown->measure.name);
        hpa_close_pane(page);
    }
    /* The finding "short-lived" draws the same tree as the filter of that name. */
    bool is_drawn[HPA_TREE_FILTERS] = {false};
    HPA_EACH (finding, *findings)
        if (write_evidence_tree(page, finding))
            for (hpa_tree_filter only = HPA_ONLY_TINY; only < HPA_TREE_FILTERS; only++)
                is_drawn[only] =
                    is_drawn[only] || hpa_same(finding->code, hpa_tree_filter_names[only]);
    if (with_orders && hpa_has(page->input->profile, HPA_LIFETIME)) {
        write_order(page, HPA_READ_BYTES, HPA_ONLY_ANY);
        write_order(page, HPA_WRITE_BYTES, HPA_ONLY_ANY);
        for (hpa_tree_filter only = HPA_ONLY_TINY; only < HPA_TREE_FILTERS; only++)
            if (!is_drawn[only])
                write_order(page, hpa_tree_filter_metric(only), only);
    }
    hpa_html_close(page);
    hpa_open_fold(page, "more", "The terms of the tree");
    hpa_write_prose(page, hpa_tree_terms_md);
    hpa_html_close(page);
}
