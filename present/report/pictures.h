/* The charts on their own, each with a title, to be written as SVG or PNG. */
#pragma once

#include "report/drawing.h"
#include "views/parts.h"

enum { HPA_NARROWEST_PICTURE = 320, HPA_LOWEST_PICTURE = 200, HPA_LARGEST_PICTURE = 10000 };

/* In pixels, within the bounds above. A zeroed one is the usual size. */
typedef struct {
    unsigned width, height;
} hpa_picture_size;

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    const char *title;
    hpa_picture_size size;
    bool by_site; /* of a timeline */
} hpa_picture_options;

hpa_drawing hpa_timeline_picture(const hpa_input *input, const hpa_picture_options *options);
hpa_drawing hpa_flame_picture(const hpa_input *input, const hpa_picture_options *options);

/* The parts of the resident set over time. Of the options it uses the title and the size. */
hpa_drawing hpa_rss_picture(const hpa_input *input, const hpa_rss_result *rss,
                            const hpa_picture_options *options);
