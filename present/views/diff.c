#include "views/diff.h"

#include "analysis/spacetime.h"
#include "render/data.h"
#include "views/cause_cells.h"
#include "views/change.h"

enum { USUAL_SITES = 15, USUAL_STACKS = 5, SHOWN_FRAMES = 5 };

typedef struct {
    hpa_pool *pool;
    hpa_diff_options options;
    const hpa_input *inputs[HPA_SIDES];
    hpa_measure measures[HPA_SIDES];
    hpa_diff diff;
    hpa_table *figures, *not_compared, *stacks;
    size_t more_stacks; /* that changed, and have no row */
    hpa_change_headline headline;
} diff_view;

static void choose_measures(diff_view *self)
{
    const hpa_measure_choice *choices = self->options.choices;
    const hpa_profile *old = self->inputs[HPA_OLD]->profile,
                      *newer = self->inputs[HPA_NEWER]->profile;
    bool by_metric = choices[0].kind == HPA_BY_METRIC;
    hpa_metric metric =
        hpa_shared_metric(self->pool, old, newer,
                          by_metric ? choices[0].metric : hpa_metric_table[HPA_PEAK_BYTES].name);
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_selection *selection = self->inputs[side]->selection;
        self->measures[side] =
            by_metric
                ? hpa_measure_metric(selection->pool, selection, metric)
                : hpa_measure_chosen(selection->pool, selection,
                                     &choices[choices[side].kind == HPA_BY_METRIC ? 0 : side]);
    }
}

/* ---- The headline figures ---- */

static void add_figure(const diff_view *self, const char *key, const char *title,
                       hpa_dimension dimension, hpa_cell cells[HPA_SIDES],
                       const double values[HPA_SIDES])
{
    hpa_table *table = self->figures;
    hpa_measure unit = {.selection = self->inputs[HPA_NEWER]->selection, .dimension = dimension};
    hpa_tone tone = values[HPA_NEWER] > values[HPA_OLD]   ? HPA_BAD
                    : values[HPA_NEWER] < values[HPA_OLD] ? HPA_GOOD
                                                          : HPA_PLAIN;
    hpa_begin_row(table);
    hpa_add_cell(table, "metric", "", 0,
                 (hpa_cell){.kind = HPA_CELL_TEXT, .text = title, .data = key});
    for (int side = 0; side < HPA_SIDES; side++) {
        cells[side].text =
            hpa_amount_text(self->pool, self->inputs[side]->profile, dimension, values[side]);
        hpa_add_cell(table, side ? "new" : "old", side ? "New" : "Old", HPA_RIGHT, cells[side]);
    }
    hpa_add_cell(
        table, NULL, "Change", HPA_RIGHT,
        hpa_toned(tone, hpa_text_cell(hpa_change_text(&unit, values[HPA_OLD], values[HPA_NEWER]))));
    hpa_add_cell(table, NULL, "", HPA_RIGHT,
                 hpa_text_cell(hpa_change_percent(self->pool, values[HPA_OLD], values[HPA_NEWER])));
}

static void add_exact_figure(const diff_view *self, const char *key, const char *title,
                             hpa_dimension dimension, uint64_t old, uint64_t newer)
{
    add_figure(self, key, title, dimension,
               (hpa_cell[]){hpa_integer_cell(self->pool, old), hpa_integer_cell(self->pool, newer)},
               (double[]){(double)old, (double)newer});
}

static void add_real_figure(const diff_view *self, const char *key, const char *title,
                            hpa_dimension dimension, double old, double newer)
{
    add_figure(
        self, key, title, dimension,
        (hpa_cell[]){hpa_real_cell(self->pool, old, NULL), hpa_real_cell(self->pool, newer, NULL)},
        (double[]){old, newer});
}

static void add_spacetime(const diff_view *self)
{
    hpa_spacetime old = hpa_spacetime_of(self->inputs[HPA_OLD]->pool,
                                         self->inputs[HPA_OLD]->selection),
                  newer = hpa_spacetime_of(self->inputs[HPA_NEWER]->pool,
                                           self->inputs[HPA_NEWER]->selection);
    if (old.duration > 0 && newer.duration > 0)
        add_real_figure(self, "mean-bytes", "Mean", HPA_IN_BYTES, old.heap / old.duration,
                        newer.heap / newer.duration);
    if (self->measures[HPA_NEWER].metric == HPA_SPACETIME || self->options.limits.is_complete)
        add_real_figure(self, "spacetime", "Spacetime", HPA_IN_BYTE_TIME, old.heap, newer.heap);
}

