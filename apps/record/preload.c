#include "record/preload.h"

#include "record/family.h"
#include "record/lineage.h"
#include "recorder/obstacle.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *find_own_library(hpa_pool *pool, const char *name)
{
    /* From the program's own folder, in a build tree and in an installation. */
    static const char *const FOLDERS[] = {"recorder", HPA_RECORDER_FOLDER};
    const char *program = process_executable(pool, (uint32_t)getpid());
    for (size_t i = 0; program && i < HPA_COUNT(FOLDERS); i++) {
        const char *path = hpa_format(pool, "%.*s%s/%s", (int)(hpa_base_name(program) - program),
                                      program, FOLDERS[i], name);
        path = realpath(path, hpa_alloc(pool, PATH_MAX, 1));
        if (path)
            return path;
    }
    return NULL;
}

const char *path_of_descriptor(hpa_pool *pool, int descriptor)
{
    return hpa_format(pool, "/proc/%ld/fd/%d", (long)getpid(), descriptor);
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

/* LD_PRELOAD has no way to quote its separators. */
static const char *preloadable_path(hpa_pool *pool, const char *path)
{
    if (!strpbrk(path, ": $"))
        return path;
    int *descriptor = HPA_NEW(pool, int, 1);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0)
        hpa_fail(pool, HPA_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    return path_of_descriptor(pool, *(int *)hpa_own(pool, descriptor, close_descriptor));
}

const char *preload_setting(hpa_pool *pool, hpa_strings libraries)
{
    hpa_buffer list = {0};
    HPA_EACH (library, libraries)
        hpa_append_item(pool, &list, ":", preloadable_path(pool, *library));
    if (getenv("LD_PRELOAD"))
        hpa_append_item(pool, &list, ":", getenv("LD_PRELOAD"));
    return hpa_format(pool, "LD_PRELOAD=%s", hpa_buffer_string(pool, &list));
}

void require_recordable(hpa_pool *pool, const char *path)
{
    const char *libraries = getenv("LD_PRELOAD");
    obstacle found = libraries && names_sanitizer(libraries) ? OBSTACLE_SANITIZER
                                                             : obstacle_in_file(AT_FDCWD, path);
    if (forbids_preloading(found))
        hpa_fail(pool, HPA_UNSUPPORTED, "the recorder cannot see into %s: %s", hpa_base_name(path),
                 obstacle_text(found));
}
