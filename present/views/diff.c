#include "views/diff.h"

#include "analysis/bounds.h"
#include "measure/selection_peak.h"
#include "measure/spacetime.h"
#include "render/data.h"
#include "views/cause_cells.h"
#include "views/change.h"
#include "views/estimates.h"

#include <math.h>

enum { USUAL_SITES = 15, USUAL_STACKS = 5, SHOWN_FRAMES = 5 };

typedef struct {
    hpa_pool *pool;
    const hpa_diff_result *result;
    hpa_row_limits limits;
    hpa_runs runs[HPA_SIDES];
    const hpa_measures *measures;       /* by side */
    const hpa_input *inputs[HPA_SIDES]; /* each side's middle run */
    const hpa_diff *diff;
    hpa_table *figures, *not_compared, *stacks;
    size_t more_stacks;     /* that changed, and have no row */
    double own_peak_change; /* of filtered stacks */
    hpa_change_headline headline;
} diff_view;

/* ---- The headline figures ---- */

/* Figures of the whole are columns, or else one of these. */
typedef enum { COLUMN, LIVE, OWN_PEAK, MEAN, SPACETIME, OVERHEAD } figure_kind;

typedef struct {
    figure_kind kind;
    const char *key, *title;
    hpa_dimension dimension;
    hpa_metric metric;
} figure;

static const hpa_snapshot *shown_snapshot(const hpa_measure *run)
{
    return run->snapshot ? run->snapshot
                         : hpa_largest_snapshot(&run->selection->profile->snapshots, false);
}

/* A count as an integer cell, and anything else as a real one; absent if the run lacks it. */
static hpa_cell figure_of(hpa_pool *pool, const hpa_measure *run, figure which, double *value)
{
    const hpa_selection *selection = run->selection;
    if (which.kind == MEAN || which.kind == SPACETIME) {
        hpa_spacetime spacetime = hpa_spacetime_of(pool, selection);
        *value = spacetime.heap
                 / (which.kind == MEAN && spacetime.duration > 0 ? spacetime.duration : 1);
        return hpa_cell_if(which.kind == SPACETIME || spacetime.duration > 0,
                           hpa_real_cell(pool, *value, NULL));
    }
    if (which.kind == OVERHEAD
        && (!shown_snapshot(run) || !hpa_knows(selection->profile, HPA_FACT_HAS_OVERHEAD)))
        return (hpa_cell){0};
    const hpa_selection_peak *own =
        which.kind == OWN_PEAK ? hpa_selection_peak_of(pool, selection) : NULL;
    if (which.kind == OWN_PEAK && (!own || own->bounds.lower < own->bounds.upper))
        return (hpa_cell){0};
    uint64_t count = which.kind == COLUMN ? selection->totals[which.metric]
                     : own                ? own->bounds.lower
                     : which.kind == LIVE ? run->total
                                          : shown_snapshot(run)->extra;
    *value = (double)count;
    return hpa_integer_cell(pool, count);
}

static bool has_several_runs(const diff_view *self)
{
    return self->runs[HPA_OLD].count + self->runs[HPA_NEWER].count > HPA_SIDES;
}

/* The median over a side's runs. Absent if any of them lacks the figure. */
static hpa_cell side_figure(const diff_view *self, int side, figure which, hpa_spread *spread)
{
    const hpa_measures *runs = &self->measures[side];
    double *values = HPA_NEW(self->pool, double, runs->count);
    hpa_cell cell = {0};
    HPA_EACH (run, *runs)
        if (!(cell = figure_of(self->pool, run, which, &values[run - runs->items])).kind)
            return cell;
    *spread = hpa_spread_of(values, runs->count);
    if (runs->count > 1)
        cell = cell.kind == HPA_CELL_INTEGER
                   ? hpa_integer_cell(self->pool, (uint64_t)fmin(spread->median, 0x1.fp63))
                   : hpa_real_cell(self->pool, spread->median, NULL);
    cell.text =
        hpa_amount_text(self->pool, self->inputs[side]->profile, which.dimension, spread->median);
    return cell;
}