static void compare_figures(const diff_view *self)
{
    const hpa_selection *old = self->inputs[HPA_OLD]->selection,
                        *newer = self->inputs[HPA_NEWER]->selection;
    const hpa_snapshot *snapshots[] = {self->measures[HPA_OLD].snapshot,
                                       self->measures[HPA_NEWER].snapshot};
    if (snapshots[HPA_OLD])
        add_exact_figure(self, "live-bytes", "Live", HPA_IN_BYTES, self->diff.totals[HPA_OLD],
                         self->diff.totals[HPA_NEWER]);
    for (hpa_metric metric = 0; metric < HPA_METRICS && !snapshots[HPA_OLD]; metric++) {
        const hpa_metric_info *info = &hpa_metric_table[metric];
        if (!info->adds_up || (!hpa_has(old->profile, metric) && !hpa_has(newer->profile, metric)))
            continue;
        const char *reason =
            hpa_why_not_comparable(self->pool, old->profile, newer->profile, metric);
        if (reason) {
            hpa_begin_row(self->not_compared);
            hpa_add_cell(self->not_compared, "metric", NULL, 0, hpa_text_cell(info->name));
            hpa_add_cell(self->not_compared, "reason", NULL, 0, hpa_text_cell(reason));
        } else if (metric == HPA_SPACETIME) {
            add_spacetime(self);
        } else {
            add_exact_figure(self, info->name, info->title, info->dimension, old->totals[metric],
                             newer->totals[metric]);
        }
    }
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_profile *profile = self->inputs[side]->profile;
        snapshots[side] =
            snapshots[side] ? snapshots[side] : hpa_largest_snapshot(&profile->snapshots, false);
        if (!snapshots[side] || !hpa_knows(profile, HPA_FACT_HAS_OVERHEAD) || newer->is_filtered)
            return;
    }
    add_exact_figure(self, "extra-bytes", "Overhead", HPA_IN_BYTES, snapshots[HPA_OLD]->extra,
                     snapshots[HPA_NEWER]->extra);
}

/* Metrics with one reason share a sentence. */
static void add_caveats(hpa_document *document, const diff_view *self)
{
    const hpa_table *table = self->not_compared;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *reason = hpa_cell_at(table, row, 1)->text;
        hpa_buffer metrics = {0};
        bool is_first = true;
        for (size_t other = 0; other < table->row_count; other++) {
            if (!hpa_same(hpa_cell_at(table, other, 1)->text, reason))
                continue;
            is_first = is_first && other >= row;
            hpa_append_item(self->pool, &metrics, ", ", hpa_cell_at(table, other, 0)->text);
        }
        if (is_first)
            hpa_add_paragraph(document, HPA_FAINT, "Not compared: %s, since %s.",
                              hpa_buffer_string(self->pool, &metrics), reason);
    }
    const hpa_profile *old = self->inputs[HPA_OLD]->profile,
                      *newer = self->inputs[HPA_NEWER]->profile;
    if (hpa_knows(old, HPA_FACT_REALLOC_STAYS) != hpa_knows(newer, HPA_FACT_REALLOC_STAYS))
        hpa_add_paragraph(
            document, HPA_FAINT,
            "DHAT blames a reallocated block on its first allocation, and other profilers on the "
            "last realloc, so memory may seem to move between sites.");
    if (hpa_same(old->properties[HPA_PROPERTY_FORMAT], "heaptrack")
        != hpa_same(newer->properties[HPA_PROPERTY_FORMAT], "heaptrack"))
        hpa_add_paragraph(document, HPA_FAINT,
                          "heaptrack loads libstdc++ into any program, which adds its start-up "
                          "pool to those in C and Rust.");
}

/* ---- Functions, for programs ---- */

