#include "views/diff.h"

#include "measure/selection_peak.h"
#include "render/data.h"
#include "views/cause_cells.h"
#include "views/change.h"
#include "views/estimates.h"
#include "views/owners.h"

#include <math.h>

enum { USUAL_SITES = 15, USUAL_STACKS = 5, SHOWN_FRAMES = 5 };

typedef struct {
    hpa_pool *pool;
    const hpa_diff_result *diff;
    const hpa_diff_entry *whole;
    const hpa_measure *unit;
    hpa_row_limits limits;
    const hpa_profile *profiles[HPA_SIDES]; /* of each side's median run */
    hpa_table *totals, *not_compared;
    hpa_owners_block owners;
    hpa_buffer timed_titles; /* of the totals that are left out since they depend on the clock */
    double own_peak_change;  /* of filtered stacks */
    const char *headline;
} diff_view;

/* ---- The totals ---- */

static hpa_cell total_cell(const diff_view *self, const hpa_diff_total *total, int side,
                           hpa_dimension dimension)
{
    double median = (side == HPA_OLD ? total->old_values : total->new_values).median;
    hpa_cell cell =
        total->is_count
            ? hpa_integer_cell(self->pool, side == HPA_OLD ? total->old_count : total->new_count)
            : hpa_real_cell(self->pool, median, NULL);
    cell.text = hpa_amount_text(self->pool, self->profiles[side], dimension, median);
    return cell;
}

static void add_total(const diff_view *self, const hpa_diff_total *total, hpa_dimension dimension)
{
    hpa_table *table = self->totals;
    hpa_measure unit = {
        .pool = self->pool, .selection = self->unit->selection, .dimension = dimension};
    double old = total->old_values.median, newer = total->new_values.median;
    hpa_begin_row(table);
    hpa_add_cell(table, "metric", "", 0,
                 (hpa_cell){.kind = HPA_CELL_TEXT, .text = total->title, .data = total->metric});
    hpa_add_cell(table, "old", "Old", HPA_RIGHT, total_cell(self, total, HPA_OLD, dimension));
    hpa_add_spread_cells(table, &unit, "old", total->old_values);
    hpa_add_cell(table, "new", "New", HPA_RIGHT, total_cell(self, total, HPA_NEWER, dimension));
    hpa_add_spread_cells(table, &unit, "new", total->new_values);
    hpa_add_cell(table, "wall-clock", NULL, 0,
                 hpa_cell_if(total->is_wall_clock, hpa_flag_cell(true, NULL)));
    hpa_add_cell(table, NULL, "Change", HPA_RIGHT,
                 hpa_toned(fabs(newer - old) <= total->noise || total->is_wall_clock ? HPA_PLAIN
                           : newer > old                                             ? HPA_BAD
                                                                                     : HPA_GOOD,
                           hpa_text_cell(hpa_change_text(&unit, old, newer))));
    hpa_add_cell(table, NULL, "", HPA_RIGHT,
                 hpa_text_cell(hpa_change_percent(self->pool, old, newer)));
}

/* People see the mean in place of spacetime, and nothing that depends on the machine's speed,
 * unless they asked for that metric. */
static void list_totals(diff_view *self)
{
    bool is_complete = self->limits.is_complete;
    const hpa_diff_total *total;
    for (size_t i = 0; (total = hpa_diff_total_at(self->diff, i)); i++) {
        bool is_spacetime = hpa_same(total->metric, hpa_metric_table[HPA_SPACETIME].name),
             is_wanted = is_complete || hpa_same(total->metric, self->unit->name);
        if (total->why_not_compared) {
            hpa_begin_row(self->not_compared);
            hpa_add_cell(self->not_compared, "metric", NULL, 0, hpa_text_cell(total->metric));
            hpa_add_cell(self->not_compared, "reason", NULL, 0,
                         hpa_text_cell(total->why_not_compared));
        } else if (is_wanted || (!is_spacetime && !total->is_wall_clock)) {
            add_total(self, total, self->diff->totals.items[i].dimension);
        } else if (!is_spacetime) {
            hpa_append_item(self->pool, &self->timed_titles, " and ", total->title);
        }
        if (hpa_same(total->metric, HPA_OWN_PEAK_NAME))
            self->own_peak_change = total->new_values.median - total->old_values.median;
    }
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
    if (self->timed_titles.count)
        hpa_add_paragraph(document, HPA_FAINT,
                          "Not shown: %.*s, which can change with the load on the machine. Give "
                          "several runs of each build to compare that.",
                          (int)self->timed_titles.count, self->timed_titles.items);
    const hpa_profile *old = self->profiles[HPA_OLD], *newer = self->profiles[HPA_NEWER];
    if (hpa_knows(old, HPA_FACT_REALLOC_STAYS) != hpa_knows(newer, HPA_FACT_REALLOC_STAYS))
        hpa_add_paragraph(document, HPA_FAINT,
                          "DHAT counts a reallocated block where it was first allocated, and other "
                          "profilers where "
                          "it was last reallocated, so memory may seem to move between sites.");
    if (old->format_traits.loads_libstdcxx != newer->format_traits.loads_libstdcxx)
        hpa_add_paragraph(
            document, HPA_FAINT,
            "heaptrack itself loads libstdc++, which allocates about 71 KiB at start-up. "
            "In a C or Rust program, only heaptrack's profile has that memory.");
}

