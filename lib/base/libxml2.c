#include "base/libxml2.h"

#include "base/shared_object.h"

#include <pthread.h>

static hpa_libxml2 functions;
static hpa_error obstacle;

static void load(hpa_pool *pool, void *unused)
{
    (void)unused;
#define IMPORT(name) {#name, offsetof(hpa_libxml2, name)},
    static const hpa_import IMPORTS[] = {HPA_LIBXML2_FUNCTIONS(IMPORT)};
    const char *soname = LIBXML_VERSION < 21400 ? "libxml2.so.2" : "libxml2.so.16";
    const char *problem =
        hpa_load_shared_object(pool, soname, IMPORTS, HPA_COUNT(IMPORTS), &functions);
    if (problem)
        hpa_fail(pool, HPA_UNSUPPORTED, "XML, HTML and SVG need libxml2 (%s)", problem);
    functions.xmlInitParser();
}

static void load_once(void)
{
    hpa_run(load, NULL, &obstacle);
}

const hpa_libxml2 *hpa_load_libxml2(hpa_pool *pool, hpa_status status)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (obstacle.status != HPA_OK)
        hpa_fail(pool, status, "%s", obstacle.message);
    return &functions;
}
