#include "job/output_format.h"

#include <ctype.h>

_Static_assert(OUTPUT_FORMATS <= 32, "a set of formats is one unsigned");

static const struct {
    const char *name, *extensions;
} FORMATS[OUTPUT_FORMATS] = {
    [AS_TEXT] = {"text", "txt"},      [AS_JSON] = {"json", "json"},
    [AS_CSV] = {"csv", "csv"},        [AS_MARKDOWN] = {"markdown", "md|markdown"},
    [AS_HTML] = {"html", "html|htm"}, [AS_DOT] = {"dot", "dot|gv"},
    [AS_SVG] = {"svg", "svg"},        [AS_PNG] = {"png", "png"},
    [AS_JUNIT] = {"junit", "xml"},
};

const char *format_name(output_format format)
{
    return FORMATS[format].name;
}

const char *format_choices(hpa_pool *pool, unsigned formats)
{
    hpa_buffer choices = {0};
    for (output_format format = AS_TEXT; format < OUTPUT_FORMATS; format++)
        if (formats & HPA_BIT(format))
            hpa_append_item(pool, &choices, "|", FORMATS[format].name);
    return hpa_buffer_string(pool, &choices);
}

output_format format_of_path(hpa_pool *pool, const char *path)
{
    char *name = hpa_copy(pool, hpa_text_of(hpa_base_name(path)));
    if (hpa_matches_any("*.gz|*.zst", name))
        *strrchr(name, '.') = '\0';
    char *dot = strrchr(name, '.');
    for (char *at = dot; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (output_format format = AS_TEXT; dot && format < OUTPUT_FORMATS; format++)
        if (hpa_matches_any(FORMATS[format].extensions, dot + 1))
            return format;
    return AS_DEFAULT;
}
