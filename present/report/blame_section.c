#include "report/blame_section.h"

#include "report/baseline.h"
#include "report/function_places.h"
#include "report/tables.h"

#include <math.h>

enum {
    USUAL_NEIGHBOUR_SCALE = 10000,
    LEAST_NEIGHBOUR_SCALE = 16,
    USUAL_EDGES = 1800,
    FEWEST_NEIGHBOURS = 2
};

enum { MOST_SEARCHED_PLACES = 64 };

typedef struct {
    hpa_change of[HPA_MOST_BLAME_COLUMNS];
} changes;

typedef struct {
    const hpa_page *page;
    const hpa_blame_plan *plan;
    const char *classes[HPA_MOST_BLAME_COLUMNS][2]; /* of each column's value and its blocks */
    size_t neighbour_scale;
    hpa_blame_table rows;
    double *old_edges[HPA_MOST_BLAME_COLUMNS]; /* by neighbour's symbol; 0 between entries */
    const hpa_function_places *lines;
} writer;

/* `entry` is the function in its own row, which also has shares and margins; or HPA_NONE. */
static void write_amounts(const writer *self, const hpa_amount *amounts, const changes *changed,
                          hpa_symbol_id entry)
{
    const hpa_page *page = self->page;
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const hpa_breakdown *breakdown = self->plan->breakdowns[i];
        hpa_cell value = hpa_exact_cell(&breakdown->measure, amounts[i].value);
        hpa_html_open(page, "td", self->classes[i][0]);
        if (amounts[i].value)
            hpa_write_value(page, &value);
        hpa_html_text(page, value.text);
        hpa_cell change = hpa_notable_difference(breakdown->diff, changed->of[i]);
        if (change.text)
            hpa_html_element(page, "small",
                             hpa_format(page->pool, "change %s", hpa_tone_class(change.tone)),
                             change.text);
        if (entry != HPA_NONE && hpa_measure_period(&breakdown->measure))
            hpa_html_element(
                page, "small", "margin",
                hpa_plus_minus_cell(page->pool, amounts[i].value,
                                    hpa_blamed(self->plan->blames[i], entry)->total_margin)
                    .text);
        if (entry != HPA_NONE && amounts[i].value)
            hpa_html_element(
                page, "small", NULL,
                hpa_percent(page->pool, hpa_ratio(amounts[i].value, breakdown->measure.total)));
        hpa_html_close(page);
        if (breakdown->measure.blocks)
            hpa_write_figure(page, self->classes[i][1],
                             hpa_integer_cell(page->pool, amounts[i].blocks));
    }
}

/* ---- Callers and callees ---- */

/* The larger a function, the more of its callers and callees are named. */
static size_t most_neighbours(const hpa_blame_plan *plan, hpa_symbol_id symbol, size_t scale)
{
    return scale == SIZE_MAX
               ? SIZE_MAX
               : FEWEST_NEIGHBOURS + (size_t)((double)scale * sqrt(plan->shares[symbol]));
}

/* Adds the baseline's edges of `symbol` to old_edges, or with `clears` takes them out again. */
static void load_old_edges(const writer *self, hpa_symbol_id symbol, bool callers, bool clears)
{
    for (size_t column = 0; column < self->plan->column_count; column++) {
        const hpa_diff_result *diff = self->plan->breakdowns[column]->diff;
        const hpa_diff_entry *own = hpa_changed_symbol(self->plan->breakdowns[column], symbol);
        if (!own || !own->old_function)
            continue;
        const hpa_blame_entry *old =
            hpa_blamed(self->plan->old_blames[column], own->old_function->id);
        for (const hpa_call *const *edge = hpa_calls_of(old, callers); *edge; edge++) {
            hpa_symbol_id same = hpa_symbol_of_entry(
                hpa_entry_of_symbol(diff, HPA_OLD, (*edge)->function->id), HPA_NEWER);
            if (same == HPA_NONE)
                continue;
            double *sum = &self->old_edges[column][same];
            *sum = clears ? 0 : *sum + hpa_real_value(diff->measures[HPA_OLD], (*edge)->value);
        }
    }
}