static void add_function(hpa_table *table, const diff_view *self, uint32_t id,
                         const hpa_changed_function *function, size_t folded)
{
    const hpa_diff *diff = &self->diff;
    int side = hpa_naming_side(function);
    const hpa_selection *selection = self->inputs[side]->selection;
    const hpa_symbol *symbol = &selection->symbols.items[function->symbols[side]];
    hpa_frame place = hpa_symbol_place(symbol);
    hpa_begin_row(table);
    hpa_add_cell(table, "id", NULL, 0, hpa_integer_cell(table->pool, id));
    hpa_add_cell(table, "name", NULL, 0,
                 folded ? hpa_remainder_cell(table->pool, folded, "function")
                        : hpa_symbol_cell(selection, function->symbols[side]));
    hpa_add_cell(table, "kind", NULL, 0,
                 hpa_text_cell(folded ? "remainder" : hpa_symbol_kind_name(symbol->kind)));
    hpa_add_cell(table, "count", NULL, 0,
                 hpa_cell_if(folded, hpa_integer_cell(table->pool, folded)));
    hpa_add_place_cells(table, &place);
    hpa_add_cell(table, "status", NULL, 0,
                 hpa_text_cell(folded ? NULL : hpa_change_names[function->kind]));
    hpa_add_cell(table, "change", NULL, 0, hpa_change_cell(diff, function->self));
    hpa_add_cell(table, "old-self", NULL, 0, hpa_side_cell(diff, function->self[HPA_OLD]));
    hpa_add_cell(table, "new-self", NULL, 0, hpa_side_cell(diff, function->self[HPA_NEWER]));
    hpa_add_cell(table, "old-total", NULL, 0,
                 hpa_cell_if(!folded, hpa_side_cell(diff, function->total[HPA_OLD])));
    hpa_add_cell(table, "new-total", NULL, 0,
                 hpa_cell_if(!folded, hpa_side_cell(diff, function->total[HPA_NEWER])));
}

static const hpa_table *function_table(const void *context)
{
    const diff_view *self = context;
    const hpa_diff *diff = &self->diff;
    hpa_cutoff cutoff = hpa_cutoff_of(self->options.limits, 0, 0);
    hpa_table *table = hpa_table_new(self->pool);
    hpa_changed_function rest = {0};
    add_function(table, self, 0, &rest, 1);
    hpa_drop_rows(table);
    HPA_EACH (id, diff->order) {
        const hpa_changed_function *function = &diff->functions.items[*id];
        bool is_shown = hpa_makes_the_cut(cutoff, table->row_count, hpa_distance(function->self),
                                          HPA_MAX(diff->totals[HPA_OLD], diff->totals[HPA_NEWER]));
        if (is_shown)
            add_function(table, self, *id, function, 0);
        for (int side = 0; !is_shown && side < HPA_SIDES; side++)
            rest.self[side] += function->self[side];
    }
    if (table->row_count < diff->order.count)
        add_function(table, self, (uint32_t)diff->functions.count, &rest,
                     diff->order.count - table->row_count);
    return table;
}

/* ---- Stacks ---- */

static void add_stack(const diff_view *self, const hpa_changed_stack *stack)
{
    const hpa_diff *diff = &self->diff;
    int side = stack->rows[HPA_NEWER] ? HPA_NEWER : HPA_OLD;
    const hpa_selection *selection = self->inputs[side]->selection;
    const hpa_row *row = stack->rows[side];
    hpa_numbers functions = {0};
    for (uint32_t level = 0; level < row->depth; level++)
        HPA_PUSH(self->pool, functions,
                 diff->function_of_symbol[side][hpa_symbol_at(selection, row, level)]);
    const char *site = selection->symbols.items[hpa_symbol_at(selection, row, 0)].shown,
               *callers = hpa_callers_text(selection->pool, selection, row, 1, SHOWN_FRAMES);
    hpa_table *table = self->stacks;
    hpa_begin_row(table);
    hpa_add_cell(table, "change", "Change", HPA_RIGHT, hpa_change_cell(diff, stack->values));
    hpa_add_cell(table, "old", "Old", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_side_cell(diff, stack->values[HPA_OLD]));
    hpa_add_cell(table, "new", "New", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_side_cell(diff, stack->values[HPA_NEWER]));
    hpa_add_cell(table, NULL, "Stack", HPA_CLIPPABLE,
                 hpa_text_cell(callers ? hpa_format(self->pool, "%s < %s", site, callers) : site));
    hpa_add_cell(table, "status", NULL, 0, hpa_text_cell(hpa_change_names[stack->kind]));
    hpa_add_cell(table, "functions", NULL, 0,
                 hpa_list_cell(self->pool, functions.items, functions.count));
    hpa_release(functions.items);
}

