#include "png.h"

#include "base/output.h"
#include "report/drawing.h"

#include <cairo.h>
#include <math.h>

typedef struct {
    hpa_output *output;
    hpa_text piece;
    bool has_failed;
} destination;

static void set_colour(cairo_t *cairo, uint32_t rgb)
{
    cairo_set_source_rgb(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                         (rgb & 0xff) / 255.0);
}

static void show_text(cairo_t *cairo, const hpa_shape *label)
{
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           label->is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, label->height);
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, label->text, &extents);
    double before = label->alignment == HPA_FROM_RIGHT ? 1
                    : label->alignment == HPA_CENTRED  ? 0.5
                                                       : 0;
    cairo_move_to(cairo, label->at.x + label->shift - before * extents.x_advance, label->at.y);
    cairo_show_text(cairo, label->text);
}

static void draw_path(cairo_t *cairo, const hpa_shape *shape)
{
    static const double DASHES[] = {5, 4};
    /* A rule is only sharp along the middle of a row of pixels. */
    bool is_rule = shape->kind == HPA_LINE && shape->points.count == 2;
    HPA_EACH (point, shape->points)
        cairo_line_to(cairo, is_rule ? floor(point->x) + 0.5 : point->x,
                      is_rule ? floor(point->y) + 0.5 : point->y);
    if (shape->kind == HPA_AREA) {
        cairo_fill(cairo);
        return;
    }
    cairo_set_line_width(cairo, shape->width);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_dash(cairo, DASHES, shape->is_dashed ? 2 : 0, 0);
    cairo_stroke(cairo);
}

static void draw_box(cairo_t *cairo, const hpa_shape *box)
{
    cairo_rectangle(cairo, box->at.x, box->at.y, box->width, box->height);
    cairo_fill_preserve(cairo);
    if (!box->text)
        return;
    cairo_clip(cairo);
    set_colour(cairo, hpa_legible_on(box->paint.rgb));
    show_text(cairo, &(hpa_shape){.at = {box->at.x + HPA_BOX_PADDING,
                                         box->at.y + (box->height + 0.7 * HPA_TEXT_SIZE) / 2},
                                  .height = HPA_TEXT_SIZE,
                                  .text = box->text});
}

static void draw_shape(cairo_t *cairo, const hpa_shape *shape)
{
    cairo_save(cairo);
    cairo_new_path(cairo);
    set_colour(cairo, shape->paint.rgb);
    switch (shape->kind) {
    case HPA_BOX:
        draw_box(cairo, shape);
        break;
    case HPA_DOT:
        cairo_arc(cairo, shape->at.x, shape->at.y, HPA_DOT_RADIUS, 0, 2 * M_PI);
        cairo_fill(cairo);
        break;
    case HPA_LABEL:
        show_text(cairo, shape);
        break;
    default:
        draw_path(cairo, shape);
        break;
    }
    cairo_restore(cairo);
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

void hpa_draw_png(hpa_output *output, const hpa_drawing *drawing)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)drawing->width, (int)drawing->height);
    cairo_t *cairo = cairo_create(surface);
    cairo_font_options_t *font_options = cairo_font_options_create();
    /* Coloured fringes would suit only one kind of screen. */
    cairo_font_options_set_antialias(font_options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo, font_options);
    cairo_font_options_destroy(font_options);
    HPA_EACH (shape, drawing->shapes)
        draw_shape(cairo, shape);

    destination file = {.output = output};
    cairo_status_t status = cairo_status(cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(surface, take_piece, &file);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    if (file.has_failed)
        hpa_fail_again(output->pool);
    if (status != CAIRO_STATUS_SUCCESS)
        hpa_fail(output->pool, HPA_BAD_OUTPUT, "cannot draw the PNG: %s",
                 cairo_status_to_string(status));
}