/* The change in the edges between `symbol` and `count` of its neighbours. */
static changes edge_changes(const writer *self, hpa_symbol_id symbol, const hpa_blame_row *rows,
                            size_t count)
{
    changes sums = {0};
    for (size_t column = 0; column < self->plan->column_count; column++) {
        const hpa_breakdown *breakdown = self->plan->breakdowns[column];
        for (const hpa_blame_row *row = rows; breakdown->diff && row < rows + count; row++) {
            bool is_matched =
                hpa_changed_symbol(breakdown, symbol) && hpa_changed_symbol(breakdown, row->symbol);
            sums.of[column].old += is_matched ? self->old_edges[column][row->symbol] : NAN;
            sums.of[column].newer +=
                hpa_real_value(&breakdown->measure, row->amounts[column].value);
        }
    }
    return sums;
}

/* `text` stands in for the row's function, unless it is NULL. */
static void write_row(const writer *self, const char *class, const char *relation, const char *text,
                      const hpa_blame_row *row, changes changed)
{
    const hpa_page *page = self->page;
    hpa_html_open(page, "tr", class);
    hpa_html_open(page, "td", NULL);
    hpa_html_element(page, "i", NULL, relation);
    if (text)
        hpa_html_element(page, "span", "faint", text);
    else
        hpa_write_function(page, row->symbol);
    hpa_html_close(page);
    write_amounts(self, row->amounts, &changed, HPA_NONE);
    hpa_html_close(page);
}

static void write_neighbours(writer *self, hpa_symbol_id symbol, bool callers)
{
    const char *relation = callers ? "called by " : "calls ";
    hpa_blame_side side = hpa_blame_side_of(
        &self->rows, symbol, callers, most_neighbours(self->plan, symbol, self->neighbour_scale));
    load_old_edges(self, symbol, callers, false);
    for (const hpa_blame_row *row = side.rows; row && row < side.rows + side.named; row++)
        write_row(self, callers ? "caller" : "callee", relation, NULL, row,
                  edge_changes(self, symbol, row, 1));
    if (side.rest.folded)
        write_row(self, callers ? "caller rest" : "callee rest", relation,
                  hpa_remainder_cell(self->page->pool, side.rest.folded, "function").text,
                  &side.rest, edge_changes(self, symbol, side.rows + side.named, side.rest.folded));
    load_old_edges(self, symbol, callers, true);
}

/* ---- Entries ---- */

static void write_frame_place(const hpa_page *page, const hpa_frame *frame)
{
    hpa_write_place(page, hpa_frame_place(page->pool, frame), frame->file, frame->line);
}

/* A line with the metrics under which it holds most. The script shows only that of its metric. */
static void write_line_of_metrics(const hpa_page *page, const hpa_function_places *lines,
                                  const hpa_frame *line)
{
    hpa_buffer names = {0}, titles = {0};
    for (size_t i = 0; i < page->analyses->breakdown_count; i++) {
        const hpa_measure *measure = &page->analyses->breakdowns[i].measure;
        if (lines->heaviest[i] != line)
            continue;
        hpa_append_item(page->pool, &names, " ", measure->name);
        hpa_append_item(page->pool, &titles, ", ", hpa_measure_title(measure));
    }
    hpa_html_open(page, "span", "line");
    hpa_html_attribute(page, "data-metrics", hpa_buffer_string(page->pool, &names));
    write_frame_place(page, line);
    hpa_html_element(page, "i", NULL,
                     hpa_format(page->pool, "(%s)", hpa_buffer_string(page->pool, &titles)));
    hpa_html_close(page);
}

static void write_lines(const writer *self, hpa_symbol_id id)
{
    const hpa_page *page = self->page;
    const hpa_function_places *lines = &self->lines[id];
    const hpa_frame *distinct[HPA_MOST_BREAKDOWNS];
    size_t count = 0;
    for (size_t i = 0; i < page->analyses->breakdown_count; i++) {
        size_t known = 0;
        while (known < count && distinct[known] != lines->heaviest[i])
            known++;
        if (lines->heaviest[i] && known == count)
            distinct[count++] = lines->heaviest[i];
    }
    hpa_frame own = hpa_symbol_place(&page->input->selection->symbols.items[id]);
    if (count < 2)
        write_frame_place(page, count ? distinct[0] : &own);
    for (size_t i = 0; count > 1 && i < count; i++)
        write_line_of_metrics(page, lines, distinct[i]);
}

