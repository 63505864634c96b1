#include "base/option_name.h"

#include "base/text.h"

__attribute__((weak)) const char *hpa_option_name(hpa_pool *pool, const char *name)
{
    return hpa_format(pool, "option '%s'", name);
}
