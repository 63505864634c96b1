#include "report/svg.h"

#include <math.h>

typedef struct {
    hpa_pool *pool;
    hpa_markup *markup;
    const hpa_drawing *drawing;
    bool stretches;
    const char *const *links;
    hpa_buffer value;
} writer;

/* Without printf, which is slow at this and would heed the locale. */
static void append_number(writer *self, double number, int decimals)
{
    char digits[32], *end = digits + sizeof digits, *start = end;
    uint64_t units = (uint64_t)llround(fabs(number) * pow(10, decimals));
    for (; decimals && units % 10 == 0; decimals--)
        units /= 10;
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + units % 10);
    }
    if (number < 0)
        *--start = '-';
    hpa_append(self->pool, &self->value, hpa_between(start, end));
}

static void end_value(writer *self, const char *name)
{
    hpa_attribute(self->markup, name, hpa_buffer_string(self->pool, &self->value));
    self->value.count = 0;
}

static void pixels(writer *self, const char *name, double number)
{
    append_number(self, number, 1);
    end_value(self, name);
}

static void percentage(writer *self, const char *name, double share)
{
    append_number(self, 100 * share, 3);
    hpa_append_string(self->pool, &self->value, "%");
    end_value(self, name);
}

static void horizontal(writer *self, const char *name, double number)
{
    if (self->stretches)
        percentage(self, name, number / self->drawing->width);
    else
        pixels(self, name, number);
}

static void colour(writer *self, const char *name, uint32_t rgb)
{
    hpa_append_format(self->pool, &self->value, "#%06" PRIx32, rgb);
    end_value(self, name);
}

static void view_box(writer *self)
{
    hpa_append_format(self->pool, &self->value, "0 0 %.0f %.0f", self->drawing->width,
                      self->drawing->height);
    end_value(self, "viewBox");
}

static void write_title(const writer *self, const char *text)
{
    if (!text)
        return;
    hpa_open_element(self->markup, "title");
    hpa_markup_text(self->markup, text);
    hpa_close_element(self->markup);
}

static void write_path(writer *self, const hpa_shape *shape)
{
    if (self->stretches) {
        hpa_open_element(self->markup, "svg");
        view_box(self);
        hpa_attribute(self->markup, "preserveAspectRatio", "none");
        hpa_attribute(self->markup, "overflow", "visible");
    }
    hpa_open_element(self->markup, shape->kind == HPA_AREA ? "polygon" : "polyline");
    HPA_EACH (point, shape->points) {
        hpa_append_string(self->pool, &self->value, self->value.count ? " " : "");
        append_number(self, point->x, 1);
        hpa_append_string(self->pool, &self->value, ",");
        append_number(self, point->y, 1);
    }
    end_value(self, "points");
    colour(self, shape->kind == HPA_AREA ? "fill" : "stroke", shape->paint.rgb);
    if (shape->kind == HPA_LINE) {
        hpa_attribute(self->markup, "fill", "none");
        pixels(self, "stroke-width", shape->width);
        hpa_attribute(self->markup, "stroke-linejoin", "round");
        hpa_attribute(self->markup, "stroke-dasharray", shape->is_dashed ? "5 4" : NULL);
        hpa_attribute(self->markup, "vector-effect", self->stretches ? "non-scaling-stroke" : NULL);
    }
    hpa_close_empty_element(self->markup);
    if (self->stretches)
        hpa_close_element(self->markup);
}

/* Its own viewport clips the text, however wide the page makes the box. */
static void write_box(writer *self, const hpa_shape *shape)
{
    hpa_open_element(self->markup, "svg");
    horizontal(self, "x", shape->at.x);
    pixels(self, "y", shape->at.y);
    horizontal(self, "width", shape->width);
    pixels(self, "height", shape->height);
    /* Text inherits this, also that which the script adds on zooming. */
    if (self->stretches)
        colour(self, "fill", hpa_legible_on(shape->paint.rgb));
    hpa_open_element(self->markup, "rect");
    hpa_attribute(self->markup, "width", "100%");
    hpa_attribute(self->markup, "height", "100%");
    colour(self, "fill", shape->paint.rgb);
    hpa_close_empty_element(self->markup);
    if (shape->text) {
        hpa_open_element(self->markup, "text");
        pixels(self, "x", HPA_BOX_PADDING);
        pixels(self, "y", (shape->height + 0.7 * HPA_TEXT_SIZE) / 2);
        if (!self->stretches)
            colour(self, "fill", hpa_legible_on(shape->paint.rgb));
        hpa_markup_text(self->markup, shape->text);
        hpa_close_element(self->markup);
    }
    hpa_close_element(self->markup);
}

