#include "report/chart.h"

#include "render/axis.h"
#include "views/rate_timeline.h"

#include <math.h>

enum { TIME_BUCKETS = 250, LONGEST_NAME = 160 };

/* ---- What is plotted ---- */

static double whole_of(const hpa_snapshot *snapshot)
{
    return (double)snapshot->heap + (double)snapshot->extra + (double)snapshot->stacks;
}

static size_t bucket_of(hpa_snapshots series, size_t index)
{
    uint64_t first = series.items[0].time;
    return (
        size_t)(TIME_BUCKETS
                * fmin(hpa_ratio(series.items[index].time - first, HPA_LAST(series).time - first),
                       1));
}

hpa_ids hpa_thinned(hpa_pool *pool, hpa_snapshots series)
{
    const hpa_snapshot *all = series.items, *peak = hpa_largest_snapshot(&series, false);
    hpa_ids kept = {0};
    for (uint32_t start = 0, end; start < series.count; start = end) {
        uint32_t lowest = start, highest = start;
        for (end = start + 1; series.count > 2 * (size_t)TIME_BUCKETS && end < series.count
                              && bucket_of(series, end) <= bucket_of(series, start);
             end++) {
            lowest = whole_of(&all[end]) < whole_of(&all[lowest]) ? end : lowest;
            highest = whole_of(&all[end]) > whole_of(&all[highest]) ? end : highest;
        }
        for (uint32_t i = start; i < end; i++)
            if (i == lowest || i == highest || !i || i + 1 == series.count || &all[i] == peak)
                HPA_PUSH(pool, kept, i);
    }
    return kept;
}

/* A profiler that starts late would leave most of the chart empty, so the axis starts late too. */
static hpa_plot empty_plot(hpa_pool *pool, const hpa_profile *profile, hpa_snapshots series)
{
    double first = (double)series.items[0].time, end = fmax((double)HPA_LAST(series).time, 1);
    return (hpa_plot){.pool = pool,
                      .profile = profile,
                      .series = series,
                      .start = (first > end / 4 || hpa_is_span(profile)) && first < end
                                   ? fmin(first, end * 0.99)
                                   : 0,
                      .end = end};
}

/* A layer that never holds anything was not measured, and gets no place in the legend. */
static void add_layer(hpa_plot *plot, hpa_layer layer)
{
    bool is_wanted = !plot->layers.count;
    for (size_t i = 0; i < plot->times.count; i++)
        is_wanted = is_wanted || layer.values[i];
    if (is_wanted)
        HPA_PUSH(plot->pool, plot->layers, layer);
}

hpa_plot hpa_plot_totals(hpa_pool *pool, const hpa_profile *profile, hpa_snapshots series)
{
    hpa_plot plot = empty_plot(pool, profile, series);
    hpa_ids kept = hpa_thinned(pool, series);
    uint64_t *heap = HPA_NEW(pool, uint64_t, 3 * kept.count), *extra = heap + kept.count,
             *stacks = extra + kept.count;
    for (size_t i = 0; i < kept.count; i++) {
        const hpa_snapshot *snapshot = &series.items[kept.items[i]];
        HPA_PUSH(pool, plot.times, snapshot->time);
        heap[i] = snapshot->heap;
        extra[i] = snapshot->extra;
        stacks[i] = snapshot->stacks;
    }
    add_layer(&plot, (hpa_layer){"Heap", {0x6f8fc9, NULL}, 0, heap});
    add_layer(&plot, (hpa_layer){"Overhead", {0xe8c987, NULL}, 0, extra});
    add_layer(&plot, (hpa_layer){"Stacks", {0x5f5379, NULL}, 0, stacks});
    return plot;
}

hpa_plot hpa_plot_sites(const hpa_analyses *analyses)
{
    hpa_pool *pool = analyses->pool;
    const hpa_bands *bands = &analyses->bands;
    hpa_plot plot = empty_plot(pool, analyses->input->profile, analyses->series);
    hpa_ids kept = hpa_thinned(pool, bands->snapshots);
    uint64_t *rest = HPA_NEW(pool, uint64_t, kept.count);
    for (size_t i = 0; i < kept.count; i++) {
        HPA_PUSH(pool, plot.times, bands->snapshots.items[kept.items[i]].time);
        rest[i] = bands->snapshots.items[kept.items[i]].heap;
    }
    for (size_t band = 0; band < analyses->drawn_bands; band++) {
        hpa_symbol_id site = bands->sites.items[band];
        hpa_layer layer = {
            hpa_abridged(pool, analyses->input->selection->symbols.items[site].shown, LONGEST_NAME),
            hpa_site_paint(band), site, HPA_NEW(pool, uint64_t, kept.count)};
        for (size_t i = 0; i < kept.count; i++)
            rest[i] -= layer.values[i] = hpa_band_value(bands, kept.items[i], band);
        HPA_PUSH(pool, plot.layers, layer);
    }
    size_t others = bands->sites.count - analyses->drawn_bands + bands->other_sites;
    const char *name = others > 1
                           ? hpa_format(pool, "(%s)", hpa_counted(pool, others, "other site"))
                           : "(the rest)";
    add_layer(&plot, (hpa_layer){name, HPA_REST, 0, rest});
    if (bands->snapshots.count < analyses->series.count)
        plot.outline_name = "Heap, in all snapshots";
    return plot;
}

