#include "report/blame_section.h"

#include "report/baseline.h"
#include "report/tables.h"

#include <math.h>

enum {
    USUAL_NEIGHBOUR_SCALE = 10000,
    LEAST_NEIGHBOUR_SCALE = 16,
    USUAL_EDGES = 1800,
    FEWEST_NEIGHBOURS = 2
};

/* One row's figures, by column. */
typedef struct {
    hpa_symbol_id symbol;
    double share;
    hpa_amount amounts[HPA_MOST_BREAKDOWNS];
    hpa_change changes[HPA_MOST_BREAKDOWNS];
} line;

typedef struct {
    const hpa_page *page;
    const hpa_blame_plan *plan;
    const char *classes[HPA_MOST_BREAKDOWNS][2]; /* of each column's value and its blocks */
    size_t neighbour_scale;
    HPA_VEC(line) neighbours;
    uint32_t *neighbour_of; /* by symbol; stale unless that neighbour has the symbol */
} writer;

static void write_amounts(const writer *self, const line *figures, bool with_share)
{
    const hpa_page *page = self->page;
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const hpa_breakdown *breakdown = self->plan->columns[i].breakdown;
        hpa_amount amount = figures->amounts[i];
        hpa_cell value = hpa_exact_cell(&breakdown->measure, amount.value);
        hpa_html_open(page, "td", self->classes[i][0]);
        hpa_html_attribute(page, "data-value", value.kind == HPA_CELL_NUMBER ? value.data : NULL);
        hpa_html_text(page, value.text);
        hpa_cell change = hpa_notable_difference(breakdown->diff, figures->changes[i]);
        if (change.text)
            hpa_html_element(page, "small",
                             hpa_format(page->pool, "change %s", hpa_tone_class(change.tone)),
                             change.text);
        if (with_share && amount.value)
            hpa_html_element(
                page, "small", NULL,
                hpa_percent(page->pool, hpa_ratio(amount.value, breakdown->measure.total)));
        hpa_html_close(page);
        if (breakdown->measure.blocks)
            hpa_html_element(page, "td", self->classes[i][1],
                             hpa_grouped(page->pool, amount.blocks));
    }
}

static void add_to_line(line *sum, size_t column, hpa_amount amount)
{
    /* Under recursion one block can pass along several edges, so their sum has no bound. */
    hpa_amount *into = &sum->amounts[column];
    if (__builtin_add_overflow(into->value, amount.value, &into->value))
        into->value = UINT64_MAX;
    if (__builtin_add_overflow(into->blocks, amount.blocks, &into->blocks))
        into->blocks = UINT64_MAX;
}

/* ---- Callers and callees ---- */

static line *find_neighbour(const writer *self, hpa_symbol_id symbol)
{
    uint32_t index = self->neighbour_of[symbol];
    return index < self->neighbours.count && self->neighbours.items[index].symbol == symbol
               ? &self->neighbours.items[index]
               : NULL;
}

static hpa_neighbours side_of(const hpa_blame *blame, hpa_symbol_id symbol, bool callers)
{
    return callers ? blame->functions[symbol].ancestors : blame->functions[symbol].descendants;
}

/* The larger a function, the more of its callers and callees are named. */
static size_t most_neighbours(const hpa_blame_plan *plan, hpa_symbol_id symbol,
                              size_t neighbour_scale)
{
    return neighbour_scale == SIZE_MAX
               ? SIZE_MAX
               : FEWEST_NEIGHBOURS + (size_t)((double)neighbour_scale * sqrt(plan->shares[symbol]));
}

static void add_old_edges(const writer *self, size_t column, hpa_symbol_id symbol, bool callers)
{
    const hpa_blame_column *source = &self->plan->columns[column];
    const hpa_diff *diff = source->breakdown->diff;
    const hpa_changed_function *own = hpa_changed_symbol(source->breakdown, symbol);
    hpa_neighbours old = {0};
    if (own && own->symbols[HPA_OLD] != HPA_NONE)
        old = side_of(&source->old_blame, own->symbols[HPA_OLD], callers);
    for (size_t i = 0; i < old.count; i++) {
        uint32_t function = diff->function_of_symbol[HPA_OLD][old.items[i].symbol];
        hpa_symbol_id same = diff->functions.items[function].symbols[HPA_NEWER];
        line *neighbour = same == HPA_NONE ? NULL : find_neighbour(self, same);
        if (neighbour)
            neighbour->changes[column].old +=
                hpa_real_value(diff->measures[HPA_OLD], old.items[i].amount.value);
    }
    HPA_EACH (neighbour, self->neighbours)
        if (!own || !hpa_changed_symbol(source->breakdown, neighbour->symbol))
            neighbour->changes[column].old = NAN;
}

