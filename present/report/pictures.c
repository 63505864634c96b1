#include "report/pictures.h"

#include "report/chart.h"
#include "report/flame.h"
#include "views/rate_timeline.h"
#include "views/rss.h"

#include <math.h>

enum {
    USUAL_WIDTH = 1200,
    USUAL_HEIGHT = 600,
    MARGIN = 20,
    HEADING_HEIGHT = 64,
    LONGEST_TITLE = 400
};

static void add_label(hpa_drawing *drawing, hpa_point at, const char *text, hpa_shape label)
{
    label.kind = HPA_LABEL;
    label.at = at;
    label.text = hpa_fitted(drawing->pool, text, drawing->width - MARGIN / 2.0 - at.x,
                            label.height * (label.is_bold ? 1.15 : 1));
    if (label.text)
        hpa_draw(drawing, label);
}

static hpa_drawing start_picture(const hpa_input *input, const hpa_picture_options *options,
                                 double usual_height, const char *subtitle)
{
    if (hpa_is_sampled(input->profile))
        subtitle = hpa_format(input->pool, "%s; " HPA_ESTIMATED, subtitle);
    if (hpa_is_span(input->profile))
        subtitle =
            hpa_format(input->pool, "%s; %s", subtitle, hpa_span_text(input->pool, input->profile));
    const char *title = options->title ? options->title : hpa_input_title(input);
    hpa_drawing drawing = {.pool = input->pool,
                           .width = options->size.width ? options->size.width : USUAL_WIDTH,
                           .height = options->size.height ? options->size.height : usual_height,
                           .description = hpa_abridged(input->pool, title, LONGEST_TITLE)};
    hpa_draw(&drawing, (hpa_shape){.kind = HPA_BOX,
                                   .paint = HPA_PAPER,
                                   .width = drawing.width,
                                   .height = drawing.height});
    add_label(&drawing, (hpa_point){MARGIN, 30}, title,
              (hpa_shape){.paint = HPA_INK, .height = 16, .is_bold = true});
    add_label(&drawing, (hpa_point){MARGIN, 49},
              input->selection->is_filtered
                  ? hpa_format(input->pool, "%s; selected stacks only", subtitle)
                  : subtitle,
              (hpa_shape){.paint = HPA_PALE_INK, .height = HPA_TEXT_SIZE});
    return drawing;
}

/* In stacking order: the highest layer first. */
static void draw_legend(hpa_drawing *drawing, const hpa_plot *plot, hpa_point corner, double room)
{
    enum { KEY = 11, USUAL_STEP = 22 };
    const char *line_name = plot->outline_name ? plot->outline_name : plot->old_name;
    size_t entries = plot->layers.count + (line_name != NULL);
    double step = fmin(USUAL_STEP, room / (double)entries);
    hpa_shape type = {.paint = HPA_INK, .height = fmin(HPA_TEXT_SIZE, step)};
    for (size_t i = entries; i-- > 0; corner.y += step) {
        bool is_line = i == plot->layers.count;
        double height = is_line ? 1.5 : fmin(KEY, step * 0.9);
        hpa_draw(drawing, (hpa_shape){.kind = HPA_BOX,
                                      .paint = is_line ? HPA_PALE_INK : plot->layers.items[i].paint,
                                      .at = {corner.x, corner.y + (is_line ? KEY / 2.0 : 0)},
                                      .width = KEY,
                                      .height = height});
        add_label(drawing, (hpa_point){corner.x + KEY + 7, corner.y + type.height * 0.82},
                  is_line ? line_name : plot->layers.items[i].name, type);
    }
}

static hpa_plot chosen_plot(const hpa_input *input, const hpa_picture_options *options)
{
    if (hpa_asks_for_rates(options->choice)) {
        hpa_rates rates = hpa_chosen_rates(input, options->choice, options->limits,
                                           options->by_site ? HPA_SITE_HUES : 0);
        return hpa_plot_rates(input, &rates);
    }
    hpa_require_timeline(input->pool, input->profile);
    bool needs_stacks = options->by_site || input->selection->is_filtered;
    if (needs_stacks && !hpa_largest_snapshot(&input->profile->snapshots, true))
        hpa_fail(input->pool, HPA_UNSUPPORTED,
                 "a chart by stack needs a detailed snapshot, and this profile has none; record "
                 "with Massif's --detailed-freq=1");
    return options->by_site
               ? hpa_plot_sites(hpa_analyses_of(input, NULL, options->choice, options->limits))
               : hpa_plot_totals(input->pool, input->profile,
                                 hpa_series_of(input->pool, input->selection));
}