hpa_plot hpa_plot_rates(const hpa_input *input, const hpa_rates *rates)
{
    hpa_pool *pool = input->pool;
    hpa_rate_unit unit = hpa_rate_unit_of(pool, input->profile);
    hpa_plot plot = empty_plot(pool, input->profile, hpa_rate_steps(pool, input->profile, rates));
    plot.is_count = rates->metric == HPA_TOTAL_BLOCKS;
    plot.peak_label = hpa_highest_rate_text(pool, input->profile, rates);
    HPA_EACH (step, plot.series)
        HPA_PUSH(pool, plot.times, step->time);
    for (size_t band = 0; band <= rates->sites.count; band++) {
        hpa_layer layer = {plot.is_count ? "Blocks" : "Bytes",
                           {0x6f8fc9, NULL},
                           0,
                           HPA_NEW(pool, uint64_t, plot.times.count)};
        if (band < rates->sites.count) {
            layer.symbol = rates->sites.items[band];
            layer.name = hpa_abridged(pool, input->selection->symbols.items[layer.symbol].shown,
                                      LONGEST_NAME);
            layer.paint = hpa_site_paint(band % HPA_SITE_PAINTS);
        } else if (rates->values) {
            layer.name =
                hpa_format(pool, "(%s)", hpa_counted(pool, rates->other_sites, "other site"));
            layer.paint = HPA_REST;
        }
        for (size_t i = 0; i < plot.times.count; i++)
            layer.values[i] = rates->values
                                  ? hpa_step_height(unit, &rates->intervals.items[i / 2],
                                                    hpa_site_rate_value(rates, i / 2, band))
                                  : plot.series.items[i].heap;
        add_layer(&plot, layer);
    }
    return plot;
}

hpa_plot hpa_plot_rss(const hpa_input *input, hpa_snapshots rss)
{
    hpa_plot plot = hpa_plot_totals(input->pool, input->profile, rss);
    plot.layers.items[0].name = "RSS";
    plot.layers.items[0].paint = HPA_REST;
    plot.peak_label =
        hpa_format(input->pool, "Peak RSS %s",
                   hpa_size(input->pool, (double)hpa_largest_snapshot(&rss, false)->heap));
    plot.old = input->profile->snapshots;
    plot.old_stretch = 1;
    plot.old_name = "Heap";
    return plot;
}

hpa_plot hpa_plot_layers(hpa_pool *pool, const hpa_chart *chart)
{
    hpa_plot plot = empty_plot(pool, chart->profile, chart->series);
    HPA_EACH (snapshot, chart->series)
        HPA_PUSH(pool, plot.times, snapshot->time);
    HPA_EACH (layer, chart->layers)
        HPA_PUSH(pool, plot.layers, (hpa_layer){layer->name, {layer->rgb, NULL}, 0, layer->values});
    plot.peak_label =
        hpa_format(pool, "Highest survey %s",
                   hpa_size(pool, (double)hpa_largest_snapshot(&chart->series, false)->heap));
    return plot;
}

void hpa_overlay_baseline(hpa_plot *plot, const hpa_input *baseline)
{
    if (!baseline
        || !(plot->old = hpa_series_of(baseline->selection->pool, baseline->selection)).count)
        return;
    double old_end = fmax((double)HPA_LAST(plot->old).time, 1);
    if (hpa_same(hpa_common_time_unit(plot->profile), hpa_common_time_unit(baseline->profile))) {
        plot->old_stretch =
            hpa_time_in_units(baseline->profile, 1) / hpa_time_in_units(plot->profile, 1);
        plot->old_name = "Baseline heap";
        plot->end = fmax(plot->end, old_end * plot->old_stretch);
    } else {
        plot->old_stretch = plot->end / old_end;
        plot->old_name = "Baseline heap, stretched: its clock differs";
    }
    plot->start = fmin(plot->start, (double)plot->old.items[0].time * plot->old_stretch);
}

void hpa_share_time_axis(hpa_plot *plot, const hpa_plot *other)
{
    plot->start = other->start;
    plot->end = other->end;
}

