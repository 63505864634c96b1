#include "report/html_chart.h"

#include "report/svg.h"

enum { NOMINAL_WIDTH = 1000, TOP = 28, PLOT_HEIGHT = 270, BOTTOM = 46 };

static void write_legend(const hpa_page *page, const hpa_plot *plot)
{
    hpa_html_open(page, "ul", "legend");
    hpa_html_element(page, "li", "dashed", plot->old_name);
    hpa_html_element(page, "li", "solid", plot->outline_name);
    for (size_t i = plot->layers.count; i-- > 0;) {
        const hpa_layer *layer = &plot->layers.items[i];
        if (!layer->symbol) {
            hpa_write_legend_entry(page, layer->paint, layer->name);
            continue;
        }
        hpa_html_open(page, "li", NULL);
        hpa_write_function(page, layer->symbol);
        hpa_html_close(page);
    }
    hpa_html_close(page);
}

void hpa_write_chart(const hpa_page *page, const hpa_plot *plot, const char *description)
{
    hpa_drawing drawing = {.pool = page->pool,
                           .width = NOMINAL_WIDTH,
                           .height = TOP + PLOT_HEIGHT + BOTTOM,
                           .description = description};
    hpa_draw_plot(&drawing, plot, (hpa_rectangle){0, TOP, NOMINAL_WIDTH, PLOT_HEIGHT});
    hpa_html_open(page, "div", "chart");
    hpa_html_open(page, "div", "plot");
    hpa_write_stretching_svg(page->markup, &drawing, page->links);
    hpa_html_close(page);
    write_legend(page, plot);
    hpa_html_close(page);
}

void hpa_write_totals_chart(const hpa_page *page, const hpa_profile *profile, hpa_snapshots series)
{
    hpa_plot plot = hpa_plot_totals(page->pool, profile, series);
    hpa_write_chart(page, &plot, "Memory over time");
}

void hpa_write_chart_block(const hpa_page *page, const hpa_chart *chart)
{
    if (!chart->layers.count) {
        hpa_write_totals_chart(page, chart->profile, chart->series);
        return;
    }
    hpa_plot plot = hpa_plot_layers(page->pool, chart);
    hpa_write_chart(page, &plot, "The parts of the memory over time");
}