/* ---- Functions, for programs ---- */

/* A row with `folded` functions stands for those that are not listed. */
static void add_function(hpa_table *table, const diff_view *self, const hpa_diff_entry *entry,
                         size_t folded)
{
    const hpa_measure *unit = self->unit;
    const hpa_function *function = hpa_named_function(entry);
    hpa_frame place = {.file = function->file, .module = function->module, .line = function->line};
    hpa_begin_row(table);
    hpa_add_cell(table, "id", NULL, 0, hpa_integer_cell(table->pool, entry->id));
    hpa_add_cell(table, "name", NULL, 0,
                 folded ? hpa_remainder_cell(table->pool, folded, "function")
                        : hpa_symbol_cell(self->diff->measures[hpa_named_side(entry)]->selection,
                                          function->id));
    hpa_add_cell(table, "kind", NULL, 0, hpa_text_cell(function->kind));
    hpa_add_cell(table, "count", NULL, 0,
                 hpa_cell_if(folded, hpa_integer_cell(table->pool, folded)));
    hpa_add_place_cells(table, &place);
    hpa_add_cell(table, "status", NULL, 0, hpa_text_cell(entry->status));
    hpa_add_cell(table, "renamed-from", NULL, HPA_JSON_ONLY,
                 hpa_text_cell(entry->is_renamed ? entry->old_function->name : NULL));
    hpa_add_cell(table, "moved-from", NULL, HPA_JSON_ONLY,
                 hpa_text_cell(entry->is_moved ? entry->old_function->file : NULL));
    hpa_add_cell(table, "noise", NULL, HPA_JSON_ONLY,
                 hpa_cell_if(entry->noise, hpa_rounded_cell(unit, entry->noise)));
    hpa_add_cell(table, "change", NULL, 0, hpa_signed_cell(unit, entry->old_self, entry->new_self));
    hpa_add_cell(table, "old-self", NULL, 0, hpa_rounded_cell(unit, entry->old_self));
    hpa_add_cell(table, "new-self", NULL, 0, hpa_rounded_cell(unit, entry->new_self));
    hpa_add_cell(table, "old-total", NULL, 0,
                 hpa_cell_if(!folded, hpa_rounded_cell(unit, entry->old_total)));
    hpa_add_cell(table, "new-total", NULL, 0,
                 hpa_cell_if(!folded, hpa_rounded_cell(unit, entry->new_total)));
}

static bool makes_the_cut(const diff_view *self, hpa_cutoff cutoff, size_t rank, uint64_t old,
                          uint64_t newer)
{
    return hpa_makes_the_cut(cutoff, rank, hpa_distance_between(old, newer),
                             HPA_MAX(self->whole->old_total, self->whole->new_total));
}

static const hpa_table *function_table(const void *context)
{
    static const hpa_function REMAINDER = {.kind = "remainder"};
    const diff_view *self = context;
    hpa_cutoff cutoff = hpa_cutoff_of(self->limits, 0, 0);
    hpa_table *table = hpa_table_new(self->pool);
    hpa_diff_entry rest = {.id = self->diff->function_ids, .old_function = &REMAINDER};
    add_function(table, self, &rest, 1);
    hpa_drop_rows(table);
    size_t folded = 0;
    const hpa_diff_entry *entry;
    for (size_t i = 1; (entry = hpa_diff_at(self->diff, i)); i++) {
        if (makes_the_cut(self, cutoff, table->row_count, entry->old_self, entry->new_self)) {
            add_function(table, self, entry, 0);
            continue;
        }
        folded++;
        rest.old_self += entry->old_self;
        rest.new_self += entry->new_self;
    }
    if (folded)
        add_function(table, self, &rest, folded);
    return table;
}

