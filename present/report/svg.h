/* A drawing as SVG. It uses attributes alone, which no content security policy blocks. */
#pragma once

#include "render/markup.h"
#include "report/drawing.h"

void hpa_write_svg_file(hpa_output *output, const hpa_drawing *drawing);

/* As wide as its place in a page, with type that keeps its size. `links` is by symbol; it and
 * any of its entries may be NULL. */
void hpa_write_stretching_svg(hpa_markup *markup, const hpa_drawing *drawing,
                              const char *const *links);

/* A square of colour, and a bar filled to `share`, to stand in a line of text. */
void hpa_write_swatch(hpa_markup *markup, hpa_pool *pool, hpa_paint paint);
void hpa_write_bar(hpa_markup *markup, hpa_pool *pool, double share, const hpa_paint *paint);
