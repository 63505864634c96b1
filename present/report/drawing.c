#include "report/drawing.h"

#include "base/unicode.h"

static uint32_t blend(uint32_t rgb, uint32_t toward, uint32_t percent)
{
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |=
            ((rgb >> shift & 0xff) * (100 - percent) + (toward >> shift & 0xff) * percent) / 100
            << shift;
    return mixed;
}

hpa_paint hpa_site_paint(size_t index)
{
    /* The palette of Okabe and Ito. */
    static const uint32_t HUES[HPA_SITE_HUES] = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                                 0x56b4e9, 0xd55e00, 0xf0e442};
    uint32_t hue = HUES[index % HPA_SITE_HUES];
    size_t round = index / HPA_SITE_HUES;
    return (hpa_paint){round == 0   ? hue
                       : round == 1 ? blend(hue, 0xffffff, 55)
                                    : blend(hue, 0x000000, 45),
                       NULL};
}

uint32_t hpa_legible_on(uint32_t background)
{
    uint32_t brightness =
        (30 * (background >> 16) + 59 * (background >> 8 & 0xff) + 11 * (background & 0xff)) / 100;
    return brightness < 100 ? HPA_PAPER.rgb : 0x0b0f14;
}

void hpa_draw(hpa_drawing *drawing, hpa_shape shape)
{
    HPA_PUSH(drawing->pool, drawing->shapes, shape);
}

static const char *character_start(const char *at)
{
    for (int skipped = 0; skipped < 3 && (*at & 0xc0) == 0x80; skipped++)
        at++;
    return at;
}

/* The limit is in bytes, not columns, because it bounds the size of the file. */
const char *hpa_abridged(hpa_pool *pool, const char *text, size_t bytes)
{
    if (!text)
        return NULL;
    size_t length = strlen(text);
    if (length > bytes)
        text = hpa_format(pool, "%.*s…%s", (int)(character_start(text + bytes / 2) - text), text,
                          character_start(text + length - bytes / 2));
    return hpa_printable(pool, text);
}

const char *hpa_fitted(hpa_pool *pool, const char *text, double width, double type_size)
{
    enum { FEWEST_COLUMNS = 4, FEWEST_FOR_BOTH_ENDS = 14, BYTES_PER_COLUMN = 4 };
    double columns = hpa_fitting_columns(width, type_size);
    if (!text || columns < FEWEST_COLUMNS)
        return NULL;
    return hpa_clip(pool, hpa_abridged(pool, text, (size_t)columns * BYTES_PER_COLUMN),
                    (size_t)columns, columns >= FEWEST_FOR_BOTH_ENDS);
}
