#include "report/stack_data.h"

#include "base/json.h"
#include "base/shell.h"
#include "base/unicode.h"
#include "model/sampling.h"
#include "report/chart.h"
#include "report/flame.h"
#include "report/packed_numbers.h"
#include "report/stack_columns.h"
#include "report/stack_table.h"
#include "report/templates.h"
#include "views/estimates.h"

enum { LEAST_ROOM = 400000, MOST_ROOM = 2000000, AIMED_PERCENT = 94, BYTES_OF_A_MASTHEAD = 20000 };

/* A double, and so the script, counts exactly up to here. A step takes one bit for its sign. */
static const uint64_t LARGEST_EXACT = 1ULL << 52;

typedef struct {
    const hpa_page *page;
    hpa_json *json;
    hpa_held_moments moments;
    hpa_stack_table table;
    uint64_t *sums, *sums_before; /* by entry */
    uint64_t *cut_rises;          /* by moment: how much the cut stacks rose since the one before */
} writer;

static void write_text(const writer *self, const char *key, const char *text)
{
    if (text)
        hpa_json_string(self->json, key, hpa_printable(self->page->pool, text));
}

static void write_packed(const writer *self, const char *key, hpa_buffer *packed)
{
    hpa_json_string(self->json, key,
                    packed->count ? hpa_buffer_string(self->page->pool, packed) : "");
}

/* ---- Commands ---- */

static void write_option(const writer *self, const char *name, const char *value)
{
    hpa_pool *pool = self->page->pool;
    hpa_json_object(self->json, NULL);
    write_text(self, "name", name);
    write_text(self, "word", value ? hpa_shell_word(pool, value) : NULL);
    hpa_json_end_object(self->json);
}

/* The commands with their files, and the options with which they see the same stacks as the page.
 */
static void write_command(const writer *self)
{
    hpa_pool *pool = self->page->pool;
    const hpa_input *input = self->page->input;
    const hpa_select_options *options = &input->selection->options;
    static const char *const COMMANDS[] = {"summary", "tree", "blame"};
    hpa_input without_options = *input;
    without_options.repeated.count = 0;
    hpa_json_object(self->json, "commands");
    for (size_t i = 0; i < HPA_COUNT(COMMANDS); i++)
        write_text(self, COMMANDS[i],
                   hpa_command_line(&without_options, COMMANDS[i], (hpa_named_option){0}));
    hpa_json_end_object(self->json);
    hpa_json_array(self->json, "options");
    HPA_EACH (option, input->repeated)
        write_option(self, option->name, option->value);
    if (options->depth)
        write_option(self, "depth", hpa_format(pool, "%" PRIu32, options->depth));
    if (options->full_names)
        write_option(self, "full-names", NULL);
    hpa_json_end_array(self->json);
}

/* ---- Metrics and moments ---- */

/* "bytes" stands for sizes, which the script rounds to KiB and so on. */
static const char *unit_of(const writer *self, hpa_dimension dimension)
{
    const hpa_profile *profile = self->page->input->profile;
    return dimension == HPA_IN_BYTES && hpa_counts_bytes(profile)
               ? "bytes"
               : hpa_unit_name(self->page->pool, profile, dimension);
}

static void write_metric(const writer *self, const hpa_measure *measure)
{
    const hpa_snapshot *snapshot = measure->snapshot;
    hpa_pool *pool = self->page->pool;
    hpa_json_object(self->json, NULL);
    write_text(self, "name", measure->name);
    write_text(self, "title", hpa_measure_title(measure));
    write_text(self, "phrase", hpa_measure_phrase(measure));
    write_text(self, "unit", unit_of(self, measure->dimension));
    hpa_json_real(self->json, "scale", measure->scale);
    hpa_json_real(self->json, "varianceScale", hpa_variance_scale(measure));
    hpa_json_array(self->json, "options");
    if (!snapshot)
        write_option(self, "metric", measure->name);
    else if (snapshot->number != HPA_NONE && !hpa_same(measure->name, HPA_OWN_PEAK_NAME))
        write_option(self, "snapshot", hpa_format(pool, "%" PRIu64, snapshot->number));
    else if (!hpa_same(measure->name, HPA_OWN_PEAK_NAME))
        write_option(
            self, "at",
            hpa_format(pool, "%.15g",
                       hpa_time_in_units(self->page->input->profile, (double)snapshot->time)));
    hpa_json_end_array(self->json);
    hpa_json_end_object(self->json);
}