/* ---- Where it goes ---- */

typedef struct {
    hpa_drawing *drawing;
    const hpa_plot *plot;
    hpa_rectangle area;
    double top; /* the bytes at the upper edge */
} canvas;

double hpa_place_in_time(const hpa_plot *plot, double ticks)
{
    return fmin(fmax((ticks - plot->start) / (plot->end - plot->start), 0), 1);
}

static hpa_point point_at(const canvas *self, double time, double bytes)
{
    return (hpa_point){self->area.left + self->area.width * hpa_place_in_time(self->plot, time),
                       self->area.top + self->area.height * (1 - bytes / self->top)};
}

static double highest_bytes(const hpa_plot *plot)
{
    double highest = 1;
    for (size_t i = 0; i < plot->times.count; i++) {
        double sum = 0;
        HPA_EACH (layer, plot->layers)
            sum += (double)layer->values[i];
        highest = fmax(highest, sum);
    }
    HPA_EACH (snapshot, plot->series)
        highest = fmax(highest, (double)snapshot->heap);
    HPA_EACH (snapshot, plot->old)
        highest = fmax(highest, (double)snapshot->heap);
    return highest;
}

/* The upper edge of a layer. If all snapshots have one time, they are drawn as a column whose
 * height is that of snapshot `column`. */
static hpa_points edge_along(const canvas *self, const double *heights, size_t column)
{
    const hpa_numbers *times = &self->plot->times;
    hpa_pool *pool = self->drawing->pool;
    hpa_points edge = {0};
    if (times->items[0] != HPA_LAST(*times)) {
        for (size_t i = 0; i < times->count; i++)
            HPA_PUSH(pool, edge, point_at(self, (double)times->items[i], heights[i]));
        return edge;
    }
    double width = (self->plot->end - self->plot->start) / 40,
           from = fmax((double)times->items[0] - width, self->plot->start);
    HPA_PUSH(pool, edge, point_at(self, from, heights[column]));
    HPA_PUSH(pool, edge, point_at(self, from + width, heights[column]));
    return edge;
}

static void draw_layers(const canvas *self)
{
    const hpa_plot *plot = self->plot;
    double *heights = HPA_NEW(self->drawing->pool, double, plot->times.count);
    size_t column = 0;
    for (size_t i = 0; i < plot->times.count; i++)
        column = plot->layers.items->values[i] > plot->layers.items->values[column] ? i : column;
    HPA_EACH (layer, plot->layers) {
        hpa_points lower = edge_along(self, heights, column);
        for (size_t i = 0; i < plot->times.count; i++)
            heights[i] += (double)layer->values[i];
        hpa_points outline = edge_along(self, heights, column);
        while (lower.count)
            HPA_PUSH(self->drawing->pool, outline, lower.items[--lower.count]);
        hpa_draw(self->drawing, (hpa_shape){.kind = HPA_AREA,
                                            .paint = layer->paint,
                                            .points = outline,
                                            .tooltip = layer->name,
                                            .symbol = layer->symbol});
    }
}

static hpa_points heap_line(const canvas *self, hpa_snapshots series, double stretch)
{
    hpa_ids kept = hpa_thinned(self->drawing->pool, series);
    hpa_points line = {0};
    HPA_EACH (i, kept)
        HPA_PUSH(
            self->drawing->pool, line,
            point_at(self, (double)series.items[*i].time * stretch, (double)series.items[*i].heap));
    return line;
}

static void draw_data(const canvas *self)
{
    const hpa_plot *plot = self->plot;
    hpa_drawing *drawing = self->drawing;
    if (plot->outline_name) {
        hpa_points whole = heap_line(self, plot->series, 1);
        HPA_PUSH(drawing->pool, whole, point_at(self, (double)HPA_LAST(plot->series).time, 0));
        HPA_PUSH(drawing->pool, whole, point_at(self, (double)plot->series.items[0].time, 0));
        hpa_draw(drawing, (hpa_shape){.kind = HPA_AREA, .paint = HPA_FILLER, .points = whole});
    }
    draw_layers(self);
    if (plot->outline_name)
        hpa_draw(drawing, (hpa_shape){.kind = HPA_LINE,
                                      .paint = HPA_PALE_INK,
                                      .points = heap_line(self, plot->series, 1),
                                      .width = 1.2});
    if (plot->old_name)
        hpa_draw(drawing, (hpa_shape){.kind = HPA_LINE,
                                      .paint = HPA_INK,
                                      .points = heap_line(self, plot->old, plot->old_stretch),
                                      .width = 2,
                                      .is_dashed = true});
}

