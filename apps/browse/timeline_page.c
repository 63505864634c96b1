/* Memory over the whole run. The cursor moves over the detailed snapshots, shows who holds the
 * memory in each, and picks a moment or the ends of a span. */
#include "browse/pages.h"

#include "measure/series.h"
#include "render/text_chart.h"
#include "views/site_table.h"
#include "views/timeline.h"

typedef struct {
    size_t file;     /* that the cursor was last in */
    uint64_t cursor; /* a snapshot's number */
} timeline_memory;

typedef struct {
    const hpa_profile *profile; /* of the whole run */
    hpa_chart chart;
    const size_t *columns;      /* of each snapshot of the chart */
    const hpa_snapshot *cursor; /* in the chart's series; NULL if none is detailed */
} timeline_content;

static size_t column_of(const timeline_content *content, const hpa_snapshot *snapshot)
{
    return content->columns[snapshot - content->chart.series.items];
}

/* At first it is at the selected moment, or else at the peak. */
static const hpa_snapshot *find_cursor(page *self, const hpa_snapshots *series)
{
    const timeline_memory *memory = self->memory;
    const hpa_snapshot *moment = measure_of(self->step)->snapshot;
    bool is_known = memory && memory->file == self->step->file;
    HPA_EACH (snapshot, *series)
        if (snapshot->detailed
            && (is_known ? snapshot->number == memory->cursor
                         : moment && snapshot->time >= moment->time))
            return snapshot;
    return hpa_largest_snapshot(series, true);
}

static void add_sites(hpa_document *document, const page *self, const hpa_selection *selection,
                      size_t rows)
{
    const timeline_content *content = self->content;
    const hpa_snapshot *snapshot = content->profile->snapshots.items;
    while (snapshot->number != content->cursor->number)
        snapshot++;
    hpa_measure *measure = HPA_NEW(self->pool, hpa_measure, 1);
    *measure = hpa_measure_snapshot(self->pool, selection, snapshot);
    hpa_add_block(document,
                  (hpa_block){.kind = HPA_BLOCK_HEADING,
                              .text = hpa_format(self->pool, "At the cursor: %s %s",
                                                 hpa_rounded_cell(measure, measure->total).text,
                                                 hpa_measure_phrase(measure))});
    hpa_add_table(document,
                  hpa_listed_sites_table(
                      self->pool, hpa_list_sites(measure, hpa_rank_sites(measure),
                                                 (hpa_row_limits){.top = {true, (double)rows}})));
}

static const hpa_document *build_timeline(page *self)
{
    enum { AROUND_CHART = 6, TALLEST_CHART = 20 };
    hpa_input input = self->step->input;
    input.pool = self->pool;
    input.selection = whole_run_of(self->step);
    input.profile = input.selection->profile;
    hpa_require_timeline_view(&input, &(hpa_timeline_options){0});
    size_t free_rows = self->place.rows - HPA_MIN(self->place.rows, AROUND_CHART),
           chart_rows = HPA_MIN(HPA_MAX(free_rows / 3, 1) * 2, TALLEST_CHART);
    hpa_document *document = hpa_document_new(self->pool);
    hpa_add_chart(document, &input, hpa_series_of(self->pool, input.selection),
                  (hpa_chart_size){.rows = chart_rows});
    if (!document->blocks.count)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "there is no chart, since %s",
                 input.selection->is_filtered
                     ? "the selected stacks hold nothing in any detailed snapshot"
                     : "no memory was held over any length of time");
    timeline_content *content = self->content = HPA_NEW(self->pool, timeline_content, 1);
    *content = (timeline_content){.profile = input.profile, .chart = document->blocks.items->chart};
    content->columns = hpa_text_chart_columns(
        &(hpa_terminal){.output = hpa_output_to_memory(self->pool), .columns = self->place.columns},
        &content->chart);
    content->cursor = find_cursor(self, &content->chart.series);
    if (content->cursor)
        add_sites(document, self, input.selection,
                  HPA_MAX(free_rows, chart_rows + 2) - chart_rows - 1);
    else
        hpa_add_paragraph(document, HPA_PLAIN,
                          "No snapshot is detailed, so no moment or span can be picked.");
    return document;
}

static void arrange_timeline(page *self)
{
    self->sheet->has_no_cursor = true;
    self->sheet->position.top = 0;
    self->sheet->lines.count = HPA_MIN(self->sheet->lines.count, self->place.rows);
}

/* ---- Drawing ---- */

/* Colours the columns of the selected span or moment, and thickens the axis under them. */
static void draw_selection(const page *self, const display *screen)
{
    const timeline_content *content = self->content;
    const hpa_profile *shown = self->step->input.profile;
    const hpa_snapshot *moment = measure_of(self->step)->snapshot;
    if (!moment && shown == content->profile)
        return;
    uint64_t from = moment ? moment->time : hpa_start_time(shown),
             to = moment ? moment->time : hpa_end_time(shown);
    size_t left = SIZE_MAX, right = 0, axis = self->place.top + 1 + content->chart.size.rows;
    HPA_EACH (snapshot, content->chart.series) {
        if (snapshot->time >= from && snapshot->time <= to) {
            left = HPA_MIN(left, column_of(content, snapshot));
            right = column_of(content, snapshot) + 1;
        }
    }
    if (left >= right)
        return;
    for (size_t row = self->place.top + 1; row < axis; row++)
        restyle(screen, (spot){row, left}, STYLE_ACCENT, right - left);
    put_repeated(screen, (spot){axis, left}, STYLE_ACCENT, "━", right - left);
}

