#include "transform/go_name.h"

#include "base/platform.h"
#include "transform/rules.h"

hpa_text hpa_go_package(const char *name)
{
    /* Directories may hold dots, and a receiver or type argument may hold slashes. */
    size_t end = strcspn(name, "([");
    const char *slash = hpa_find_last((hpa_text){name, end}, '/'), *last = slash ? slash : name;
    const char *dot = memchr(last, '.', end - (size_t)(last - name));
    return hpa_between(name, dot ? dot : name);
}

const char *hpa_short_go_name(hpa_pool *pool, const char *name)
{
    hpa_text path = hpa_go_package(name);
    uint64_t version;
    hpa_take_last_number(&path, "/v", &version); /* "redis/v9" says more than "v9" */
    const char *slash = hpa_find_last(path, '/'), *start = slash ? slash + 1 : name;
    const char *open = strchr(start, '['), *close = strrchr(start, ']');
    if (!open || !close || close < open)
        return start;
    return hpa_format(pool, "%s[...%s", hpa_copy(pool, hpa_between(start, open)), close);
}

static bool is_under(const char *file, hpa_text directory)
{
    for (const char *at = file; (at = strstr(at, "/src/")); at++) {
        hpa_text rest = hpa_text_of(at + strlen("/src/")), first;
        if (hpa_take_field(&rest, "/", &first) && first.length == directory.length
            && memcmp(first.data, directory.data, first.length) == 0)
            return true;
    }
    return false;
}

bool hpa_is_go_library(const char *name, const char *file)
{
    hpa_text package = hpa_go_package(name), top;
    char word[16];
    if (!hpa_take_field(&package, "/", &top) || top.length >= sizeof word)
        return false;
    /* Most names are of "main" or of a host, and are spared the long list. */
    if (hpa_equals(top, "main") || hpa_find(top, "."))
        return false;
    memcpy(word, top.data, top.length);
    word[top.length] = '\0';
    /* A program's own module may be called "index" too, but does not lie under GOROOT/src. */
    return hpa_matches_any(HPA_GO_LIBRARY_DIRECTORIES, word)
           && (!file || file[0] != '/' || is_under(file, top)
               || is_under(file, hpa_text_of("runtime")));
}
