#include "job/option.h"

#include "model/units.h"
#include "report/pictures.h"

void set_size(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    enum { EXACT_BITS = 53 }; /* of a double */
    uint64_t size;
    if (!hpa_parse_size(hpa_text_of(value), &size) || !size || size >> EXACT_BITS)
        hpa_reject_option(pool, hpa_given(option, value), "a size such as 4KiB");
    *(hpa_setting *)field = (hpa_setting){true, (double)size};
}

void set_choice(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(unsigned *)field = 1 + hpa_option_choice(pool, hpa_given(option, value), option->argument);
}

void set_chart_side(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    enum { SMALLEST = 4, LARGEST = 1000 };
    *(size_t *)field = (size_t)hpa_option_number(pool, hpa_given(option, value), SMALLEST, LARGEST);
}

void set_picture_size(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    hpa_text rest = hpa_text_of(value);
    uint64_t width, height;
    if (!hpa_take_decimal(&rest, &width) || !hpa_take_any_case(&rest, "x")
        || !hpa_take_decimal(&rest, &height) || rest.length || width < HPA_NARROWEST_PICTURE
        || height < HPA_LOWEST_PICTURE || HPA_MAX(width, height) > HPA_LARGEST_PICTURE)
        hpa_reject_option(pool, hpa_given(option, value),
                          hpa_format(pool, "WIDTHxHEIGHT, from %dx%d to %dx%d pixels",
                                     HPA_NARROWEST_PICTURE, HPA_LOWEST_PICTURE, HPA_LARGEST_PICTURE,
                                     HPA_LARGEST_PICTURE));
    *(hpa_picture_size *)field = (hpa_picture_size){(unsigned)width, (unsigned)height};
}
