#include "base/option_name.h"

#include "base/text.h"

const char *hpa_option_name(hpa_pool *pool, const char *name)
{
    return hpa_format(pool, "--%s", name);
}
