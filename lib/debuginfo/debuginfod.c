#include "debuginfo/debuginfod.h"

#include "base/option_name.h"
#include "base/shared_object.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

/* As in elfutils/debuginfod.h, which a build thus does not need. With a length of 0 the id is
 * hexadecimal text. Returns an open descriptor, or a negative error. */
typedef int finder(void *client, const char *build_id, int length, char **path);

struct hpa_debuginfod {
    void *(*begin)(void);
    void (*end)(void *client);
    finder *find_executable, *find_debuginfo;
    hpa_pool *pool;
    void *client;
};

hpa_debuginfod *hpa_debuginfod_new(hpa_pool *pool)
{
    static const hpa_import IMPORTS[] = {
        {"debuginfod_begin", offsetof(hpa_debuginfod, begin)},
        {"debuginfod_end", offsetof(hpa_debuginfod, end)},
        {"debuginfod_find_executable", offsetof(hpa_debuginfod, find_executable)},
        {"debuginfod_find_debuginfo", offsetof(hpa_debuginfod, find_debuginfo)},
    };
    const char *option = hpa_option_name(pool, "debuginfod");
    if (!hpa_trim(hpa_text_of(getenv("DEBUGINFOD_URLS"))).length)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s needs a server: set DEBUGINFOD_URLS", option);
    hpa_debuginfod *self = HPA_NEW(pool, hpa_debuginfod, 1);
    const char *problem =
        hpa_load_shared_object(pool, "libdebuginfod.so.1", IMPORTS, HPA_COUNT(IMPORTS), self);
    if (problem)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s needs libdebuginfod: %s", option, problem);
    self->pool = pool;
    self->client = self->begin();
    if (!self->client)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s: libdebuginfod does not start; it needs libcurl",
                 option);
    hpa_own(pool, self->client, self->end);
    return self;
}

static const char *download(hpa_debuginfod *self, finder *find, const char *build_id)
{
    char *path = NULL;
    int descriptor = find(self->client, build_id, 0, &path);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    return hpa_own(self->pool, path, free);
}

const char *hpa_download_binary(hpa_debuginfod *self, const char *build_id)
{
    return download(self, self->find_executable, build_id);
}

const char *hpa_download_debug_file(hpa_debuginfod *self, const char *build_id)
{
    return download(self, self->find_debuginfo, build_id);
}
