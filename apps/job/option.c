#include "job/option.h"

#include "model/units.h"
#include "report/pictures.h"

static hpa_named_option named(const option_info *option, const char *value)
{
    return (hpa_named_option){option->name, value};
}

void set_in_library(job *self, const option_info *option, void *field, const char *value)
{
    (void)field;
    set_library_option(self, option->name, value);
}

void set_flag(job *self, const option_info *option, void *field, const char *value)
{
    *(bool *)field = hpa_option_flag(self->pool, named(option, value));
}

void set_string(job *self, const option_info *option, void *field, const char *value)
{
    *(const char **)field = hpa_option_string(self->pool, named(option, value));
}

void add_string(job *self, const option_info *option, void *field, const char *value)
{
    HPA_PUSH(self->pool, *(hpa_strings *)field,
             hpa_option_string(self->pool, named(option, value)));
}

void set_count(job *self, const option_info *option, void *field, const char *value)
{
    uint64_t count = hpa_option_number(self->pool, named(option, value), 0, HPA_LARGEST_COUNT);
    *(hpa_setting *)field = (hpa_setting){true, (double)count};
}

void set_size(job *self, const option_info *option, void *field, const char *value)
{
    enum { EXACT_BITS = 53 }; /* of a double */
    uint64_t size;
    if (!hpa_parse_size(hpa_text_of(value), &size) || !size || size >> EXACT_BITS)
        hpa_reject_option(self->pool, named(option, value), "a size such as 4KiB");
    *(hpa_setting *)field = (hpa_setting){true, (double)size};
}

void set_choice(job *self, const option_info *option, void *field, const char *value)
{
    *(unsigned *)field = 1 + hpa_option_choice(self->pool, named(option, value), option->argument);
}

void set_chart_side(job *self, const option_info *option, void *field, const char *value)
{
    enum { SMALLEST = 4, LARGEST = 1000 };
    *(size_t *)field =
        (size_t)hpa_option_number(self->pool, named(option, value), SMALLEST, LARGEST);
}

void set_picture_size(job *self, const option_info *option, void *field, const char *value)
{
    hpa_text rest = hpa_text_of(value);
    uint64_t width, height;
    if (!hpa_take_decimal(&rest, &width) || !hpa_take_any_case(&rest, "x")
        || !hpa_take_decimal(&rest, &height) || rest.length || width < HPA_NARROWEST_PICTURE
        || height < HPA_LOWEST_PICTURE || HPA_MAX(width, height) > HPA_LARGEST_PICTURE)
        hpa_reject_option(self->pool, named(option, value),
                          hpa_format(self->pool, "WIDTHxHEIGHT, from %dx%d to %dx%d pixels",
                                     HPA_NARROWEST_PICTURE, HPA_LOWEST_PICTURE, HPA_LARGEST_PICTURE,
                                     HPA_LARGEST_PICTURE));
    *(hpa_picture_size *)field = (hpa_picture_size){(unsigned)width, (unsigned)height};
}