static void write_name(const writer *self, hpa_symbol_id id)
{
    const hpa_page *page = self->page;
    const hpa_symbol *symbol = &page->input->selection->symbols.items[id];
    hpa_html_open(page, "th", NULL);
    hpa_html_attribute(page, "scope", "rowgroup");
    hpa_write_function(page, id);
    write_lines(self, id);
    if (self->lines[id].places.count > 1)
        hpa_html_element(
            page, "span", "times",
            hpa_format(page->pool, "and %s",
                       hpa_counted(page->pool, self->lines[id].places.count - 1, "other line")));
    if (!hpa_same(symbol->name, symbol->shown) || hpa_cuts_name(page, symbol->shown))
        hpa_html_element(page, "small", "signature", symbol->name);
    hpa_html_close(page);
}

/* What the script searches, and how the rows of Leaks refer to the function. */
static void write_search_data(const writer *self, hpa_symbol_id id)
{
    const hpa_page *page = self->page;
    const hpa_selection *selection = page->input->selection;
    hpa_frame place = hpa_symbol_place(&selection->symbols.items[id]);
    hpa_buffer places = {0};
    hpa_append_string(page->pool, &places, hpa_frame_place(page->pool, &place));
    const hpa_ids *lines = &self->lines[id].places;
    for (size_t i = 0; i < HPA_MIN(lines->count, hpa_page_limit(page, MOST_SEARCHED_PLACES)); i++)
        hpa_append_item(page->pool, &places, "|",
                        hpa_frame_place(page->pool, &selection->frames.items[lines->items[i]]));
    hpa_html_attribute(page, "data-symbol", hpa_format(page->pool, "%" PRIu32, id));
    hpa_html_attribute(page, "data-name", hpa_short_text(page, selection->symbols.items[id].bare));
    hpa_html_attribute(page, "data-places",
                       places.count ? hpa_buffer_string(page->pool, &places) : NULL);
}

static void write_entry(writer *self, hpa_symbol_id id)
{
    const hpa_page *page = self->page;
    hpa_blame_row total = {0}, own = {0};
    changes total_changes = {0}, own_changes = {0};
    bool allocates = false;
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const hpa_breakdown *breakdown = self->plan->breakdowns[i];
        total.amounts[i] = hpa_total_of(hpa_blamed(self->plan->blames[i], id));
        own.amounts[i] = hpa_self_of(hpa_blamed(self->plan->blames[i], id));
        const hpa_diff_entry *function = hpa_changed_symbol(breakdown, id);
        if (function) {
            total_changes.of[i] = hpa_total_change(function);
            own_changes.of[i] = hpa_own_change(function);
        }
        allocates =
            allocates || own.amounts[i].value || own.amounts[i].blocks || own_changes.of[i].old > 0;
    }
    hpa_html_open(page, "tbody", NULL);
    hpa_html_attribute(page, "id", page->links[id] + 1);
    write_search_data(self, id);
    hpa_html_open(page, "tr", "function");
    write_name(self, id);
    write_amounts(self, total.amounts, &total_changes, id);
    hpa_html_close(page);
    write_neighbours(self, id, true);
    if (allocates)
        write_row(self, "self", "allocates ", "itself", &own, own_changes);
    write_neighbours(self, id, false);
    hpa_html_close(page);
}

static void write_remainder(const writer *self)
{
    hpa_blame_row rest = hpa_blame_remainder(&self->rows);
    if (!rest.folded)
        return;
    hpa_html_open(self->page, "tfoot", NULL);
    write_row(self, "rest", "allocated by ",
              hpa_remainder_cell(self->page->pool, rest.folded, "function").text, &rest,
              (changes){0});
    hpa_html_close(self->page);
}

static void write_heading(const writer *self, const char *class, size_t column, const char *key,
                          const char *title)
{
    hpa_html_open(self->page, "th", class);
    hpa_html_attribute(self->page, "scope", "col");
    hpa_html_attribute(self->page, "data-key", key);
    hpa_html_attribute(self->page, "data-column",
                       key ? hpa_format(self->page->pool, "%zu", column) : NULL);
    hpa_html_text(self->page, title);
    hpa_html_close(self->page);
}

static void write_head(writer *self)
{
    const hpa_page *page = self->page;
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    write_heading(self, NULL, 0, NULL, "Function");
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const hpa_measure *measure = &self->plan->breakdowns[i]->measure;
        bool in_bytes =
            measure->dimension == HPA_IN_BYTES && hpa_counts_bytes(page->input->profile);
        self->classes[i][0] = hpa_format(page->pool, "m%zu", i);
        self->classes[i][1] = hpa_format(page->pool, "m%zu b", i);
        write_heading(
            self, self->classes[i][0], i, measure->name,
            hpa_format(page->pool, "%s%s", hpa_measure_title(measure), in_bytes ? " (B)" : ""));
        if (measure->blocks)
            write_heading(
                self, self->classes[i][1], i,
                hpa_metric_of(page->input->profile,
                              hpa_metric_of(page->input->profile, measure->metric)->blocks)
                    ->name,
                hpa_unit_name(page->pool, page->input->profile, HPA_IN_BLOCKS));
    }
    hpa_html_close(page);
    hpa_html_close(page);
}