static int by_weight(const void *left, const void *right)
{
    const line *a = left, *b = right;
    return a->share != b->share ? HPA_ORDER(b->share, a->share) : HPA_ORDER(a->symbol, b->symbol);
}

static int by_first_column(const void *left, const void *right)
{
    const line *a = left, *b = right;
    int order = HPA_ORDER(b->amounts[0].value, a->amounts[0].value);
    return order ? order : by_weight(a, b);
}

static void gather_neighbours(writer *self, hpa_symbol_id symbol, bool callers)
{
    self->neighbours.count = 0;
    for (size_t column = 0; column < self->plan->column_count; column++) {
        const hpa_measure *measure = &self->plan->columns[column].breakdown->measure;
        hpa_neighbours all = side_of(&self->plan->columns[column].blame, symbol, callers);
        for (size_t i = 0; i < all.count; i++) {
            if (!find_neighbour(self, all.items[i].symbol)) {
                self->neighbour_of[all.items[i].symbol] = (uint32_t)self->neighbours.count;
                HPA_PUSH(self->page->pool, self->neighbours, (line){.symbol = all.items[i].symbol});
            }
            line *neighbour = &self->neighbours.items[self->neighbour_of[all.items[i].symbol]];
            neighbour->amounts[column] = all.items[i].amount;
            neighbour->changes[column].newer = hpa_real_value(measure, all.items[i].amount.value);
            neighbour->share =
                HPA_MAX(neighbour->share, hpa_ratio(all.items[i].amount.value, measure->total));
        }
    }
    for (size_t column = 0; column < self->plan->column_count; column++)
        if (self->plan->columns[column].breakdown->diff)
            add_old_edges(self, column, symbol, callers);
}

static void write_line(const writer *self, const char *class, const char *relation,
                       const char *text, const line *figures)
{
    const hpa_page *page = self->page;
    hpa_html_open(page, "tr", class);
    hpa_html_open(page, "td", NULL);
    hpa_html_element(page, "i", NULL, relation);
    if (text)
        hpa_html_element(page, "span", "faint", text);
    else
        hpa_write_function(page, figures->symbol);
    hpa_html_close(page);
    write_amounts(self, figures, false);
    hpa_html_close(page);
}

static void write_neighbours(writer *self, hpa_symbol_id symbol, bool callers)
{
    const hpa_page *page = self->page;
    const char *class = callers ? "caller" : "callee",
               *relation = callers ? "called by " : "calls ";
    gather_neighbours(self, symbol, callers);
    HPA_SORT(self->neighbours, by_weight);
    line rest = {0};
    size_t shown = 0, most = most_neighbours(self->plan, symbol, self->neighbour_scale);
    HPA_EACH (neighbour, self->neighbours) {
        if (page->links[neighbour->symbol] && shown < most) {
            self->neighbours.items[shown++] = *neighbour;
            continue;
        }
        for (size_t i = 0; i < self->plan->column_count; i++) {
            add_to_line(&rest, i, neighbour->amounts[i]);
            rest.changes[i].old += neighbour->changes[i].old;
            rest.changes[i].newer += neighbour->changes[i].newer;
        }
    }
    hpa_sort(self->neighbours.items, shown, sizeof(line), by_first_column);
    for (size_t i = 0; i < shown; i++)
        write_line(self, class, relation, NULL, &self->neighbours.items[i]);
    if (shown < self->neighbours.count)
        write_line(self, callers ? "caller rest" : "callee rest", relation,
                   hpa_remainder_cell(page->pool, self->neighbours.count - shown, "function").text,
                   &rest);
}

/* ---- Entries ---- */

