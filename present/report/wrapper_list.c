#include "report/wrapper_list.h"

#include "api/folds.h"
#include "views/selection_notes.h"

enum { USUAL_WRAPPERS = 100 };

static void write_wrapper(const hpa_page *page, const hpa_fold_entry *wrapper)
{
    hpa_buffer reasons = {0};
    for (const char *const *reason = wrapper->reasons; *reason; reason++)
        hpa_append_item(page->pool, &reasons, "; ", *reason);
    hpa_html_open(page, "li", NULL);
    hpa_html_element(page, "b", NULL, wrapper->name);
    hpa_html_text(page, hpa_format(page->pool, ": %s.", hpa_buffer_string(page->pool, &reasons)));
    hpa_html_close(page);
}

void hpa_write_wrappers(const hpa_page *page)
{
    const hpa_folds_result *wrappers = hpa_list_folds(page->pool, page->input->selection);
    if (!wrappers->entries.count)
        return;
    size_t shown = HPA_MIN(wrappers->entries.count, hpa_page_limit(page, USUAL_WRAPPERS));
    hpa_open_fold(page, "more wrappers", hpa_wrappers_line(page->pool, page->input->selection));
    hpa_html_open(page, "ul", NULL);
    for (size_t i = 0; i < shown; i++)
        write_wrapper(page, hpa_folds_at(wrappers, i));
    if (shown < wrappers->entries.count)
        hpa_html_element(
            page, "li", "faint",
            hpa_remainder_cell(page->pool, wrappers->entries.count - shown, "wrapper").text);
    hpa_html_close(page);
    hpa_html_open(page, "p", "remark");
    hpa_html_text(page, "A site’s stack lists those that it allocates through. To make one "
                        "a site again: ");
    hpa_html_element(
        page, "code", "command",
        hpa_command_line(page->input, "report",
                         (hpa_named_option){"keep-fn", hpa_folds_at(wrappers, 0)->name}));
    hpa_html_close(page);
    hpa_html_close(page);
}