static size_t count_edges(const hpa_blame_plan *plan, hpa_ids functions, size_t neighbour_scale)
{
    size_t edges = 0;
    HPA_EACH (id, functions) {
        size_t callers = 0, callees = 0, most = most_neighbours(plan, *id, neighbour_scale);
        for (size_t i = 0; i < plan->column_count; i++) {
            callers = HPA_MAX(callers, hpa_blamed(plan->blames[i], *id)->caller_count);
            callees = HPA_MAX(callees, hpa_blamed(plan->blames[i], *id)->callee_count);
        }
        edges += HPA_MIN(callers, most) + HPA_MIN(callees, most);
    }
    return edges;
}

/* The largest scale for most_neighbours that keeps the whole table quick to load. */
static size_t affordable_scale(const hpa_page *page, const hpa_blame_plan *plan, hpa_ids functions)
{
    size_t neighbour_scale = hpa_page_limit(page, USUAL_NEIGHBOUR_SCALE);
    while (neighbour_scale > LEAST_NEIGHBOUR_SCALE
           && count_edges(plan, functions, neighbour_scale) > hpa_page_limit(page, USUAL_EDGES))
        neighbour_scale = neighbour_scale * 3 / 4;
    return neighbour_scale;
}

/* The stylesheet sizes the columns by these, so that a browser need not measure every row. */
static void set_widths(const hpa_page *page, const hpa_blame_plan *plan)
{
    size_t value = 0, blocks = 0;
    for (size_t i = 0; i < plan->column_count; i++) {
        const hpa_measure *measure = &plan->breakdowns[i]->measure;
        value = HPA_MAX(value, strlen(hpa_exact_cell(measure, measure->total).text));
        blocks = HPA_MAX(blocks, strlen(hpa_grouped(page->pool, measure->total_blocks)));
    }
    enum { GROUP = sizeof "000," - 1 };
    hpa_html_attribute(page, "data-value-groups", hpa_format(page->pool, "%zu", value / GROUP + 1));
    hpa_html_attribute(page, "data-block-groups",
                       hpa_format(page->pool, "%zu", blocks / GROUP + 1));
}

void hpa_write_blame(const hpa_page *page, const hpa_blame_plan *plan, hpa_ids functions)
{
    size_t symbols = page->input->selection->symbols.count;
    bool *has_entry = HPA_NEW(page->pool, bool, symbols);
    HPA_EACH (id, functions)
        has_entry[*id] = true;
    writer self = {.page = page,
                   .plan = plan,
                   .neighbour_scale = affordable_scale(page, plan, functions),
                   .rows = {.pool = page->pool,
                            .columns = plan->blames,
                            .column_count = plan->column_count,
                            .has_entry = has_entry},
                   .lines = hpa_function_places_of(page->pool, page->analyses, has_entry)};
    for (size_t i = 0; i < plan->column_count; i++) {
        if (plan->breakdowns[i]->diff)
            self.old_edges[i] = HPA_NEW(page->pool, double, symbols);
    }
    size_t left_out = plan->candidates.count - functions.count;
    if (left_out)
        hpa_write_remark(page, "The %s that matter most, of %s; %s 0 shows all.",
                         hpa_counted(page->pool, functions.count - 1, "function"),
                         hpa_grouped(page->pool, plan->candidates.count - 1),
                         hpa_option_name(page->pool, "threshold"));
    else if (count_edges(plan, functions, self.neighbour_scale)
             < count_edges(plan, functions, SIZE_MAX))
        hpa_write_remark(page,
                         "The smallest callers and callees are counted together; %s 0 names all.",
                         hpa_option_name(page->pool, "threshold"));
    hpa_html_open(page, "table", page->analyses->baseline ? "blame compared" : "blame");
    hpa_html_attribute(page, "data-column", "0");
    set_widths(page, plan);
    write_head(&self);
    HPA_EACH (id, functions)
        write_entry(&self, *id);
    write_remainder(&self);
    hpa_html_close(page);
}
