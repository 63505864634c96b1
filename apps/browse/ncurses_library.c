#include "browse/ncurses_library.h"

#include "base/shared_object.h"

const ncurses_library *load_ncurses(hpa_pool *pool)
{
#define IMPORT(name) {#name, offsetof(ncurses_library, name)},
    static const hpa_import IMPORTS[] = {CURSES_SYMBOLS(IMPORT)};
    ncurses_library *library = HPA_NEW(pool, ncurses_library, 1);
    const char *problem =
        hpa_load_shared_object(pool, "libncursesw.so.6", IMPORTS, HPA_COUNT(IMPORTS), library);
    if (problem)
        hpa_fail(pool, HPA_UNSUPPORTED, "browsing needs ncursesw (%s)", problem);
    return library;
}
