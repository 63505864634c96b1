#include "readers/heap_dump/dump_name.h"

/* The path without the last ".heap" of the file's name and what follows; empty if it has none. */
static hpa_text stem_of(const char *path)
{
    hpa_text name = hpa_text_of(hpa_base_name(path)), stem = {path, 0};
    for (const char *at; (at = hpa_find(name, ".heap")); name = hpa_between(at + 1, hpa_end(name)))
        stem = hpa_between(path, at);
    return stem;
}

bool hpa_parse_jemalloc_name(const char *path, hpa_dump_name *name)
{
    hpa_text stem = stem_of(path);
    uint64_t count;
    if (hpa_ends(stem, ".f"))
        stem.length -= strlen(".f");
    else if (!hpa_take_last_number(&stem, ".i", &count)
             && !hpa_take_last_number(&stem, ".m", &count)
             && !hpa_take_last_number(&stem, ".u", &count))
        return false;
    if (!hpa_take_last_number(&stem, ".", &name->sequence))
        return false;
    name->process = stem;
    return hpa_take_last_number(&stem, ".", &name->pid);
}

bool hpa_parse_gperftools_name(const char *path, hpa_dump_name *name)
{
    name->process = stem_of(path);
    return hpa_take_last_number(&name->process, ".", &name->sequence);
}

hpa_text hpa_dump_process(const char *path)
{
    hpa_dump_name name;
    bool is_numbered =
        hpa_parse_jemalloc_name(path, &name) || hpa_parse_gperftools_name(path, &name);
    return is_numbered ? name.process : (hpa_text){path, 0};
}
