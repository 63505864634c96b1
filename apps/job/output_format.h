/* The forms that a command's result can take. */
#pragma once

#include "model/metric.h"

typedef enum {
    AS_DEFAULT,
    AS_TEXT,
    AS_JSON,
    AS_CSV,
    AS_MARKDOWN,
    AS_HTML,
    AS_DOT,
    AS_SVG,
    AS_PNG,
    AS_JUNIT,
    OUTPUT_FORMATS
} output_format;

/* Sets of them. */
#define DOCUMENT_FORMATS                                                                           \
    (HPA_BIT(AS_TEXT) | HPA_BIT(AS_JSON) | HPA_BIT(AS_CSV) | HPA_BIT(AS_MARKDOWN)                  \
     | HPA_BIT(AS_HTML))
#define PICTURE_FORMATS (HPA_BIT(AS_SVG) | HPA_BIT(AS_PNG))

const char *format_name(output_format format);

/* "text|json|csv" */
const char *format_choices(hpa_pool *pool, unsigned formats);

/* AS_DEFAULT if the extension does not tell. */
output_format format_of_path(hpa_pool *pool, const char *path);
