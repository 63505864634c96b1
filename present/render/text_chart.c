#include "render/text_chart.h"

#include "base/unicode.h"
#include "model/timeline.h"
#include "render/axis.h"

#include <math.h>

enum { USUAL_ROWS = 8, ROWS_PER_TICK = 2, COLUMNS_PER_TICK = 14, FEWEST_COLUMNS = 4 };

typedef struct {
    const hpa_terminal *terminal;
    const hpa_chart *chart;
    bool has_stacks;
    size_t columns, margin;
    double start, end; /* of the time axis */
    const hpa_snapshot *peak;
    size_t rows;
    hpa_axis axis; /* the vertical one */
} plot;

/* Where the call stacks were measured they are part of the question, and overhead comes along. */
static double height_of(const plot *self, const hpa_snapshot *snapshot)
{
    return (double)(self->has_stacks ? snapshot->heap + snapshot->extra + snapshot->stacks
                                     : snapshot->heap);
}

static size_t column_at(const plot *self, double time)
{
    return HPA_MIN(
        (size_t)(fmax(time - self->start, 0) / (self->end - self->start) * (double)self->columns),
        self->columns - 1);
}

/* Each column shows the highest that the line through the snapshots gets within it. */
static double *column_heights(const plot *self)
{
    double *heights = HPA_NEW(self->terminal->output->pool, double, self->columns);
    HPA_EACH (snapshot, self->chart->series) {
        size_t column = column_at(self, (double)snapshot->time);
        heights[column] = fmax(heights[column], height_of(self, snapshot));
        if (snapshot == self->chart->series.items)
            continue;
        double start = (double)snapshot[-1].time, low = height_of(self, snapshot - 1);
        for (size_t between = column_at(self, start) + 1; between < column; between++) {
            double time =
                self->start
                + ((double)between + 0.5) * (self->end - self->start) / (double)self->columns;
            heights[between] = low
                               + (height_of(self, snapshot) - low) * (time - start)
                                     / ((double)snapshot->time - start);
        }
    }
    return heights;
}

static void put_margin(const plot *self, const char *label, const char *axis)
{
    hpa_output *output = self->terminal->output;
    hpa_put_repeated(output, " ", self->margin - hpa_columns(hpa_text_of(label)));
    hpa_put_toned(self->terminal, HPA_FAINT,
                  hpa_text_of(hpa_format(output->pool, "%s %s", label, axis)));
}

static void put_peak_mark(const plot *self, const hpa_snapshot *peak)
{
    const char *name = self->chart->peak_name ? self->chart->peak_name
                       : self->has_stacks     ? "peak of heap, overhead and stacks"
                                              : "peak";
    hpa_output *output = self->terminal->output;
    size_t position = self->margin + 2 + column_at(self, (double)peak->time),
           width = strlen(name) + 1;
    bool goes_before = position >= width && position + width >= self->margin + 2 + self->columns;
    hpa_put_repeated(output, " ", goes_before ? position - width : position);
    hpa_put_toned(self->terminal, HPA_FAINT,
                  hpa_text_of(hpa_format(output->pool, "%s %s", goes_before ? name : "▼",
                                         goes_before ? "▼" : name)));
    hpa_put(output, "\n");
}

static void put_bars(const plot *self, const double *heights, double floor, double row_height)
{
    static const char *const EIGHTHS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    hpa_output *output = self->terminal->output;
    size_t blanks = 0;
    for (size_t column = 0; column < self->columns; column++) {
        double eighths = fmin(round((heights[column] - floor) / row_height * 8), 8);
        if (floor == 0 && heights[column] > 0)
            eighths = fmax(eighths, 1);
        blanks += eighths < 1;
        if (eighths < 1)
            continue;
        hpa_put_repeated(output, " ", blanks);
        hpa_put(output, EIGHTHS[(size_t)eighths]);
        blanks = 0;
    }
    hpa_put(output, "\n");
}

/* The snapshot that shapes a column: the highest within it, or else the nearest. */
static size_t snapshot_of_column(const plot *self, size_t column)
{
    const hpa_snapshots *series = &self->chart->series;
    size_t best = 0, least = SIZE_MAX;
    for (size_t i = 0; i < series->count; i++) {
        size_t own = column_at(self, (double)series->items[i].time),
               distance = HPA_MAX(own, column) - HPA_MIN(own, column);
        if (distance < least
            || (distance == least && series->items[i].heap >= series->items[best].heap)) {
            best = i;
            least = distance;
        }
    }
    return best;
}

/* The layer that has the most of a snapshot between two shares of its height. */
static const hpa_chart_layer *layer_between(const plot *self, size_t snapshot, double from,
                                            double to)
{
    const hpa_chart_layer *best = self->chart->layers.items;
    double whole = fmax((double)self->chart->series.items[snapshot].heap, 1), bottom = 0, most = 0;
    HPA_EACH (layer, self->chart->layers) {
        double top = bottom + (double)layer->values[snapshot] / whole,
               overlap = fmin(top, to) - fmax(bottom, from);
        best = overlap > most ? layer : best;
        most = fmax(most, overlap);
        bottom = top;
    }
    return best;
}

/* A character is drawn if the column fills half of it, and shows its largest layer. */
static void put_layers(const plot *self, const double *heights, double floor, double row_height)
{
    hpa_output *output = self->terminal->output;
    size_t blanks = 0;
    for (size_t column = 0; column < self->columns; column++) {
        double height = heights[column];
        if (height <= (floor > 0 ? floor + row_height / 2 : 0)) {
            blanks++;
            continue;
        }
        hpa_put_repeated(output, " ", blanks);
        hpa_put(output, layer_between(self, snapshot_of_column(self, column), floor / height,
                                      (floor + row_height) / height)
                            ->glyph);
        blanks = 0;
    }
    hpa_put(output, "\n");
}

