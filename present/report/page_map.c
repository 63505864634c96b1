#include "report/page_map.h"

#include "model/units.h"
#include "report/svg.h"

enum { NOMINAL_WIDTH = 1000, COLUMNS = 64, CELL_HEIGHT = 14 };

/* Free and full have the colours of the parts "free" and "live", and nearly empty that of "pinned".
 */
static const struct {
    unsigned most; /* of a cell's value */
    hpa_paint paint;
    const char *name;
} LEVELS[] = {
    {0, {0x7fc4a8, NULL}, "Mostly pages with no live block"},
    {HPA_FULL_CELL / 10, {0xd9622b, NULL}, "Under 10% full"},
    {HPA_FULL_CELL / 2, {0xf0b48a, NULL}, "10% to 50% full"},
    {HPA_FULL_CELL * 9 / 10, {0xb9c9e6, NULL}, "50% to 90% full"},
    {HPA_FULL_CELL, {0x6f8fc9, NULL}, "Over 90% full"},
};

static size_t level_of(uint8_t cell)
{
    size_t level = 0;
    while (cell > LEVELS[level].most)
        level++;
    return level;
}

static void draw_gap(hpa_drawing *drawing, hpa_point from, hpa_point to)
{
    hpa_shape line = {.kind = HPA_LINE, .paint = HPA_PAPER, .width = 1};
    HPA_PUSH(drawing->pool, line.points, from);
    HPA_PUSH(drawing->pool, line.points, to);
    hpa_draw(drawing, line);
}

/* Neighbours of one level make one shape, and lines part the cells again, which keeps a page small.
 */
static hpa_drawing map_drawing(hpa_pool *pool, const hpa_page_map *map)
{
    size_t rows = (map->count + COLUMNS - 1) / COLUMNS;
    double step = (double)NOMINAL_WIDTH / COLUMNS;
    hpa_drawing drawing = {.pool = pool,
                           .width = NOMINAL_WIDTH,
                           .height = (double)(rows * CELL_HEIGHT),
                           .description = "The heap's pages, by how full they are"};
    for (size_t start = 0, end; start < map->count; start = end) {
        size_t level = level_of(map->cells[start]), row = start / COLUMNS;
        for (end = start + 1;
             end < map->count && end % COLUMNS && level_of(map->cells[end]) == level;)
            end++;
        double left = (double)(start % COLUMNS) * step, right = left + (double)(end - start) * step,
               top = (double)(row * CELL_HEIGHT), bottom = top + CELL_HEIGHT;
        hpa_shape area = {
            .kind = HPA_AREA, .paint = LEVELS[level].paint, .tooltip = LEVELS[level].name};
        const hpa_point corners[] = {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
        for (size_t i = 0; i < HPA_COUNT(corners); i++)
            HPA_PUSH(pool, area.points, corners[i]);
        hpa_draw(&drawing, area);
    }
    for (size_t column = 1; column < COLUMNS; column++)
        draw_gap(&drawing, (hpa_point){(double)column * step, 0},
                 (hpa_point){(double)column * step, drawing.height});
    for (size_t row = 1; row < rows; row++)
        draw_gap(&drawing, (hpa_point){0, (double)(row * CELL_HEIGHT)},
                 (hpa_point){NOMINAL_WIDTH, (double)(row * CELL_HEIGHT)});
    return drawing;
}

void hpa_write_page_map(const hpa_page *page, const hpa_page_map *map)
{
    hpa_drawing drawing = map_drawing(page->pool, map);
    hpa_html_element(page, "h3", NULL, "The heap's pages");
    hpa_html_open(page, "div", "chart page-map");
    hpa_html_open(page, "div", NULL);
    hpa_write_stretching_svg(page->markup, &drawing, NULL);
    hpa_html_close(page);
    hpa_html_open(page, "ul", "legend");
    for (size_t level = HPA_COUNT(LEVELS); level-- > 0;)
        hpa_write_legend_entry(page, LEVELS[level].paint, LEVELS[level].name);
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_write_remark(page,
                     "Each cell is %s of the heap's pages, in the order of their addresses. Pages "
                     "that are not resident are left out.",
                     hpa_size(page->pool, (double)map->cell_bytes));
}
