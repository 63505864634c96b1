#include "base/shared_object.h"

#include "base/text.h"

#include <dlfcn.h>

const char *hpa_load_shared_object(hpa_pool *pool, const char *soname, const hpa_import *imports,
                                   size_t count, void *table)
{
    void *handle = dlopen(soname, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return hpa_copy(pool, hpa_text_of(dlerror()));
    const char *missing = NULL;
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(handle, imports[i].name);
        memcpy((char *)table + imports[i].offset, &function, sizeof function);
        missing = function ? missing : imports[i].name;
    }
    dlclose(handle);
    return missing ? hpa_format(pool, "%s lacks %s", soname, missing) : NULL;
}
