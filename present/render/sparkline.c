#include "render/sparkline.h"

#include "base/text.h"

#include <math.h>

const char *hpa_sparkline(hpa_pool *pool, const hpa_data_point *points, size_t count,
                          size_t columns)
{
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double top = 0;
    for (size_t i = 0; i < count; i++)
        top = fmax(top, points[i].y);
    columns = HPA_MIN(columns, count);
    hpa_buffer line = {0};
    for (size_t column = 0, next = 0; column < columns; column++) {
        double end =
            points->x + (points[count - 1].x - points->x) * (double)(column + 1) / (double)columns;
        /* A column without a point of its own continues the one before. */
        double highest = next ? points[next - 1].y : 0;
        if (columns == count)
            highest = points[next++].y;
        for (size_t first = next;
             columns < count && next < count && (points[next].x <= end || column + 1 == columns);
             next++)
            highest = next == first ? points[next].y : fmax(highest, points[next].y);
        const size_t tallest = HPA_COUNT(BARS) - 1;
        size_t bar = top > 0 ? (size_t)lround(highest / top * (double)tallest) : 0;
        hpa_append_string(pool, &line, BARS[bar]);
    }
    return hpa_buffer_string(pool, &line);
}
