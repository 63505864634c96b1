#include "record/preload.h"

#include "record/family.h"
#include "record/lineage.h"
#include "recorder/obstacle.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *find_recorder(hpa_pool *pool)
{
    /* From the program's own folder, in a build tree and in an installation. */
    static const char *const FOLDERS[] = {"recorder", HPA_RECORDER_FOLDER};
    const char *program = process_executable(pool, (uint32_t)getpid());
    for (size_t i = 0; program && i < HPA_COUNT(FOLDERS); i++) {
        const char *path = hpa_format(pool, "%.*s%s/libhpanalyze_recorder.so",
                                      (int)(hpa_base_name(program) - program), program, FOLDERS[i]);
        path = realpath(path, hpa_alloc(pool, PATH_MAX, 1));
        if (path)
            return path;
    }
    return NULL;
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