static void write_moment(const writer *self, const hpa_plot *plot, size_t index)
{
    hpa_pool *pool = self->page->pool;
    const hpa_held_moment *moment = &self->moments.all.items[index];
    double time = (double)moment->snapshot->time;
    hpa_json_object(self->json, NULL);
    write_text(self, "name", moment->name);
    if (moment->snapshot != &hpa_empty_start)
        write_text(self, "number", hpa_format(pool, "%" PRIu64, moment->snapshot->number));
    write_text(self, "text", hpa_moment_text(pool, plot->profile, moment->snapshot->time));
    hpa_json_real(self->json, "time", hpa_time_in_units(plot->profile, time));
    hpa_json_number(self->json, "x",
                    hpa_format(pool, "%.0fe-4", 1e4 * hpa_place_in_time(plot, time)));
    hpa_json_integer(self->json, "cutRise", self->cut_rises[index]);
    if (moment->is_exiting)
        hpa_json_bool(self->json, "isExiting", true);
    if (moment->snapshot == self->moments.before_exit)
        hpa_json_bool(self->json, "isLastBeforeExit", true);
    hpa_json_end_object(self->json);
}

static void write_timeline(const writer *self)
{
    const hpa_page *page = self->page;
    const hpa_profile *profile = page->input->profile;
    hpa_json_array(self->json, "moments");
    if (self->moments.all.count) {
        hpa_plot plot = hpa_plot_totals(page->pool, profile, page->analyses->series);
        hpa_overlay_baseline(&plot, page->analyses->baseline);
        for (size_t i = 0; i < self->moments.all.count; i++)
            write_moment(self, &plot, i);
    }
    hpa_json_end_array(self->json);
    hpa_json_real(self->json, "startTime",
                  hpa_time_in_units(profile, (double)hpa_start_time(profile)));
    hpa_json_real(self->json, "endTime", hpa_time_in_units(profile, (double)hpa_end_time(profile)));
    hpa_json_real(self->json, "secondsPerUnit", hpa_seconds_per_unit(profile));
    hpa_json_bool(self->json, "hasAllocations", self->moments.has_allocations);
    /* Where frees are paired with their allocations, what survives a span is not the net rise. */
    hpa_json_bool(self->json, "hasNetRise",
                  !profile->names_blocks
                      && !hpa_replaces_stacks(page->input->selection->options.by));
    hpa_json_bool(self->json, "endsAtExit",
                  self->moments.all.count && hpa_has(profile, HPA_END_BYTES)
                      && !hpa_is_dump(profile)
                      && HPA_LAST(self->moments.all).snapshot == &HPA_LAST(profile->snapshots));
    hpa_json_integer(self->json, "samplingPeriod",
                     HPA_MAX(hpa_sampling_period(profile, HPA_END_BYTES),
                             hpa_sampling_period(profile, HPA_TOTAL_BYTES)));
    write_text(self, "byteUnit", unit_of(self, HPA_IN_BYTES));
    write_text(self, "blockUnit", unit_of(self, HPA_IN_BLOCKS));
}

/* ---- Figures ---- */

static void sum_by_entry(const writer *self, const hpa_stack_column *column)
{
    memset(self->sums, 0, self->table.entry_count * sizeof *self->sums);
    for (size_t row = 0; row < self->page->input->selection->rows.count; row++) {
        uint32_t entry = self->table.entry_of_row[row];
        uint64_t value = column->values[row];
        if (!value || entry == HPA_NONE)
            continue;
        uint64_t *sum = &self->sums[entry];
        *sum = column->kind == HPA_BYTE_VARIANCE_COLUMN ? HPA_MAX(*sum, value)
                                                        : *sum + HPA_MIN(value, UINT64_MAX - *sum);
        if (column->before && entry >= self->table.first_cut_entry && value > column->before[row])
            self->cut_rises[column->index] += value - column->before[row];
    }
}

/* For each entry whose figure is not 0: how many were skipped before it, and the figure. A live
 * column has steps from the moment before in place of figures. */