static void put_legend(const plot *self)
{
    hpa_output *output = self->terminal->output;
    size_t used = 0;
    HPA_EACH (layer, self->chart->layers) {
        size_t width = strlen(layer->name) + strlen("  x ");
        if (used && used + width > self->columns) {
            hpa_put(output, "\n");
            used = 0;
        }
        hpa_print(output, "%*s  %s %s", used ? 0 : (int)self->margin, "", layer->glyph,
                  layer->name);
        used += width;
    }
    hpa_put(output, "\n");
}

static void put_time_axis(const plot *self)
{
    hpa_pool *pool = self->terminal->output->pool;
    hpa_axis axis = hpa_time_axis(self->chart->profile, self->end - self->start,
                                  HPA_MAX(self->columns / COLUMNS_PER_TICK, 1));
    const char *title = hpa_printable(pool, axis.title);
    size_t room = self->margin + 2 + self->columns, used = hpa_columns(hpa_text_of(title)),
           tick = (size_t)(self->start / axis.step) + 1;
    hpa_buffer line = {0}, labels = {0};
    hpa_append_string(pool, &labels, title);
    for (size_t column = 0; column < self->columns; column++) {
        double time = (double)tick * axis.step;
        bool has_tick = time <= self->end && column_at(self, time) <= column;
        hpa_append_string(pool, &line, has_tick ? "┬" : "─");
        if (!has_tick)
            continue;
        const char *label = hpa_axis_label(pool, &axis, tick++);
        size_t width = hpa_columns(hpa_text_of(label)),
               start = HPA_MIN(self->margin + 2 + column - width / 2, room - HPA_MIN(width, room));
        if (start <= used)
            continue;
        hpa_append_format(pool, &labels, "%*s%s", (int)(start - used), "", label);
        used = start + width;
    }
    put_margin(self, "0", hpa_format(pool, "└%s", hpa_buffer_string(pool, &line)));
    hpa_put(self->terminal->output, "\n");
    hpa_put_toned(self->terminal, HPA_FAINT, hpa_buffer_text(&labels));
    hpa_put(self->terminal->output, "\n");
}

static plot plot_of(const hpa_terminal *terminal, const hpa_chart *chart)
{
    hpa_pool *pool = terminal->output->pool;
    plot self = {.terminal = terminal,
                 .chart = chart,
                 .end = (double)HPA_MAX(HPA_LAST(chart->series).time, 1)};
    self.start = (double)hpa_start_time(chart->profile);
    self.start = self.start < self.end ? self.start : 0;
    /* Charts above one another share their time axis, though a series may stop earlier. */
    if (chart->peak_name)
        self.end = fmax(self.end, (double)hpa_end_time(chart->profile));
    const hpa_snapshot *peak = chart->series.items;
    HPA_EACH (snapshot, chart->series)
        self.has_stacks = self.has_stacks || snapshot->stacks;
    HPA_EACH (snapshot, chart->series)
        if (height_of(&self, snapshot) > height_of(&self, peak))
            peak = snapshot;

    size_t rows =
               chart->size.rows ? chart->size.rows : USUAL_ROWS - ROWS_PER_TICK * terminal->squeeze,
           ticks = HPA_MAX(rows / ROWS_PER_TICK, 1);
    hpa_axis axis =
        (chart->is_count ? hpa_count_axis : hpa_memory_axis)(height_of(&self, peak), ticks);
    if (!chart->size.rows)
        rows = HPA_MAX((size_t)ceil(height_of(&self, peak) / axis.step), 1) * ROWS_PER_TICK;
    for (size_t tick = 0; tick <= ticks; tick++)
        self.margin = HPA_MAX(self.margin, 1 + strlen(hpa_axis_label(pool, &axis, tick)));
    self.columns =
        chart->size.columns
            ? chart->size.columns
            : HPA_MAX(terminal->columns, self.margin + 2 + FEWEST_COLUMNS) - self.margin - 2;
    self.peak = peak;
    self.rows = rows;
    self.axis = axis;
    return self;
}

size_t *hpa_text_chart_columns(const hpa_terminal *terminal, const hpa_chart *chart)
{
    plot self = plot_of(terminal, chart);
    size_t *columns = HPA_NEW(terminal->output->pool, size_t, chart->series.count);
    for (size_t i = 0; i < chart->series.count; i++)
        columns[i] = self.margin + 2 + column_at(&self, (double)chart->series.items[i].time);
    return columns;
}

void hpa_render_text_chart(const hpa_terminal *terminal, const hpa_chart *chart)
{
    hpa_pool *pool = terminal->output->pool;
    plot self = plot_of(terminal, chart);
    double row_height = self.axis.step / (double)HPA_MIN(self.rows, ROWS_PER_TICK);
    const double *heights = column_heights(&self);
    put_peak_mark(&self, self.peak);
    for (size_t row = self.rows; row > 0; row--) {
        bool has_tick = row % ROWS_PER_TICK == 0;
        put_margin(&self, has_tick ? hpa_axis_label(pool, &self.axis, row / ROWS_PER_TICK) : "",
                   has_tick ? "┤" : "│");
        (chart->layers.count ? put_layers : put_bars)(&self, heights,
                                                      (double)(row - 1) * row_height, row_height);
    }
    put_time_axis(&self);
    if (chart->layers.count)
        put_legend(&self);
}
