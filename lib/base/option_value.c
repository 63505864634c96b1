#include "base/option_value.h"

#include "base/text.h"

void hpa_reject_option(hpa_pool *pool, hpa_named_option option, const char *wanted)
{
    hpa_fail(pool, HPA_UNSUPPORTED, "%s takes %s, not '%s'", hpa_option_name(pool, option.name),
             wanted, option.value ? option.value : "");
}

uint64_t hpa_option_number(hpa_pool *pool, hpa_named_option option, uint64_t least, uint64_t most)
{
    hpa_text rest = hpa_text_of(option.value);
    uint64_t number;
    if (!hpa_take_decimal(&rest, &number) || rest.length || number < least || number > most)
        hpa_reject_option(
            pool, option,
            hpa_format(pool, "a whole number from %" PRIu64 " to %" PRIu64, least, most));
    return number;
}

unsigned hpa_option_choice(hpa_pool *pool, hpa_named_option option, const char *choices)
{
    hpa_text rest = hpa_text_of(choices), choice;
    for (unsigned index = 0; option.value && hpa_take_field(&rest, "|", &choice); index++)
        if (hpa_take_any_case(&choice, option.value) && !choice.length)
            return index;
    hpa_reject_option(pool, option, choices);
}

const char *hpa_option_string(hpa_pool *pool, hpa_named_option option)
{
    if (!hpa_text_of(option.value).length)
        hpa_reject_option(pool, option, "a value");
    return hpa_copy(pool, hpa_text_of(option.value));
}

bool hpa_option_flag(hpa_pool *pool, hpa_named_option option)
{
    return !option.value || hpa_option_choice(pool, option, "false|true");
}