/* A plot with its axes and its legend, between two heights of the drawing. */
static void draw_panel(hpa_drawing *drawing, const hpa_plot *plot, double legend, double top,
                       double bottom)
{
    enum { LEFT = 84, ABOVE = 24, BELOW = 52, GAP = 28 };
    top += ABOVE;
    hpa_draw_plot(
        drawing, plot,
        (hpa_rectangle){LEFT, top, drawing->width - LEFT - GAP - legend, bottom - top - BELOW});
    draw_legend(drawing, plot, (hpa_point){drawing->width - legend, top}, bottom - top - MARGIN);
}

/* The RSS gets a panel of its own, since it would often flatten the heap. */
hpa_drawing hpa_timeline_picture(const hpa_input *input, const hpa_picture_options *options)
{
    enum { LOWEST_WITH_RSS = 400 };
    hpa_pool *pool = input->pool;
    hpa_plot plot = chosen_plot(input, options);
    bool is_rate = hpa_asks_for_rates(options->choice);
    hpa_drawing drawing = start_picture(
        input, options, USUAL_HEIGHT,
        is_rate ? hpa_format(pool, "%s allocated per %s", plot.is_count ? "Blocks" : "Bytes",
                             hpa_rate_unit_of(pool, input->profile).name)
                : hpa_input_subtitle(input));
    double legend = fmin(options->by_site ? 280 : 100, drawing.width * 0.28);
    hpa_snapshots rss = hpa_rss_series(pool, input->selection);
    bool has_rss =
        rss.count > 1 && !is_rate && !options->by_site && drawing.height >= LOWEST_WITH_RSS;
    double divide = has_rss ? (HEADING_HEIGHT + drawing.height) * 0.53 : drawing.height;
    draw_panel(&drawing, &plot, legend, HEADING_HEIGHT, divide);
    if (has_rss) {
        hpa_plot lower = hpa_plot_rss(input, rss);
        hpa_share_time_axis(&lower, &plot);
        draw_panel(&drawing, &lower, legend, divide, drawing.height);
    }
    return drawing;
}

hpa_drawing hpa_rss_picture(const hpa_input *input, const hpa_rss_result *rss,
                            const hpa_picture_options *options)
{
    enum { LEGEND = 110 };
    hpa_chart chart = hpa_rss_chart(input, rss);
    hpa_plot plot = hpa_plot_layers(input->pool, &chart);
    hpa_drawing drawing = start_picture(
        input, options, USUAL_HEIGHT,
        hpa_format(input->pool, "%s; %s, joined by straight lines", hpa_rss_headline(input, rss),
                   hpa_counted(input->pool, chart.series.count, "survey")));
    draw_panel(&drawing, &plot, fmin(LEGEND, drawing.width * 0.28), HEADING_HEIGHT, drawing.height);
    return drawing;
}

hpa_drawing hpa_flame_picture(const hpa_input *input, const hpa_picture_options *options)
{
    enum { USUAL_STEP = 20, MOST_BOXES = 5000 };
    const hpa_analyses *analyses = hpa_analyses_of(input, NULL, options->choice, options->limits);
    const hpa_measure *measure = &analyses->breakdowns[0].measure;
    hpa_flame flame = hpa_flame_of(analyses, analyses->breakdowns, MOST_BOXES);
    const char *subtitle =
        hpa_format(input->pool, "%s %s%s%s", hpa_rounded_cell(measure, measure->total).text,
                   hpa_measure_phrase(measure),
                   flame.has_joined
                       ? hpa_format(input->pool, "; stacks under %g%% are joined", flame.threshold)
                       : "",
                   flame.is_too_deep ? "; the deepest frames are left out" : "");
    hpa_drawing drawing = start_picture(
        input, options,
        fmax(HPA_LOWEST_PICTURE, HEADING_HEIGHT + MARGIN + (double)USUAL_STEP * flame.levels),
        subtitle);
    double step =
        fmin(2 * USUAL_STEP, (drawing.height - HEADING_HEIGHT - MARGIN) / fmax(flame.levels, 1));
    size_t first = drawing.shapes.count;
    hpa_draw_flame(&drawing, &flame, MARGIN, drawing.width - 2 * MARGIN,
                   drawing.height - MARGIN - step, -step);
    /* A gap between neighbours, which a page makes with its stylesheet. */
    for (hpa_shape *box = drawing.shapes.items + first; first++ < drawing.shapes.count; box++)
        box->width = fmax(box->width - 1, box->width / 2);
    return drawing;
}