/* Returns the change of the medians; 0 if a side lacks the figure. */
static double add_figure(const diff_view *self, figure which)
{
    hpa_table *table = self->figures;
    hpa_spread spreads[HPA_SIDES] = {{0}};
    hpa_cell cells[] = {side_figure(self, HPA_OLD, which, &spreads[HPA_OLD]),
                        side_figure(self, HPA_NEWER, which, &spreads[HPA_NEWER])};
    if (!cells[HPA_OLD].kind || !cells[HPA_NEWER].kind)
        return 0;
    hpa_measure unit = {.pool = self->pool,
                        .selection = self->inputs[HPA_NEWER]->selection,
                        .dimension = which.dimension};
    double old = spreads[HPA_OLD].median, newer = spreads[HPA_NEWER].median;
    bool is_noise = fabs(newer - old) <= hpa_run_noise(spreads[HPA_OLD], spreads[HPA_NEWER]);
    hpa_begin_row(table);
    hpa_add_cell(table, "metric", "", 0,
                 (hpa_cell){.kind = HPA_CELL_TEXT, .text = which.title, .data = which.key});
    hpa_add_cell(table, "old", "Old", HPA_RIGHT, cells[HPA_OLD]);
    hpa_add_spread_cells(table, &unit, "old", spreads[HPA_OLD]);
    hpa_add_cell(table, "new", "New", HPA_RIGHT, cells[HPA_NEWER]);
    hpa_add_spread_cells(table, &unit, "new", spreads[HPA_NEWER]);
    hpa_add_cell(table, NULL, "Change", HPA_RIGHT,
                 hpa_toned(is_noise      ? HPA_PLAIN
                           : newer > old ? HPA_BAD
                                         : HPA_GOOD,
                           hpa_text_cell(hpa_change_text(&unit, old, newer))));
    hpa_add_cell(table, NULL, "", HPA_RIGHT,
                 hpa_text_cell(hpa_change_percent(self->pool, old, newer)));
    return newer - old;
}

