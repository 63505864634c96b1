/* A picture as a list of shapes, so that the page, SVG and PNG all show the same geometry. */
#pragma once

#include "base/output.h"
#include "transform/selection.h"

/* `role` is a class, by which the stylesheet adapts the colour to a dark page. */
typedef struct {
    uint32_t rgb;
    const char *role;
} hpa_paint;

#define HPA_PAPER ((hpa_paint){0xffffff, "paper"})
#define HPA_INK ((hpa_paint){0x1b2330, "ink"})
#define HPA_PALE_INK ((hpa_paint){0x566173, "pale-ink"})
#define HPA_GRID ((hpa_paint){0xe3e7ed, "grid"})
#define HPA_FILLER ((hpa_paint){0xeef1f5, "filler"})
#define HPA_REST ((hpa_paint){0xc3cad5, "rest"})

enum { HPA_SITE_HUES = 7, HPA_SITE_PAINTS = 3 * HPA_SITE_HUES };

/* Hues that colour-blind readers can tell apart; then the same lighter, and darker. */
hpa_paint hpa_site_paint(size_t index);

/* Ink or paper, whichever can be read on `background`. */
uint32_t hpa_legible_on(uint32_t background);

typedef struct {
    double x, y;
} hpa_point;
typedef HPA_VEC(hpa_point) hpa_points;

enum { HPA_TEXT_SIZE = 12, HPA_BOX_PADDING = 5, HPA_DOT_RADIUS = 4 };

typedef struct {
    enum { HPA_AREA, HPA_LINE, HPA_BOX, HPA_DOT, HPA_LABEL } kind;
    hpa_paint paint;
    hpa_points points; /* of an area or a line */
    hpa_point at;      /* a box's top left, a dot's centre, or a point of a label's baseline */
    double width;      /* of a box, or of a line's stroke */
    double height;     /* of a box, or of a label's type */
    double shift;      /* moves a label sideways by pixels that do not stretch with the page */
    enum { HPA_FROM_LEFT, HPA_CENTRED, HPA_FROM_RIGHT } alignment;
    bool is_bold, is_dashed;
    const char *text; /* of a label, or inside a box; printable */
    const char *tooltip;
    const char *name, *figures; /* the tooltip's two parts, for the script; or NULL */
    hpa_symbol_id symbol;       /* the function that it stands for; 0, the root, for none */
} hpa_shape;

typedef struct {
    hpa_pool *pool;
    double width, height;
    const char *description;
    HPA_VEC(hpa_shape) shapes; /* the lowest first */
} hpa_drawing;

void hpa_draw(hpa_drawing *drawing, hpa_shape shape);

/* Printable, and cut in the middle to about `bytes`. NULL for NULL. */
const char *hpa_abridged(hpa_pool *pool, const char *text, size_t bytes);

/* An estimate that holds for the usual sans-serif fonts. */
static inline double hpa_fitting_columns(double width, double type_size)
{
    return width / (0.58 * type_size);
}

/* Printable, and cut to what fits `width`. NULL if hardly anything does. */
const char *hpa_fitted(hpa_pool *pool, const char *text, double width, double type_size);