static void write_name(const hpa_page *page, hpa_symbol_id id)
{
    const hpa_symbol *symbol = &page->input->selection->symbols.items[id];
    hpa_frame place = hpa_symbol_place(symbol);
    hpa_html_open(page, "th", NULL);
    hpa_html_attribute(page, "scope", "rowgroup");
    hpa_write_function(page, id);
    hpa_write_place(page, hpa_frame_place(page->pool, &place), place.file, place.line);
    if (!hpa_same(symbol->name, symbol->shown) || hpa_cuts_name(page, symbol->shown))
        hpa_html_element(page, "small", "signature", symbol->name);
    hpa_html_close(page);
}

static void write_entry(writer *self, hpa_symbol_id id)
{
    const hpa_page *page = self->page;
    line total = {0}, own = {0};
    bool allocates = false;
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const hpa_blame_column *column = &self->plan->columns[i];
        const hpa_diff *diff = column->breakdown->diff;
        total.amounts[i] = column->blame.functions[id].total;
        own.amounts[i] = column->blame.functions[id].self;
        const hpa_changed_function *function = hpa_changed_symbol(column->breakdown, id);
        if (function) {
            total.changes[i] = hpa_change_between(diff, function->total);
            own.changes[i] = hpa_change_between(diff, function->self);
        }
        allocates =
            allocates || own.amounts[i].value || own.amounts[i].blocks || own.changes[i].old > 0;
    }
    hpa_html_open(page, "tbody", NULL);
    hpa_html_attribute(page, "id", page->links[id] + 1);
    hpa_html_open(page, "tr", "function");
    write_name(page, id);
    write_amounts(self, &total, true);
    hpa_html_close(page);
    write_neighbours(self, id, true);
    if (allocates)
        write_line(self, "self", "allocates ", "itself", &own);
    write_neighbours(self, id, false);
    hpa_html_close(page);
}

static void write_remainder(const writer *self, size_t count)
{
    const hpa_page *page = self->page;
    line rest = {0};
    HPA_EACH (id, self->plan->candidates) {
        if (page->links[*id])
            continue;
        for (size_t i = 0; i < self->plan->column_count; i++)
            add_to_line(&rest, i, self->plan->columns[i].blame.functions[*id].self);
    }
    hpa_html_open(page, "tfoot", NULL);
    write_line(self, "rest", "allocated by ",
               hpa_remainder_cell(page->pool, count, "function").text, &rest);
    hpa_html_close(page);
}

static void write_heading(const writer *self, const char *class, const char *key, const char *title)
{
    hpa_html_open(self->page, "th", class);
    hpa_html_attribute(self->page, "scope", "col");
    hpa_html_attribute(self->page, "data-key", key);
    hpa_html_text(self->page, title);
    hpa_html_close(self->page);
}

static void write_head(writer *self)
{
    const hpa_page *page = self->page;
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    write_heading(self, NULL, NULL, "Function");
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const hpa_measure *measure = &self->plan->columns[i].breakdown->measure;
        bool in_bytes =
            measure->dimension == HPA_IN_BYTES && hpa_counts_bytes(page->input->profile);
        self->classes[i][0] = hpa_format(page->pool, "m%zu", i);
        self->classes[i][1] = hpa_format(page->pool, "m%zu b", i);
        write_heading(
            self, self->classes[i][0], measure->name,
            hpa_format(page->pool, "%s%s", hpa_measure_title(measure), in_bytes ? " (B)" : ""));
        if (measure->blocks)
            write_heading(self, self->classes[i][1],
                          hpa_metric_table[hpa_metric_table[measure->metric].blocks].name,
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
            callers = HPA_MAX(callers, side_of(&plan->columns[i].blame, *id, true).count);
            callees = HPA_MAX(callees, side_of(&plan->columns[i].blame, *id, false).count);
        }
        edges += HPA_MIN(callers, most) + HPA_MIN(callees, most);
    }
    return edges;
}

/* As much as keeps the whole table quick to load. */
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
        const hpa_measure *measure = &plan->columns[i].breakdown->measure;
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
    writer self = {.page = page,
                   .plan = plan,
                   .neighbour_scale = affordable_scale(page, plan, functions),
                   .neighbour_of =
                       HPA_NEW(page->pool, uint32_t, page->input->selection->symbols.count)};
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
    if (left_out)
        write_remainder(&self, left_out);
    hpa_html_close(page);
}
