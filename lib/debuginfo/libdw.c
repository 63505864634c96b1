#include "debuginfo/libdw.h"

#include "base/shared_object.h"

const char *hpa_load_libdw(hpa_pool *pool, hpa_libdw *libdw)
{
#define IMPORT(name) {#name, offsetof(hpa_libdw, name)},
    static const hpa_import IMPORTS[] = {HPA_LIBDW_FUNCTIONS(IMPORT)};
    /* libelf's functions are found through libdw, which links it. */
    const char *problem =
        hpa_load_shared_object(pool, "libdw.so.1", IMPORTS, HPA_COUNT(IMPORTS), libdw);
    if (!problem)
        libdw->elf_version(EV_CURRENT);
    return problem;
}