static const char *why_not_comparable(const diff_view *self, hpa_metric metric)
{
    HPA_EACH (old, self->runs[HPA_OLD]) {
        HPA_EACH (newer, self->runs[HPA_NEWER]) {
            const char *reason =
                hpa_why_not_comparable(self->pool, old->profile, newer->profile, metric);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

static const char *title_of(const hpa_selection *selection, hpa_metric metric)
{
    return metric == HPA_PEAK_BYTES && selection->is_filtered
               ? "At the peak"
               : hpa_metric_of(selection->profile, metric)->title;
}

static void compare_figures(diff_view *self)
{
    const hpa_selection *old = self->inputs[HPA_OLD]->selection,
                        *newer = self->inputs[HPA_NEWER]->selection;
    const hpa_measure *measure = self->diff->measures[HPA_NEWER];
    if (measure->snapshot)
        add_figure(self, (figure){LIVE, "live-bytes", "Live", HPA_IN_BYTES, HPA_NO_METRIC});
    else if (!why_not_comparable(self, HPA_PEAK_BYTES))
        self->own_peak_change = add_figure(
            self, (figure){OWN_PEAK, HPA_OWN_PEAK_NAME, "Own peak", HPA_IN_BYTES, HPA_NO_METRIC});
    for (hpa_metric metric = 0; metric < HPA_COLUMNS && !measure->snapshot; metric++) {
        const hpa_metric_info *info =
            hpa_metric_of((hpa_has(newer->profile, metric) ? newer : old)->profile, metric);
        if (!info->adds_up || (!hpa_has(old->profile, metric) && !hpa_has(newer->profile, metric)))
            continue;
        const char *reason = why_not_comparable(self, metric);
        if (reason) {
            hpa_begin_row(self->not_compared);
            hpa_add_cell(self->not_compared, "metric", NULL, 0, hpa_text_cell(info->name));
            hpa_add_cell(self->not_compared, "reason", NULL, 0, hpa_text_cell(reason));
        } else if (metric != HPA_SPACETIME) {
            add_figure(self, (figure){COLUMN, info->name, title_of(newer, metric), info->dimension,
                                      metric});
        } else {
            add_figure(self, (figure){MEAN, "mean-bytes", "Mean", HPA_IN_BYTES, metric});
            if (measure->metric == metric || self->limits.is_complete)
                add_figure(self,
                           (figure){SPACETIME, info->name, info->title, info->dimension, metric});
        }
    }
    if (!newer->is_filtered)
        add_figure(self,
                   (figure){OVERHEAD, "extra-bytes", "Overhead", HPA_IN_BYTES, HPA_NO_METRIC});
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
    const hpa_diff *diff = self->diff;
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
    hpa_add_cell(table, "renamed-from", NULL, HPA_JSON_ONLY,
                 hpa_text_cell(hpa_former_name(diff, function, HPA_RENAMED)));
    hpa_add_cell(table, "moved-from", NULL, HPA_JSON_ONLY,
                 hpa_text_cell(hpa_former_name(diff, function, HPA_MOVED)));
    hpa_add_cell(table, "noise", NULL, HPA_JSON_ONLY,
                 hpa_cell_if(function->noise, hpa_side_cell(diff, function->noise)));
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
    const hpa_diff *diff = self->diff;
    hpa_cutoff cutoff = hpa_cutoff_of(self->limits, 0, 0);
    hpa_table *table = hpa_table_new(self->pool);
    hpa_changed_function rest = {0};
    add_function(table, self, 0, &rest, 1);
    hpa_drop_rows(table);
    const hpa_diff_entry *whole = hpa_diff_at(self->result, 0);
    HPA_EACH (id, diff->order) {
        const hpa_changed_function *function = &diff->functions.items[*id];
        bool is_shown = hpa_makes_the_cut(cutoff, table->row_count, hpa_distance(function->self),
                                          HPA_MAX(whole->old_total, whole->new_total));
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
    const hpa_diff *diff = self->diff;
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
    hpa_add_cell(
        table, NULL, "Stack", HPA_CLIPPABLE,
        hpa_callers_cell(self->pool, (hpa_callers){selection, row, 0, row->depth - 1, 0},
                         callers ? hpa_format(self->pool, "%s < %s", site, callers) : site));
    hpa_add_cell(table, "status", NULL, 0, hpa_text_cell(hpa_change_names[stack->kind]));
    hpa_add_cell(table, "functions", NULL, 0,
                 hpa_list_cell(self->pool, functions.items, functions.count));
    hpa_release(functions.items);
}

/* Returns how many changed stacks are left out. */
static size_t list_stacks(const diff_view *self)
{
    hpa_changed_stacks stacks = hpa_diff_stacks(self->diff);
    hpa_cutoff cutoff = hpa_cutoff_of(self->limits, 0, USUAL_STACKS);
    bool lists_noise = self->limits.is_complete || self->limits.threshold.is_given;
    size_t worth_listing = 0;
    HPA_EACH (stack, stacks) {
        if (stack->kind < HPA_GREW && !lists_noise)
            continue;
        if (hpa_makes_the_cut(cutoff, worth_listing++, hpa_distance(stack->values),
                              HPA_MAX(self->diff->totals[HPA_OLD], self->diff->totals[HPA_NEWER])))
            add_stack(self, stack);
    }
    return worth_listing - self->stacks->row_count;
}

/* ---- The headline ---- */

/* What the change of filtered stacks does not show: the growth of incomplete stacks. */
static const char *hidden_growth_text(const diff_view *self)
{
    const hpa_diff *diff = self->diff;
    hpa_figure figures[HPA_SIDES];
    for (int side = 0; side < HPA_SIDES; side++) {
        hpa_part part = hpa_part_of(self->pool, diff->measures[side]->selection, NULL);
        figures[side] = hpa_figure_of(self->pool, &part, diff->measures[side]->metric, false);
    }
    double hidden = hpa_growth_bounds(self->pool, &figures[HPA_OLD], &figures[HPA_NEWER]).upper
                    - (figures[HPA_NEWER].value - figures[HPA_OLD].value);
    if (!isfinite(hidden) || hidden <= (double)diff->precision * diff->scale)
        return "";
    return hpa_format(self->pool,
                      " Stacks that the profiler left out or cut short, and that may belong to the "
                      "selection, grew by %s.",
                      hpa_amount_text(self->pool, self->inputs[HPA_NEWER]->profile,
                                      diff->measures[HPA_NEWER]->dimension, hidden));
}

static hpa_change_headline headline_of(const diff_view *self)
{
    const hpa_diff *diff = self->diff;
    const hpa_measure *measure = diff->measures[HPA_NEWER];
    const hpa_selection *selection = measure->selection;
    if (measure->snapshot || !selection->is_filtered)
        return hpa_headline_of_change(
            diff, measure->snapshot ? "Live memory" : title_of(selection, measure->metric));
    bool is_at_peak = measure->metric == HPA_PEAK_BYTES;
    hpa_change_headline headline =
        hpa_headline_of_change(diff, is_at_peak ? "At the whole heap's peak, the selection"
                                                : title_of(selection, measure->metric));
    bool own_peak_differs =
        is_at_peak && self->own_peak_change != 0
        && self->own_peak_change != (double)diff->totals[HPA_NEWER] - (double)diff->totals[HPA_OLD];
    headline.sentence =
        hpa_format(self->pool, "%s%s%s", headline.sentence,
                   own_peak_differs ? hpa_format(self->pool, " Its own peak changed by %s.",
                                                 hpa_change_text(measure, 0, self->own_peak_change))
                                    : "",
                   selection->options.focus.count ? hidden_growth_text(self) : "");
    return headline;
}

static void write_json(hpa_json *json, const void *context)
{
    const diff_view *self = context;
    hpa_json_table(json, "stacks", self->stacks);
    hpa_json_table(json, "figures", self->figures);
    hpa_json_table(json, "not-compared", self->not_compared);
}

static void add_noise(hpa_document *document, const diff_view *self)
{
    const char *noise = hpa_side_cell(self->diff, self->diff->noise).text;
    if (has_several_runs(self))
        hpa_add_paragraph(
            document, HPA_FAINT, "%s; the noise is %s.",
            hpa_runs_text(self->pool, self->runs[HPA_OLD].count, self->runs[HPA_NEWER].count),
            noise);
    if (document->is_estimate)
        hpa_add_paragraph(document, HPA_FAINT,
                          "All figures are " HPA_ESTIMATED ", and the total can change by %s by "
                          "chance.",
                          noise);
}

static void add_blocks(hpa_document *document, const void *context)
{
    const diff_view *self = context;
    const hpa_measure *measure = self->diff->measures[HPA_NEWER];
    hpa_add_paragraph(document, HPA_STRONG, "%s", self->headline.sentence);
    if (measure->snapshot)
        hpa_add_paragraph(document, HPA_FAINT, "Old: %s. New: %s.",
                          hpa_measure_phrase(self->diff->measures[HPA_OLD]),
                          hpa_measure_phrase(measure));
    add_noise(document, self);
    hpa_add_table(document, self->figures);
    hpa_add_table(document, hpa_changes_table(self->diff, self->limits, USUAL_SITES));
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
    const hpa_runs runs[] = {{(hpa_input *)old, 1, 0}, {(hpa_input *)newer, 1, 0}};
    const hpa_selections selections[] = {hpa_selections_of(newer->pool, &runs[HPA_OLD]),
                                         hpa_selections_of(newer->pool, &runs[HPA_NEWER])};
    return hpa_runs_diff_view(runs, hpa_list_changes(newer->pool, selections, options->choices),
                              options->limits);
}

hpa_document *hpa_runs_diff_view(const hpa_runs runs[HPA_SIDES], const hpa_diff_result *result,
                                 hpa_row_limits limits)
{
    hpa_pool *pool = runs[HPA_NEWER].items->pool;
    diff_view *self = HPA_NEW(pool, diff_view, 1);
    *self = (diff_view){.pool = pool,
                        .result = result,
                        .limits = limits,
                        .measures = result->measures,
                        .diff = &result->diff,
                        .runs = {runs[HPA_OLD], runs[HPA_NEWER]},
                        .figures = hpa_table_new(pool),
                        .not_compared = hpa_table_new(pool),
                        .stacks = hpa_table_new(pool)};
    for (int side = 0; side < HPA_SIDES; side++)
        self->inputs[side] =
            &runs[side].items[self->diff->measures[side] - self->measures[side].items];
    const hpa_input *old = self->inputs[HPA_OLD], *newer = self->inputs[HPA_NEWER];
    const hpa_measure *measure = self->diff->measures[HPA_NEWER];
    compare_figures(self);
    self->more_stacks = list_stacks(self);

    hpa_document *document = hpa_document_new(pool);
    self->headline = headline_of(self);
    hpa_add_field(document->fields, "unit",
                  hpa_text_cell(hpa_unit_name(pool, newer->profile, measure->dimension)));
    hpa_add_field(document->fields, "metric", hpa_text_cell(measure->name));
    hpa_add_field(document->fields, "old", hpa_side_cell(self->diff, self->diff->totals[HPA_OLD]));
    hpa_add_field(document->fields, "new",
                  hpa_side_cell(self->diff, self->diff->totals[HPA_NEWER]));
    hpa_add_field(document->fields, "precision", hpa_side_cell(self->diff, self->diff->precision));
    hpa_add_field(document->fields, "noise",
                  hpa_cell_if(self->diff->noise, hpa_side_cell(self->diff, self->diff->noise)));
    hpa_add_field(document->fields, "message", hpa_text_cell(self->headline.sentence));
    hpa_add_cause_fields(document->fields, self->headline.site, &self->headline.cause);
    hpa_mark_estimates(document, hpa_is_sampled(old->profile) ? old->profile : newer->profile);
    document->data_key = "functions";
    document->write_json = write_json;
    document->context = self;
    document->add_blocks = add_blocks;
    document->make_data = function_table;
    return document;
}
