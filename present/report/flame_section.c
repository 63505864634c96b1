#include "report/flame_section.h"

#include "report/flame.h"
#include "report/svg.h"

enum { NOMINAL_WIDTH = 1200, ROW_HEIGHT = 22, USUAL_BOXES = 1800 };

static void write_change_legend(const hpa_page *page)
{
    static const char *const MEANINGS[] = {"halved or less", "shrank",        "shrank a little",
                                           "unchanged",      "grew a little", "grew",
                                           "doubled, or new"};
    hpa_html_open(page, "ul", "legend across");
    for (int degree = -3; degree <= 3; degree++)
        hpa_write_legend_entry(page, hpa_change_paint(degree), MEANINGS[degree + 3]);
    hpa_html_close(page);
}

static void write_flame(const hpa_page *page, const hpa_breakdown *breakdown)
{
    size_t usual = breakdown == page->analyses->breakdowns ? USUAL_BOXES : USUAL_BOXES / 3;
    hpa_flame flame = hpa_flame_of(page->analyses, breakdown, hpa_page_limit(page, usual));
    if (!flame.boxes.count) {
        hpa_write_remark(page, "No stack holds anything %s.",
                         hpa_measure_phrase(&breakdown->measure));
        return;
    }
    hpa_drawing drawing = {
        .pool = page->pool,
        .width = NOMINAL_WIDTH,
        .height = (double)ROW_HEIGHT * flame.levels,
        .description = hpa_format(page->pool, "Flame graph of %s", breakdown->measure.name)};
    hpa_draw_flame(&drawing, &flame, 0, NOMINAL_WIDTH, 0, ROW_HEIGHT);
    hpa_html_element(page, "p", "caption", hpa_measure_caption(&breakdown->measure));
    hpa_html_open(page, "div", "flame");
    hpa_write_stretching_svg(page->markup, &drawing, page->links);
    hpa_html_close(page);
    if (breakdown->diff)
        write_change_legend(page);
    if (flame.has_joined)
        hpa_write_remark(page, "Stacks under %g%% are joined; %s 0 draws all.", flame.threshold,
                         hpa_option_name(page->pool, "threshold"));
    if (flame.is_too_deep)
        hpa_write_remark(page,
                         "Frames below row %" PRIu32 " are left out; hpanalyze tree %s lists them.",
                         flame.levels, hpa_option_name(page->pool, "top-down"));
}

void hpa_write_flames(const hpa_page *page)
{
    hpa_write_breakdown_panes(page, "flame", write_flame);
}
