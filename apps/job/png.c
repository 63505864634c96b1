#include "job/png.h"

#include "base/shared_object.h"

#include <cairo.h>
#include <math.h>

// clang-format off
#define CAIRO_FUNCTIONS(X) \
    X(arc) X(clip) X(create) X(destroy) X(fill) X(fill_preserve) X(font_options_create) \
    X(font_options_destroy) X(font_options_set_antialias) X(image_surface_create) X(line_to) \
    X(move_to) X(new_path) X(rectangle) X(restore) X(save) X(select_font_face) X(set_dash) \
    X(set_font_options) X(set_font_size) X(set_line_join) X(set_line_width) X(set_source_rgb) \
    X(show_text) X(status) X(status_to_string) X(stroke) X(surface_destroy) \
    X(surface_write_to_png_stream) X(text_extents)
// clang-format on

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator. */
#define POINTER(name) __typeof__(cairo_##name) *name;
#define IMPORT(name) {"cairo_" #name, offsetof(cairo_functions, name)},

typedef struct {
    CAIRO_FUNCTIONS(POINTER)
} cairo_functions;

static cairo_functions CAIRO;

static void load_cairo(hpa_pool *pool)
{
    static const hpa_import IMPORTS[] = {CAIRO_FUNCTIONS(IMPORT)};
    const char *obstacle =
        hpa_load_shared_object(pool, "libcairo.so.2", IMPORTS, HPA_COUNT(IMPORTS), &CAIRO);
    if (obstacle)
        hpa_fail(pool, HPA_BAD_OUTPUT,
                 "cannot draw PNG without cairo (%s); install it, or write SVG", obstacle);
}

typedef struct {
    hpa_output *output;
    hpa_text piece;
    bool has_failed;
} destination;

static void set_colour(cairo_t *cairo, uint32_t rgb)
{
    CAIRO.set_source_rgb(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                         (rgb & 0xff) / 255.0);
}

static void show_text(cairo_t *cairo, const hpa_shape *label)
{
    CAIRO.select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           label->is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    CAIRO.set_font_size(cairo, label->height);
    cairo_text_extents_t extents;
    CAIRO.text_extents(cairo, label->text, &extents);
    double before = label->alignment == HPA_FROM_RIGHT ? 1
                    : label->alignment == HPA_CENTRED  ? 0.5
                                                       : 0;
    CAIRO.move_to(cairo, label->at.x + label->shift - before * extents.x_advance, label->at.y);
    CAIRO.show_text(cairo, label->text);
}

static void draw_path(cairo_t *cairo, const hpa_shape *shape)
{
    static const double DASHES[] = {5, 4};
    /* A rule is only sharp along the middle of a row of pixels. */
    bool is_rule = shape->kind == HPA_LINE && shape->points.count == 2;
    HPA_EACH (point, shape->points)
        CAIRO.line_to(cairo, is_rule ? floor(point->x) + 0.5 : point->x,
                      is_rule ? floor(point->y) + 0.5 : point->y);
    if (shape->kind == HPA_AREA) {
        CAIRO.fill(cairo);
        return;
    }
    CAIRO.set_line_width(cairo, shape->width);
    CAIRO.set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    CAIRO.set_dash(cairo, DASHES, shape->is_dashed ? 2 : 0, 0);
    CAIRO.stroke(cairo);
}

static void draw_box(cairo_t *cairo, const hpa_shape *box)
{
    CAIRO.rectangle(cairo, box->at.x, box->at.y, box->width, box->height);
    CAIRO.fill_preserve(cairo);
    if (!box->text)
        return;
    CAIRO.clip(cairo);
    set_colour(cairo, hpa_legible_on(box->paint.rgb));
    show_text(cairo, &(hpa_shape){.at = {box->at.x + HPA_BOX_PADDING,
                                         box->at.y + (box->height + 0.7 * HPA_TEXT_SIZE) / 2},
                                  .height = HPA_TEXT_SIZE,
                                  .text = box->text});
}

static void draw_shape(cairo_t *cairo, const hpa_shape *shape)
{
    CAIRO.save(cairo);
    CAIRO.new_path(cairo);
    set_colour(cairo, shape->paint.rgb);
    switch (shape->kind) {
    case HPA_BOX:
        draw_box(cairo, shape);
        break;
    case HPA_DOT:
        CAIRO.arc(cairo, shape->at.x, shape->at.y, HPA_DOT_RADIUS, 0, 2 * M_PI);
        CAIRO.fill(cairo);
        break;
    case HPA_LABEL:
        show_text(cairo, shape);
        break;
    default:
        draw_path(cairo, shape);
        break;
    }
    CAIRO.restore(cairo);
}

static void write_piece(hpa_pool *pool, void *argument)
{
    (void)pool;
    const destination *file = argument;
    hpa_write(file->output, file->piece);
}

static cairo_status_t take_piece(void *argument, const unsigned char *data, unsigned length)
{
    destination *file = argument;
    file->piece = (hpa_text){(const char *)data, length};
    file->has_failed = !hpa_attempt(file->output->pool, write_piece, file);
    return file->has_failed ? CAIRO_STATUS_WRITE_ERROR : CAIRO_STATUS_SUCCESS;
}

void write_png(hpa_output *output, const hpa_drawing *drawing)
{
    load_cairo(output->pool);
    cairo_surface_t *surface =
        CAIRO.image_surface_create(CAIRO_FORMAT_RGB24, (int)drawing->width, (int)drawing->height);
    cairo_t *cairo = CAIRO.create(surface);
    cairo_font_options_t *font_options = CAIRO.font_options_create();
    /* Coloured fringes would suit only one kind of screen. */
    CAIRO.font_options_set_antialias(font_options, CAIRO_ANTIALIAS_GRAY);
    CAIRO.set_font_options(cairo, font_options);
    CAIRO.font_options_destroy(font_options);
    HPA_EACH (shape, drawing->shapes)
        draw_shape(cairo, shape);

    destination file = {.output = output};
    cairo_status_t status = CAIRO.status(cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        status = CAIRO.surface_write_to_png_stream(surface, take_piece, &file);
    CAIRO.destroy(cairo);
    CAIRO.surface_destroy(surface);
    if (file.has_failed)
        hpa_fail_again(output->pool);
    if (status != CAIRO_STATUS_SUCCESS)
        hpa_fail(output->pool, HPA_BAD_OUTPUT, "cannot draw the PNG: %s",
                 CAIRO.status_to_string(status));
}