static void write_column(void *context, const hpa_stack_column *column)
{
    static const char *const NAMES[] = {[HPA_VALUE_COLUMN] = "values",
                                        [HPA_BLOCK_COLUMN] = "blocks",
                                        [HPA_VARIANCE_COLUMN] = "variances",
                                        [HPA_LIVE_COLUMN] = "live",
                                        [HPA_ALLOCATED_BYTES_COLUMN] = "allocatedBytes",
                                        [HPA_ALLOCATED_BLOCKS_COLUMN] = "allocatedBlocks",
                                        [HPA_BYTE_VARIANCE_COLUMN] = "byteVariances"};
    const writer *self = context;
    hpa_pool *pool = self->page->pool;
    sum_by_entry(self, column);
    hpa_buffer packed = {0};
    for (uint32_t entry = 0, next = 0; entry < self->table.entry_count; entry++) {
        uint64_t number = self->sums[entry];
        if (column->before) {
            number = hpa_step_between(self->sums_before[entry], number);
            self->sums_before[entry] = self->sums[entry];
        }
        if (!number)
            continue;
        hpa_pack_number(pool, &packed, entry - next);
        hpa_pack_number(pool, &packed, number);
        next = entry + 1;
    }
    write_packed(self, hpa_format(pool, "%s%zu", NAMES[column->kind], column->index), &packed);
    hpa_release(packed.items);
}

/* ---- Names ---- */

static void write_texts(const writer *self, const char *key, const hpa_interner *texts)
{
    hpa_buffer lines = {0};
    HPA_EACH (text, texts->keys)
        hpa_append_format(self->page->pool, &lines, "%s\n",
                          hpa_printable(self->page->pool, text->data));
    write_packed(self, key, &lines);
}

static void write_paint(const writer *self, const char *key, hpa_paint paint)
{
    hpa_pool *pool = self->page->pool;
    hpa_json_object(self->json, key);
    write_text(self, "fill", hpa_format(pool, "#%06" PRIx32, paint.rgb));
    write_text(self, "ink", hpa_format(pool, "#%06" PRIx32, hpa_legible_on(paint.rgb)));
    write_text(self, "role", paint.role);
    hpa_json_end_object(self->json);
}

static void write_functions(const writer *self)
{
    const hpa_page *page = self->page;
    hpa_held_frames *held = self->table.frames;
    hpa_buffer packed = {0};
    hpa_json_object(self->json, "paints");
    write_paint(self, "code", hpa_change_paint(0));
    write_paint(self, "filler", HPA_FILLER);
    for (size_t id = 0; id < held->functions.count; id++) {
        hpa_held_function function = held->functions.items[id];
        const hpa_symbol *symbol = &page->input->selection->symbols.items[function.symbol];
        const char *link = page->links[function.symbol];
        bool is_subject = hpa_same(symbol->shown, held->subjects.keys.items[function.subject].data);
        hpa_text name = hpa_text_of(is_subject ? "" : hpa_short_text(page, symbol->shown));
        hpa_pack_number(page->pool, &packed, function.subject);
        hpa_pack_number(page->pool, &packed, hpa_intern(page->pool, &held->texts, name));
        hpa_pack_number(page->pool, &packed,
                        hpa_intern(page->pool, &held->texts, hpa_text_of(link ? link + 1 : "")));
        hpa_pack_number(page->pool, &packed, symbol->kind == HPA_SYMBOL_CODE);
        hpa_paint paint;
        if (hpa_paint_of(page->analyses, function.symbol, &paint))
            write_paint(self, hpa_format(page->pool, "%zu", id), paint);
    }
    hpa_json_end_object(self->json);
    write_packed(self, "functions", &packed);
}

static void write_frames(const writer *self)
{
    hpa_pool *pool = self->page->pool;
    const hpa_held_frames *held = self->table.frames;
    hpa_buffer frames = {0}, libraries = {0};
    HPA_EACH (key, held->frames.keys) {
        hpa_held_frame frame;
        memcpy(&frame, key->data, sizeof frame);
        const uint32_t fields[] = {frame.function, frame.place,   frame.line,
                                   frame.link,     frame.library, frame.flags};
        for (size_t i = 0; i < HPA_COUNT(fields); i++)
            hpa_pack_number(pool, &frames, fields[i]);
    }
    HPA_EACH (subject, held->libraries)
        hpa_pack_number(pool, &libraries, *subject);
    write_functions(self);
    write_packed(self, "frames", &frames);
    write_packed(self, "libraries", &libraries);
    write_texts(self, "texts", &held->texts);
    write_texts(self, "subjects", &held->subjects);
}

/* ---- The whole ---- */

