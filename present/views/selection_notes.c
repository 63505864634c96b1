#include "views/selection_notes.h"

#include "api/folds.h"
#include "base/option_name.h"
#include "transform/filter_text.h"

const char *hpa_wrappers_line(hpa_pool *pool, const hpa_selection *selection)
{
    enum { ROOM_FOR_NAMES = 38 };
    const hpa_folds_result *wrappers = hpa_list_folds(pool, selection);
    if (!wrappers->entries.count)
        return NULL;
    hpa_buffer names = {0};
    size_t listed = 0;
    while (listed < wrappers->entries.count
           && (!listed
               || names.count + strlen(hpa_folds_at(wrappers, listed)->name) <= ROOM_FOR_NAMES))
        hpa_append_item(pool, &names, ", ", hpa_folds_at(wrappers, listed++)->name);
    if (listed < wrappers->entries.count)
        hpa_append_format(pool, &names, " and %zu more", wrappers->entries.count - listed);
    return hpa_format(pool, "Allocator wrappers folded: %s. %s NAME keeps one.",
                      hpa_buffer_string(pool, &names), hpa_option_name(pool, "keep-fn"));
}

static void add_under_headline(hpa_document *document, const char *text)
{
    hpa_add_paragraph(document, HPA_PLAIN, "%s", text);
    hpa_block *blocks = document->blocks.items, added = HPA_LAST(document->blocks);
    memmove(blocks + 2, blocks + 1, (document->blocks.count - 2) * sizeof *blocks);
    blocks[1] = added;
}

void hpa_note_selection(hpa_document *document, const hpa_selection *selection, bool names_sites)
{
    hpa_pool *pool = document->pool;
    hpa_block *title = document->blocks.items;
    const char *filter = hpa_filter_text(pool, selection);
    if (filter && document->blocks.count) {
        if (title->kind != HPA_BLOCK_TITLE)
            add_under_headline(
                document,
                hpa_format(pool, "The figures are of " HPA_SELECTED_ONLY " (%s).", filter));
        else if (!title->detail)
            title->detail = HPA_SELECTED_ONLY;
        else if (!strstr(title->detail, HPA_SELECTED_ONLY))
            title->detail = hpa_format(pool, "%s; " HPA_SELECTED_ONLY, title->detail);
    }
    const char *line = names_sites ? hpa_wrappers_line(pool, selection) : NULL;
    if (line)
        hpa_add_paragraph(document, HPA_FAINT, "%s", line);
}

typedef struct {
    const hpa_document *document;
    const hpa_selection *selection;
} noted_document;

static void write_json(hpa_json *json, const void *context)
{
    const hpa_document *document = ((const noted_document *)context)->document;
    const hpa_selection *selection = ((const noted_document *)context)->selection;
    if (document->write_json)
        document->write_json(json, document->context);
    hpa_json_string(json, "filter", hpa_filter_text(document->pool, selection));
    const hpa_folds_result *wrappers = hpa_list_folds(document->pool, selection);
    if (!wrappers->entries.count)
        return;
    hpa_json_array(json, "wrappers");
    HPA_EACH (wrapper, wrappers->entries) {
        hpa_json_object(json, NULL);
        hpa_json_string(json, "name", wrapper->name);
        hpa_json_array(json, "reasons");
        for (const char *const *reason = wrapper->reasons; *reason; reason++)
            hpa_json_string(json, NULL, *reason);
        hpa_json_end_array(json);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

const hpa_document *hpa_with_selection_json(const hpa_document *document,
                                            const hpa_selection *selection)
{
    noted_document *context = HPA_NEW(document->pool, noted_document, 1);
    *context = (noted_document){document, selection};
    hpa_document *noted = HPA_NEW(document->pool, hpa_document, 1);
    *noted = *document;
    noted->write_json = write_json;
    noted->context = context;
    return noted;
}