static void write_dot(writer *self, const hpa_shape *shape)
{
    hpa_open_element(self->markup, "circle");
    horizontal(self, "cx", shape->at.x);
    pixels(self, "cy", shape->at.y);
    pixels(self, "r", HPA_DOT_RADIUS);
    colour(self, "fill", shape->paint.rgb);
    colour(self, "stroke", HPA_PAPER.rgb);
    hpa_close_empty_element(self->markup);
}

static void write_label(writer *self, const hpa_shape *shape)
{
    static const char *const ANCHORS[] = {NULL, "middle", "end"};
    hpa_open_element(self->markup, "text");
    horizontal(self, "x", shape->at.x);
    pixels(self, "y", shape->at.y);
    if (shape->shift != 0)
        pixels(self, "dx", shape->shift);
    if (shape->height != HPA_TEXT_SIZE)
        pixels(self, "font-size", shape->height);
    hpa_attribute(self->markup, "font-weight", shape->is_bold ? "600" : NULL);
    hpa_attribute(self->markup, "text-anchor", ANCHORS[shape->alignment]);
    colour(self, "fill", shape->paint.rgb);
    hpa_markup_text(self->markup, shape->text);
    hpa_close_element(self->markup);
}

static void write_shapes(writer *self)
{
    static void (*const WRITERS[])(writer *, const hpa_shape *) = {[HPA_AREA] = write_path,
                                                                   [HPA_LINE] = write_path,
                                                                   [HPA_BOX] = write_box,
                                                                   [HPA_DOT] = write_dot,
                                                                   [HPA_LABEL] = write_label};
    HPA_EACH (shape, self->drawing->shapes) {
        const char *link = self->links && shape->symbol ? self->links[shape->symbol] : NULL;
        hpa_open_element(self->markup, link ? "a" : "g");
        hpa_attribute(self->markup, "href", link);
        hpa_attribute(self->markup, "class", self->stretches ? shape->paint.role : NULL);
        hpa_attribute(self->markup, "data-name", self->stretches ? shape->name : NULL);
        hpa_attribute(self->markup, "data-figures", self->stretches ? shape->figures : NULL);
        write_title(self, shape->tooltip);
        WRITERS[shape->kind](self, shape);
        hpa_close_element(self->markup);
    }
    hpa_release(self->value.items);
}

void hpa_write_svg_file(hpa_output *output, const hpa_drawing *drawing)
{
    writer self = {.pool = output->pool, .markup = hpa_markup_new(output), .drawing = drawing};
    hpa_markup_raw(self.markup, hpa_text_of("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"));
    hpa_open_element(self.markup, "svg");
    hpa_attribute(self.markup, "xmlns", "http://www.w3.org/2000/svg");
    pixels(&self, "width", drawing->width);
    pixels(&self, "height", drawing->height);
    view_box(&self);
    hpa_attribute(self.markup, "font-family", "system-ui, sans-serif");
    pixels(&self, "font-size", HPA_TEXT_SIZE);
    write_title(&self, drawing->description);
    write_shapes(&self);
    hpa_close_element(self.markup);
    hpa_markup_raw(self.markup, hpa_text_of("\n"));
    hpa_markup_flush(self.markup);
}

void hpa_write_stretching_svg(hpa_markup *markup, const hpa_drawing *drawing,
                              const char *const *links)
{
    writer self = {drawing->pool, markup, drawing, true, links, {0}};
    hpa_open_element(markup, "svg");
    hpa_attribute(markup, "class", "drawing");
    hpa_attribute(markup, "width", "100%");
    pixels(&self, "height", drawing->height);
    pixels(&self, "font-size", HPA_TEXT_SIZE);
    hpa_attribute(markup, "role", "group");
    hpa_attribute(markup, "aria-label", drawing->description);
    write_shapes(&self);
    hpa_close_element(markup);
}

static void write_strip(writer *self, const char *class, double width, double share,
                        const hpa_paint *paint)
{
    enum { HEIGHT = 10 };
    hpa_open_element(self->markup, "svg");
    hpa_attribute(self->markup, "class", class);
    pixels(self, "width", width);
    pixels(self, "height", HEIGHT);
    hpa_attribute(self->markup, "aria-hidden", "true");
    hpa_open_element(self->markup, "rect");
    percentage(self, "width", share);
    pixels(self, "height", HEIGHT);
    if (paint) {
        hpa_attribute(self->markup, "class", paint->role);
        colour(self, "fill", paint->rgb);
    }
    hpa_close_empty_element(self->markup);
    hpa_close_element(self->markup);
    hpa_release(self->value.items);
}

void hpa_write_swatch(hpa_markup *markup, hpa_pool *pool, hpa_paint paint)
{
    write_strip(&(writer){.pool = pool, .markup = markup}, "swatch", 10, 1, &paint);
}

void hpa_write_bar(hpa_markup *markup, hpa_pool *pool, double share, const hpa_paint *paint)
{
    write_strip(&(writer){.pool = pool, .markup = markup}, "bar", 72, fmin(fmax(share, 0), 1),
                paint);
}
