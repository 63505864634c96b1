#include "report/anchors.h"

enum { LONGEST_SLUG = 40 };

/* "#f-main", or "#f-Cache-insert-1a2b3c4d": a hash of the key follows unless the name is the key.
 */
static void spell(hpa_pool *pool, const hpa_symbol *symbol, hpa_buffer *link)
{
    hpa_append_string(pool, link, "#f-");
    size_t start = link->count;
    for (const char *at = symbol->bare; *at && link->count - start < LONGEST_SLUG; at++)
        if (hpa_is_word(*at) || HPA_LAST(*link) != '-')
            HPA_PUSH(pool, *link, hpa_is_word(*at) ? *at : '-');
    hpa_text slug = hpa_after(hpa_buffer_text(link), start);
    if (!hpa_equals(slug, symbol->key) || hpa_find(slug, "-"))
        hpa_append_format(pool, link, "%s%08" PRIx32, HPA_LAST(*link) == '-' ? "" : "-",
                          (uint32_t)hpa_hash(symbol->key, strlen(symbol->key)));
}

const char *const *hpa_links_to(hpa_pool *pool, const hpa_selection *selection, hpa_ids functions)
{
    const char **links = HPA_NEW(pool, const char *, selection->symbols.count);
    hpa_interner taken = {0};
    hpa_buffer link = {0};
    HPA_EACH (id, functions) {
        link.count = 0;
        spell(pool, &selection->symbols.items[*id], &link);
        if (hpa_interner_find(&taken, hpa_buffer_text(&link)) != HPA_NONE)
            hpa_append_format(pool, &link, ".%" PRIu32, *id);
        uint32_t index = hpa_intern(pool, &taken, hpa_buffer_text(&link));
        links[*id] = taken.keys.items[index].data;
    }
    return links;
}