static void draw_timeline(const page *self, const display *screen)
{
    const timeline_content *content = self->content;
    draw_selection(self, screen);
    if (!content->cursor)
        return;
    spot at = {self->place.top + 1, column_of(content, content->cursor)};
    for (size_t i = 0; i < content->chart.size.rows; i++, at.row++) {
        if (is_blank_at(screen, at))
            put_string(screen, at, STYLE_MARK, "│");
        restyle(screen, at, STYLE_MARK, 1);
    }
    put_string(screen, at, STYLE_MARK, "▲");
}

/* ---- Keys ---- */

/* Moves by at least `columns`, or as far as it can. */
static page_answer move_cursor(page *self, bool goes_back, size_t columns)
{
    const timeline_content *content = self->content;
    const hpa_snapshots *series = &content->chart.series;
    const hpa_snapshot *chosen = content->cursor;
    for (size_t i = (size_t)(chosen - series->items);
         (i += goes_back ? SIZE_MAX : 1) < series->count;) {
        if (!series->items[i].detailed)
            continue;
        chosen = &series->items[i];
        if (hpa_distance_between(content->columns[i], column_of(content, content->cursor))
            >= columns)
            break;
    }
    self->memory = self->memory ? self->memory : HPA_NEW(self->lasting, timeline_memory, 1);
    *(timeline_memory *)self->memory = (timeline_memory){self->step->file, chosen->number};
    return (page_answer){.kind = NEEDS_BUILDING};
}

/* Moves one end of the span to the cursor. The other end stays, unless it would come first. */
static page_answer pick_span(const page *self, bool is_start)
{
    const timeline_content *content = self->content;
    const hpa_profile *whole = content->profile, *shown = self->step->input.profile;
    uint64_t time = content->cursor->time;
    if (time == (is_start ? hpa_end_time(whole) : hpa_start_time(whole)))
        return (page_answer){KEY_USED, .message = is_start ? "No span starts at the end of the run."
                                                           : "No span ends at the run's start."};
    const char *here =
        content->cursor->number == hpa_largest_snapshot(&whole->snapshots, false)->number ? "peak"
        : time == hpa_end_time(whole)                                                     ? "end"
                                      : time_operand(self->pool, whole, time);
    hpa_text to = hpa_text_of(given_value(self->step, "between")), from = to;
    hpa_take_field(&to, "..", &from);
    const char *other = is_start ? to.length && hpa_end_time(shown) > time ? to.data : "end"
                        : from.length && hpa_start_time(shown) < time ? hpa_copy(self->pool, from)
                                                                      : "start";
    const char *span =
        hpa_format(self->pool, "%s..%s", is_start ? here : other, is_start ? other : here);
    return (page_answer){NEEDS_STEP,
                         {"between|snapshot|at", {"between", span}, self->step->file},
                         "Every tab now shows this span. Press m for what it allocated."};
}

static page_answer press_on_timeline(page *self, int key)
{
    enum { LEAP_COLUMNS = 10 };
    const timeline_content *content = self->content;
    switch (content->cursor ? key : 0) {
    case PRESSED_LEFT:
    case PRESSED_RIGHT:
        return move_cursor(self, key == PRESSED_LEFT, 0);
    case PRESSED_UP:
    case PRESSED_DOWN:
    case PRESSED_PAGE_UP:
    case PRESSED_PAGE_DOWN:
        return move_cursor(self, key == PRESSED_UP || key == PRESSED_PAGE_UP, LEAP_COLUMNS);
    case PRESSED_HOME:
    case PRESSED_END:
        return move_cursor(self, key == PRESSED_HOME, SIZE_MAX);
    case '[':
    case ']':
        return pick_span(self, key == '[');
    case PRESSED_ENTER:
        return (page_answer){
            NEEDS_STEP,
            {"between|" MEASURE_OPTIONS,
             {"snapshot", hpa_format(self->pool, "%" PRIu64, content->cursor->number)},
             self->step->file},
            "Every tab now shows this moment."};
    default:
        return (page_answer){0};
    }
}

static page_command timeline_command_line(page *self)
{
    (void)self;
    return (page_command){.name = "timeline",
                          .left_out = "between|" MEASURE_OPTIONS,
                          .options = {{"top", "20"}},
                          .takes_series = true};
}

const page_kind timeline_page = {.title = "Timeline",
                                 .keys = "←→ move|Enter moment|[ span from here|] to here",
                                 .build = build_timeline,
                                 .arrange = arrange_timeline,
                                 .draw = draw_timeline,
                                 .press = press_on_timeline,
                                 .command = timeline_command_line};