/* ---- Stacks ---- */

/* For programs: every function of the stack. */
static void add_whole_stack(hpa_table *table, const diff_view *self, size_t index)
{
    const hpa_diff_stack *stack = hpa_diff_stack_at(self->diff, index);
    hpa_numbers functions = {0};
    for (size_t level = 0; level < stack->depth; level++)
        HPA_PUSH(self->pool, functions, hpa_diff_stack_function(self->diff, index, level));
    hpa_add_cell(table, "status", NULL, 0, hpa_text_cell(stack->status));
    hpa_add_cell(table, "functions", NULL, 0,
                 hpa_list_cell(self->pool, functions.items, functions.count));
    hpa_release(functions.items);
}

/* For people: the site and its nearest callers. */
static void add_short_stack(hpa_table *table, const diff_view *self,
                            const hpa_compared_stack *stack)
{
    const hpa_selection *selection = self->diff->measures[stack->side]->selection;
    const hpa_row *row = stack->row;
    const char *site = selection->symbols.items[hpa_symbol_at(selection, row, 0)].shown,
               *callers = hpa_callers_text(selection->pool, selection, row, 1, SHOWN_FRAMES);
    hpa_add_cell(
        table, NULL, "Stack", HPA_WRAPPED,
        hpa_callers_cell(self->pool, (hpa_callers){selection, row, 0, row->depth - 1, 0},
                         callers ? hpa_format(self->pool, "%s < %s", site, callers) : site));
}

typedef struct {
    hpa_table *table;
    size_t left_out; /* stacks that changed, and have no row */
} stack_list;

/* People get one row for all stacks that would look the same to them. */
static stack_list list_stacks(const diff_view *self, bool is_for_people)
{
    hpa_compared_stacks stacks =
        is_for_people ? hpa_list_short_stacks(self->diff, SHOWN_FRAMES) : self->diff->stacks;
    hpa_cutoff cutoff = hpa_cutoff_of(self->limits, 0, USUAL_STACKS);
    bool lists_noise = self->limits.is_complete || self->limits.threshold.is_given;
    hpa_table *table = hpa_table_new(self->pool);
    size_t worth_listing = 0;
    for (size_t i = 0; i < stacks.count; i++) {
        const hpa_diff_stack *stack = &stacks.items[i].entry;
        if ((stack->change < HPA_GREW && !lists_noise)
            || !makes_the_cut(self, cutoff, worth_listing++, stack->old_value, stack->new_value))
            continue;
        hpa_begin_row(table);
        hpa_add_cell(table, "change", "Change", HPA_RIGHT,
                     hpa_signed_cell(self->unit, stack->old_value, stack->new_value));
        hpa_add_cell(table, "old", "Old", HPA_RIGHT | HPA_OPTIONAL,
                     hpa_rounded_cell(self->unit, stack->old_value));
        hpa_add_cell(table, "new", "New", HPA_RIGHT | HPA_OPTIONAL,
                     hpa_rounded_cell(self->unit, stack->new_value));
        if (is_for_people)
            add_short_stack(table, self, &stacks.items[i]);
        else
            add_whole_stack(table, self, i);
    }
    return (stack_list){table, worth_listing - table->row_count};
}

/* ---- The headline ---- */

static const char *headline_of(const diff_view *self)
{
    const hpa_measure *unit = self->unit;
    const hpa_diff_entry *whole = self->whole;
    if (unit->snapshot)
        return hpa_change_sentence(self->diff, "Live memory");
    bool is_share_of_peak = unit->selection->is_filtered && unit->metric == HPA_PEAK_BYTES;
    hpa_buffer text = {0};
    hpa_append_string(
        self->pool, &text,
        hpa_change_sentence(self->diff, is_share_of_peak
                                            ? "At the whole heap's peak, the selection"
                                            : hpa_compared_title(unit->selection, unit->metric)));
    if (is_share_of_peak && self->own_peak_change != 0
        && self->own_peak_change != (double)whole->new_total - (double)whole->old_total)
        hpa_append_format(self->pool, &text, " Its own peak changed by %s.",
                          hpa_change_text(unit, 0, self->own_peak_change));
    if (whole->hidden_growth > 0)
        hpa_append_format(
            self->pool, &text,
            " Stacks that the profiler left out or cut short, and that may belong to the "
            "selection, grew by %s.",
            hpa_amount_text(self->pool, self->profiles[HPA_NEWER], unit->dimension,
                            whole->hidden_growth));
    return hpa_buffer_string(self->pool, &text);
}