static void draw_rule(const canvas *self, hpa_point from, hpa_point to, hpa_paint paint)
{
    hpa_shape rule = {.kind = HPA_LINE, .paint = paint, .width = 1};
    HPA_PUSH(self->drawing->pool, rule.points, from);
    HPA_PUSH(self->drawing->pool, rule.points, to);
    hpa_draw(self->drawing, rule);
}

static hpa_shape label_at(double x, double y, const char *text)
{
    return (hpa_shape){.kind = HPA_LABEL,
                       .paint = HPA_PALE_INK,
                       .at = {x, y},
                       .height = HPA_TEXT_SIZE,
                       .alignment = HPA_CENTRED,
                       .text = text};
}

static void draw_memory_axis(const canvas *self, const hpa_axis *axis)
{
    for (size_t tick = 0; (double)tick * axis->step <= self->top * (1 + 1e-9); tick++) {
        hpa_point left = point_at(self, 0, (double)tick * axis->step);
        draw_rule(self, left, (hpa_point){left.x + self->area.width, left.y}, HPA_GRID);
        hpa_shape label =
            label_at(left.x, left.y + 4, hpa_axis_label(self->plot->pool, axis, tick));
        label.alignment = HPA_FROM_RIGHT;
        label.shift = -8;
        hpa_draw(self->drawing, label);
    }
}

static void draw_time_axis(const canvas *self)
{
    enum { PIXELS_PER_TICK = 90, MOST_TICKS = 7, LONGEST_TITLE = 60 };
    const hpa_plot *plot = self->plot;
    size_t steps = (size_t)fmin(fmax(self->area.width / PIXELS_PER_TICK, 2), MOST_TICKS);
    hpa_axis axis = hpa_time_axis(plot->profile, plot->end - plot->start, steps);
    hpa_point corner = point_at(self, plot->end, 0);
    draw_rule(self, point_at(self, 0, 0), corner, HPA_PALE_INK);
    for (size_t tick = (size_t)ceil(plot->start / axis.step); (double)tick * axis.step <= plot->end;
         tick++) {
        hpa_point foot = point_at(self, (double)tick * axis.step, 0);
        draw_rule(self, foot, (hpa_point){foot.x, foot.y + 5}, HPA_PALE_INK);
        hpa_draw(self->drawing,
                 label_at(foot.x, foot.y + 19, hpa_axis_label(plot->pool, &axis, tick)));
    }
    const char *title = axis.numbers_dumps ? "Dump"
                        : *axis.title      ? hpa_format(plot->pool, "Time (%s)", axis.title)
                                           : "Time";
    hpa_draw(self->drawing, label_at(corner.x - self->area.width / 2, corner.y + 38,
                                     hpa_abridged(plot->pool, title, LONGEST_TITLE)));
}

static void mark_peak(const canvas *self)
{
    const hpa_plot *plot = self->plot;
    const hpa_snapshot *peak = hpa_largest_snapshot(&plot->series, false);
    if (!peak->heap)
        return;
    hpa_point at = point_at(self, (double)peak->time, (double)peak->heap);
    draw_rule(self, at, (hpa_point){at.x, self->area.top - 20}, HPA_INK);
    hpa_draw(self->drawing, (hpa_shape){.kind = HPA_DOT, .paint = HPA_INK, .at = at});
    hpa_shape label =
        label_at(at.x, self->area.top - 10,
                 plot->peak_label ? plot->peak_label
                                  : hpa_format(plot->pool, "Peak heap %s",
                                               hpa_size(plot->pool, (double)peak->heap)));
    bool is_late = hpa_place_in_time(plot, (double)peak->time) > 0.5;
    label.paint = HPA_INK;
    label.is_bold = true;
    label.alignment = is_late ? HPA_FROM_RIGHT : HPA_FROM_LEFT;
    label.shift = is_late ? -6 : 6;
    hpa_draw(self->drawing, label);
}

void hpa_draw_plot(hpa_drawing *drawing, const hpa_plot *plot, hpa_rectangle area)
{
    enum { PIXELS_PER_TICK = 44, MOST_TICKS = 8 };
    double highest = highest_bytes(plot);
    hpa_axis axis = (plot->is_count ? hpa_count_axis : hpa_memory_axis)(
        highest, (size_t)fmin(fmax(area.height / PIXELS_PER_TICK, 2), MOST_TICKS));
    canvas self = {drawing, plot, area, ceil(highest / axis.step) * axis.step};
    draw_memory_axis(&self, &axis);
    draw_data(&self);
    draw_time_axis(&self);
    mark_peak(&self);
}

void hpa_draw_sparkline(hpa_drawing *drawing, const hpa_plot *plot)
{
    draw_data(
        &(canvas){drawing, plot, {0, 1, drawing->width, drawing->height - 1}, highest_bytes(plot)});
}