/* Returns how many changed stacks are left out. */
static size_t list_stacks(const diff_view *self)
{
    hpa_changed_stacks stacks = hpa_diff_stacks(&self->diff);
    hpa_cutoff cutoff = hpa_cutoff_of(self->options.limits, 0, USUAL_STACKS);
    bool lists_noise = self->options.limits.is_complete || self->options.limits.threshold.is_given;
    size_t worth_listing = 0;
    HPA_EACH (stack, stacks) {
        if (stack->kind < HPA_GREW && !lists_noise)
            continue;
        if (hpa_makes_the_cut(cutoff, worth_listing++, hpa_distance(stack->values),
                              HPA_MAX(self->diff.totals[HPA_OLD], self->diff.totals[HPA_NEWER])))
            add_stack(self, stack);
    }
    return worth_listing - self->stacks->row_count;
}

static void write_json(hpa_json *json, const void *context)
{
    const diff_view *self = context;
    hpa_json_table(json, "stacks", self->stacks);
    hpa_json_table(json, "figures", self->figures);
    hpa_json_table(json, "not-compared", self->not_compared);
}

static void add_blocks(hpa_document *document, const void *context)
{
    const diff_view *self = context;
    const hpa_measure *measure = &self->measures[HPA_NEWER];
    hpa_add_paragraph(document, HPA_STRONG, "%s", self->headline.sentence);
    if (measure->snapshot)
        hpa_add_paragraph(document, HPA_FAINT, "Old: %s. New: %s.",
                          hpa_measure_phrase(&self->measures[HPA_OLD]),
                          hpa_measure_phrase(measure));
    hpa_add_table(document, self->figures);
    hpa_add_table(document, hpa_changes_table(&self->diff, self->options.limits, USUAL_SITES));
    hpa_add_table(document, self->stacks);
    if (self->more_stacks)
        hpa_add_paragraph(document, HPA_FAINT, "%s changed; %s N lists them.",
                          hpa_counted(self->pool, self->more_stacks, "more stack"),
                          hpa_option_name(self->pool, "top"));
    add_caveats(document, self);
}

hpa_document *hpa_diff_view(const hpa_input *old, const hpa_input *newer,
                            const hpa_diff_options *options)
{
    hpa_pool *pool = newer->pool;
    diff_view *self = HPA_NEW(pool, diff_view, 1);
    *self = (diff_view){.pool = pool,
                        .options = *options,
                        .inputs = {old, newer},
                        .figures = hpa_table_new(pool),
                        .not_compared = hpa_table_new(pool),
                        .stacks = hpa_table_new(pool)};
    choose_measures(self);
    const hpa_measure *measure = &self->measures[HPA_NEWER];
    self->diff = hpa_diff_of(&self->measures[HPA_OLD], measure);
    compare_figures(self);
    self->more_stacks = list_stacks(self);

    hpa_document *document = hpa_document_new(pool);
    self->headline = hpa_headline_of_change(
        &self->diff, measure->snapshot ? "Live memory" : hpa_metric_table[measure->metric].title);
    hpa_add_field(document->fields, "unit",
                  hpa_text_cell(hpa_unit_name(pool, newer->profile, measure->dimension)));
    hpa_add_field(document->fields, "metric", hpa_text_cell(measure->name));
    hpa_add_field(document->fields, "old", hpa_side_cell(&self->diff, self->diff.totals[HPA_OLD]));
    hpa_add_field(document->fields, "new",
                  hpa_side_cell(&self->diff, self->diff.totals[HPA_NEWER]));
    hpa_add_field(document->fields, "precision", hpa_side_cell(&self->diff, self->diff.precision));
    hpa_add_field(document->fields, "message", hpa_text_cell(self->headline.sentence));
    hpa_add_cause_fields(document->fields, self->headline.site, &self->headline.cause);
    document->data_key = "functions";
    document->write_json = write_json;
    document->context = self;
    document->add_blocks = add_blocks;
    document->make_data = function_table;
    return document;
}