static void write_json(writer *self)
{
    const hpa_page *page = self->page;
    hpa_json_object(self->json, NULL);
    write_command(self);
    write_text(self, "caveat", hpa_is_sampled(page->input->profile) ? HPA_ESTIMATED : NULL);
    hpa_json_bool(self->json, "hasBaseline", page->analyses->baseline);
    hpa_json_integer(self->json, "stacks", self->table.stacks);
    hpa_json_integer(self->json, "wholeStacks", self->table.whole_stacks);
    write_frames(self);
    write_packed(self, "entries", &self->table.entries);
    hpa_json_object(self->json, "columns");
    hpa_visit_stack_columns(page->pool, page->analyses, &self->moments, write_column, self);
    hpa_json_end_object(self->json);
    hpa_json_array(self->json, "metrics");
    for (size_t i = 0; i < page->analyses->breakdown_count; i++)
        write_metric(self, &page->analyses->breakdowns[i].measure);
    hpa_json_end_array(self->json);
    write_timeline(self);
    hpa_json_end_object(self->json);
}

/* Without these characters, no name can end the element or be taken for markup. */
static hpa_text without_markup(hpa_pool *pool, hpa_text json)
{
    hpa_buffer safe = {0};
    for (const char *at = json.data; at < json.data + json.length; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            hpa_append_format(pool, &safe, "\\u%04x", (unsigned)*at);
        else
            HPA_PUSH(pool, safe, *at);
    }
    return hpa_buffer_text(&safe);
}

static bool can_count_exactly(const hpa_analyses *analyses)
{
    const hpa_profile *profile = analyses->input->profile;
    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, false);
    uint64_t largest = HPA_MAX(profile->totals[HPA_TOTAL_BYTES], peak ? peak->heap : 0);
    for (size_t i = 0; i < analyses->breakdown_count; i++) {
        const hpa_measure *measure = &analyses->breakdowns[i].measure;
        /* Spacetime is only ever shown rounded. */
        if (measure->metric != HPA_SPACETIME)
            largest = HPA_MAX(largest, HPA_MAX(measure->total, measure->total_blocks));
    }
    return largest < LARGEST_EXACT;
}

static size_t room_for_stacks(const hpa_page *page, const hpa_text *sections, size_t count,
                              size_t largest_page)
{
    hpa_setting threshold = page->options->limits.threshold;
    if (threshold.is_given && threshold.value == 0)
        return SIZE_MAX;
    size_t used = hpa_report_css.length + hpa_report_js.length + BYTES_OF_A_MASTHEAD;
    for (size_t i = 0; i < count; i++)
        used += sections[i].length;
    size_t left = largest_page - HPA_MIN(used, largest_page);
    return HPA_MIN(HPA_MAX(left, (size_t)LEAST_ROOM >> page->halvings), MOST_ROOM);
}

static hpa_text stack_json(const hpa_page *page, const hpa_held_moments *moments, size_t room)
{
    hpa_output *output = hpa_output_to_memory(page->pool);
    writer self = {.page = page,
                   .json = hpa_json_new(output, false),
                   .moments = *moments,
                   .table = hpa_stack_table_of(page, moments, room)};
    self.sums = HPA_NEW(page->pool, uint64_t, self.table.entry_count);
    self.sums_before = HPA_NEW(page->pool, uint64_t, self.table.entry_count);
    self.cut_rises = HPA_NEW(page->pool, uint64_t, moments->all.count);
    write_json(&self);
    return without_markup(page->pool, hpa_buffer_text(&output->pending));
}

void hpa_write_stack_data(const hpa_page *page, const hpa_text *sections, size_t count,
                          size_t largest_page)
{
    if (!page->links || !can_count_exactly(page->analyses))
        return;
    hpa_held_moments moments = hpa_choose_moments(page->pool, page->input->selection);
    size_t room = room_for_stacks(page, sections, count, largest_page),
           aim = room / 100 * AIMED_PERCENT;
    hpa_text json = stack_json(page, &moments, aim);
    /* The table only estimates its size. A second try is cheaper than a page with halved limits. */
    if (json.length > room)
        json = stack_json(page, &moments, (size_t)((double)aim * hpa_ratio(aim, json.length)));
    hpa_html_open(page, "script", "stacks");
    hpa_html_attribute(page, "type", "application/json");
    hpa_markup_raw(page->markup, json);
    hpa_html_close(page);
}
