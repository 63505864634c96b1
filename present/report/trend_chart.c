#include "report/trend_chart.h"

#include "render/axis.h"
#include "views/trend.h"

#include <math.h>

enum { TOP = 26, BOTTOM = 26, MOST_DOTS = 60, LONGEST_TOOLTIP = 200 };

typedef struct {
    hpa_drawing *drawing;
    const hpa_build_plot *plot;
    size_t count;
    double top; /* the value at the upper edge */
} canvas;

/* Each build has a column, and stands in the middle of it. */
static hpa_point point_at(const canvas *self, double build, double value)
{
    double height = self->drawing->height - TOP - BOTTOM;
    return (hpa_point){self->drawing->width * (build + 0.5) / (double)self->count,
                       TOP + height * (1 - fmin(fmax(value / self->top, 0), 1))};
}

static void draw_rule(const canvas *self, hpa_point from, hpa_point to, hpa_paint paint,
                      bool is_dashed)
{
    hpa_shape rule = {.kind = HPA_LINE, .paint = paint, .width = 1, .is_dashed = is_dashed};
    HPA_PUSH(self->drawing->pool, rule.points, from);
    HPA_PUSH(self->drawing->pool, rule.points, to);
    hpa_draw(self->drawing, rule);
}

static hpa_shape label_at(hpa_point at, const char *text)
{
    return (hpa_shape){.kind = HPA_LABEL,
                       .paint = HPA_PALE_INK,
                       .at = at,
                       .height = HPA_TEXT_SIZE,
                       .alignment = HPA_CENTRED,
                       .text = text};
}

/* The labels of the values lie left of the drawing, in a margin that the stylesheet keeps. */
static void draw_axes(const canvas *self, const hpa_axis *values)
{
    enum { PIXELS_PER_TICK = 70 };
    hpa_drawing *drawing = self->drawing;
    for (size_t tick = 0; (double)tick * values->step <= self->top * (1 + 1e-9); tick++) {
        double y = point_at(self, 0, (double)tick * values->step).y;
        draw_rule(self, (hpa_point){0, y}, (hpa_point){drawing->width, y},
                  tick ? HPA_GRID : HPA_PALE_INK, false);
        hpa_shape label =
            label_at((hpa_point){0, y + 4}, hpa_axis_label(drawing->pool, values, tick));
        label.alignment = HPA_FROM_RIGHT;
        label.shift = -8;
        hpa_draw(drawing, label);
    }
    size_t step = (size_t)ceil(
        hpa_count_axis((double)self->count, (size_t)(drawing->width / PIXELS_PER_TICK)).step);
    for (size_t number = step; number <= self->count; number += step) {
        hpa_point foot = point_at(self, (double)number - 1, 0);
        draw_rule(self, foot, (hpa_point){foot.x, foot.y + 5}, HPA_PALE_INK, false);
        hpa_draw(drawing,
                 label_at((hpa_point){foot.x, foot.y + 19}, hpa_grouped(drawing->pool, number)));
    }
}

bool hpa_change_concerns(const hpa_trend_change *change, size_t metric, uint32_t site)
{
    bool has_site = site == HPA_NONE || site == change->site;
    for (const uint32_t *other = change->other_sites;
         other && other < change->other_sites + change->other_site_count; other++)
        has_site = has_site || *other == site;
    return has_site && change->metric == metric;
}

/* A band from the last build before a change to its end. */
static void draw_bands(const canvas *self)
{
    HPA_EACH (change, self->plot->trend->changes) {
        if (!hpa_change_concerns(change, self->plot->metric, self->plot->site))
            continue;
        hpa_point corner = point_at(self, (double)change->shift.first - 1, self->top),
                  foot = point_at(self, (double)change->shift.last, 0);
        hpa_draw(self->drawing, (hpa_shape){.kind = HPA_BOX,
                                            .paint = HPA_FILLER,
                                            .at = corner,
                                            .width = foot.x - corner.x,
                                            .height = foot.y - corner.y});
    }
}

/* Each change gets a line at its first build, and its size where there is room for it. */
static void mark_changes(const canvas *self)
{
    const hpa_build_plot *plot = self->plot;
    hpa_pool *pool = self->drawing->pool;
    double room = self->drawing->width / (plot->site == HPA_NONE ? 5 : 3), free_from = 0;
    HPA_EACH (change, plot->trend->changes) {
        if (!hpa_change_concerns(change, plot->metric, plot->site))
            continue;
        hpa_point foot = point_at(self, (double)change->shift.first, 0);
        draw_rule(self, foot, (hpa_point){foot.x, TOP - 4}, HPA_INK, true);
        double middle = fmin(fmax(foot.x, room / 2), self->drawing->width - room / 2);
        if (middle - room / 2 < free_from || (plot->site != HPA_NONE && plot->site != change->site))
            continue;
        free_from = middle + room / 2;
        hpa_shape label =
            label_at((hpa_point){foot.x, TOP - 9},
                     hpa_trend_amount(
                         pool, plot->trend, plot->metric,
                         plot->site == HPA_NONE ? change->shift.size : change->site_size, true));
        label.paint = HPA_INK;
        label.is_bold = true;
        label.alignment = foot.x > self->drawing->width - room / 3 ? HPA_FROM_RIGHT : HPA_CENTRED;
        hpa_draw(self->drawing, label);
    }
}

static void draw_values(const canvas *self)
{
    const hpa_build_plot *plot = self->plot;
    hpa_pool *pool = self->drawing->pool;
    hpa_shape line = {
        .kind = HPA_LINE, .paint = plot->paint, .width = self->count > MOST_DOTS ? 1.3 : 2};
    for (size_t i = 0; i < self->count; i++)
        HPA_PUSH(pool, line.points, point_at(self, (double)i, plot->values[i]));
    hpa_draw(self->drawing, line);
    for (size_t i = 0; plot->site == HPA_NONE && self->count <= MOST_DOTS && i < self->count; i++) {
        const char *tooltip =
            hpa_format(pool, "%s: %s", hpa_build_text(pool, plot->trend, i),
                       hpa_trend_amount(pool, plot->trend, plot->metric, plot->values[i], false));
        hpa_draw(self->drawing,
                 (hpa_shape){.kind = HPA_DOT,
                             .paint = plot->paint,
                             .at = line.points.items[i],
                             .tooltip = hpa_abridged(pool, tooltip, LONGEST_TOOLTIP)});
    }
}

void hpa_draw_builds(hpa_drawing *drawing, const hpa_build_plot *plot)
{
    enum { PIXELS_PER_TICK = 40 };
    const hpa_trend *trend = plot->trend;
    bool is_memory =
        trend->dimensions[plot->metric] == HPA_IN_BYTES && hpa_counts_bytes(trend->units);
    double highest = fmax(plot->highest, 1);
    hpa_axis axis = (is_memory ? hpa_memory_axis : hpa_count_axis)(
        highest, (size_t)fmax((drawing->height - TOP - BOTTOM) / PIXELS_PER_TICK, 2));
    canvas self = {drawing, plot, trend->builds.count, ceil(highest / axis.step) * axis.step};
    draw_bands(&self);
    draw_axes(&self, &axis);
    mark_changes(&self);
    draw_values(&self);
}
