#include "base/option.h"

#include "base/setting.h"
#include "base/text.h"

void hpa_set_flag(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(bool *)field = hpa_option_flag(pool, hpa_given(option, value));
}

void hpa_set_string(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(const char **)field = hpa_option_string(pool, hpa_given(option, value));
}

void hpa_add_string(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    HPA_PUSH(pool, *(hpa_strings *)field, hpa_option_string(pool, hpa_given(option, value)));
}

void hpa_set_count(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    uint64_t count = hpa_option_number(pool, hpa_given(option, value), 0, HPA_LARGEST_COUNT);
    *(hpa_setting *)field = (hpa_setting){true, (double)count};
}
