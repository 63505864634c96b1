#include "views/asked_function.h"

#include "base/option_name.h"
#include "base/pattern.h"
#include "views/parts.h"

/* The ways in which a name can fit a function, the closest first. */
enum { AS_NAMED, AS_CLIPPED, AS_EXPRESSION, WAYS };

/* "insert" and "Cache::insert" both name search::Cache::insert. */
static bool ends_with_name(const hpa_symbol *symbol, const char *name)
{
    size_t length = strlen(symbol->bare), wanted = strlen(name);
    return hpa_ends(hpa_text_of(symbol->bare), name)
           && (length == wanted || strchr(":.", symbol->bare[length - wanted - 1]));
}

static bool fits(const hpa_symbol *symbol, int way, const char *name, const hpa_patterns *pattern)
{
    switch (way) {
    case AS_NAMED:
        return hpa_same(symbol->shown, name) || hpa_same(symbol->name, name)
               || ends_with_name(symbol, name);
    case AS_CLIPPED:
        return hpa_is_clipped_name(hpa_text_of(name), symbol->shown)
               || hpa_is_clipped_name(hpa_text_of(name), symbol->bare);
    default:
        return hpa_patterns_match(pattern, symbol->bare);
    }
}

hpa_ids hpa_asked_functions(const hpa_measure *measure, hpa_symbol_list candidates,
                            const char *name)
{
    hpa_pool *pool = measure->pool;
    hpa_ids asked = {0};
    for (int way = 0; way < WAYS && !asked.count; way++) {
        const hpa_patterns *pattern = hpa_patterns_new(
            pool, &name, way == AS_EXPRESSION && !strstr(name, "…"), "the function");
        for (uint32_t i = 0; i < candidates.count; i++)
            if (fits(candidates.items[i], way, name, pattern))
                HPA_PUSH(pool, asked, i);
    }
    if (!asked.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "no function that matches '%s' has any memory %s; an allocator's memory counts "
                 "for its callers, unless you give %s",
                 name, hpa_measure_phrase(measure), hpa_option_name(pool, "keep-allocators"));
    return asked;
}