static const char *other_metric_sentence(const hpa_diff_result *diff)
{
    return hpa_change_sentence(diff, hpa_compared_title(diff->unit.selection, diff->unit.metric));
}

static void write_json(hpa_json *json, const void *context)
{
    const diff_view *self = context;
    hpa_json_owners(json, self->owners);
    hpa_json_table(json, "stacks", list_stacks(self, false).table);
    hpa_json_table(json, "figures", self->totals);
    hpa_json_table(json, "not-compared", self->not_compared);
}

static void add_noise(hpa_document *document, const diff_view *self)
{
    const char *noise = hpa_rounded_cell(self->unit, self->whole->noise).text;
    if (self->whole->old_runs + self->whole->new_runs > HPA_SIDES)
        hpa_add_paragraph(document, HPA_FAINT, "%s; a change of up to %s is noise.",
                          hpa_runs_text(self->pool, self->whole->old_runs, self->whole->new_runs),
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
    const hpa_diff_result *pressing = hpa_more_pressing_change(self->diff);
    if (pressing)
        hpa_add_paragraph(document, HPA_STRONG, "%s %s %s shows more.",
                          other_metric_sentence(pressing), hpa_option_name(self->pool, "metric"),
                          pressing->unit.name);
    hpa_add_paragraph(document, pressing ? HPA_PLAIN : HPA_STRONG, "%s", self->headline);
    if (measure->snapshot)
        hpa_add_paragraph(document, HPA_FAINT, "Old: %s. New: %s.",
                          hpa_measure_phrase(self->diff->measures[HPA_OLD]),
                          hpa_measure_phrase(measure));
    add_noise(document, self);
    hpa_add_table(document, self->totals);
    hpa_add_table(document, self->owners.table);
    hpa_add_table(document, hpa_changes_table(self->diff, self->limits, USUAL_SITES));
    stack_list stacks = list_stacks(self, true);
    hpa_add_table(document, stacks.table);
    if (stacks.left_out)
        hpa_add_paragraph(document, HPA_FAINT, "%s changed; %s N lists them.",
                          hpa_counted(self->pool, stacks.left_out, "more stack"),
                          hpa_option_name(self->pool, "top"));
    add_caveats(document, self);
}

hpa_document *hpa_changes_view(hpa_pool *pool, const hpa_diff_result *diff, hpa_row_limits limits)
{
    const hpa_diff_entry *whole = hpa_diff_at(diff, 0), *site = whole->main_change;
    const hpa_profile *old = diff->measures[HPA_OLD]->selection->profile,
                      *newer = diff->measures[HPA_NEWER]->selection->profile;
    const hpa_measure *unit = &diff->unit;
    diff_view *self = HPA_NEW(pool, diff_view, 1);
    *self = (diff_view){.pool = pool,
                        .diff = diff,
                        .whole = whole,
                        .unit = unit,
                        .limits = limits,
                        .profiles = {old, newer},
                        .totals = hpa_table_new(pool),
                        .not_compared = hpa_table_new(pool),
                        .owners = hpa_change_owners_block_of(pool, diff)};
    list_totals(self);
    self->headline = headline_of(self);

    hpa_document *document = hpa_document_new(pool);
    hpa_table *fields = document->fields;
    hpa_add_field(fields, "unit", hpa_text_cell(whole->measured->unit));
    hpa_add_field(fields, "metric", hpa_text_cell(whole->measured->metric));
    hpa_add_field(fields, "old", hpa_rounded_cell(unit, whole->old_total));
    hpa_add_field(fields, "new", hpa_rounded_cell(unit, whole->new_total));
    hpa_add_field(fields, "precision", hpa_rounded_cell(unit, whole->precision));
    hpa_add_field(fields, "noise", hpa_cell_if(whole->noise, hpa_rounded_cell(unit, whole->noise)));
    hpa_add_field(fields, "message", hpa_text_cell(self->headline));
    hpa_add_cause_fields(fields, site ? hpa_named_function(site)->name : NULL,
                         hpa_cause_or_none(site ? site->cause : NULL));
    hpa_mark_estimates(document, hpa_is_sampled(old) ? old : newer);
    document->data_key = "functions";
    document->write_json = write_json;
    document->context = self;
    document->add_blocks = add_blocks;
    document->make_data = function_table;
    return document;
}
