/* Demangles, cleans and shortens the input as one name. */
#include "transform/clean_name.h"
#include "transform/short_name.h"

#include <stdlib.h>

static void shorten(hpa_pool *pool, void *argument)
{
    const char *name = hpa_copy(pool, *(hpa_text *)argument);
    if (!*name)
        return;
    const char *clean = hpa_clean_name(pool, name);
    for (hpa_name_detail detail = HPA_BARE; detail <= HPA_WITH_TEMPLATES; detail++) {
        const char *shortened = hpa_short_name(pool, clean, detail);
        if (!*shortened || strlen(shortened) > strlen(clean)
            || hpa_last_component(shortened) < shortened)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hpa_run(shorten, &(hpa_text){(const char *)data, size}, NULL);
    return 0;
}
