#include "report/callers.h"

#include "measure/callers.h"

enum { NEAREST_CALLERS = 5, USUAL_FRAMES = 32 };

static void write_frame(const hpa_page *page, const hpa_row *row, uint32_t level)
{
    const hpa_selection *selection = page->input->selection;
    const hpa_frame *frame = &selection->frames.items[row->frames[level]];
    hpa_symbol_id id = hpa_symbol_at(selection, row, level);
    hpa_html_open(page, "li", NULL);
    hpa_write_function_as(page, id, hpa_plain_name(selection, id));
    hpa_write_place(page, hpa_frame_place(page->pool, frame), frame->file, frame->line);
    hpa_html_close(page);
}

/* The allocators and wrappers between the site and the profiler, innermost first. */
static void write_folded_frames(const hpa_page *page, const hpa_row *row)
{
    const hpa_selection *selection = page->input->selection;
    if (row->record == HPA_NONE)
        return;
    const hpa_record *record = &selection->profile->records.items[row->record];
    uint32_t count = HPA_MIN(row->folded, record->depth);
    for (size_t level = count - HPA_MIN(count, hpa_page_limit(page, USUAL_FRAMES / 2));
         level < count; level++) {
        const hpa_frame *frame = &selection->frames.items[record->frames[level]];
        const char *name = hpa_frame_names(selection->traits, frame).bare;
        hpa_html_open(page, "li", "folded");
        hpa_html_element(page, "span", NULL, name ? hpa_short_text(page, name) : "???");
        hpa_html_element(page, "span", "times", hpa_frame_place(page->pool, frame));
        hpa_html_element(page, "span", "times", "folded");
        hpa_html_close(page);
    }
}

void hpa_write_callers(const hpa_page *page, const hpa_callers *callers)
{
    const hpa_selection *selection = callers->selection;
    const hpa_row *row = callers->row;
    hpa_symbol_id previous = HPA_NONE;
    for (uint32_t level = callers->first, named = 0;
         level <= callers->last && named < NEAREST_CALLERS; level++) {
        hpa_symbol_id id = hpa_symbol_at(selection, row, level);
        if (id == previous || (level && !hpa_is_telling_caller(selection, row, level)))
            continue;
        hpa_html_text(page, named++ ? " " : NULL);
        hpa_write_function_as(page, id, hpa_plain_name(selection, id));
        previous = id;
    }
    if (callers->others)
        hpa_html_text(page, hpa_format(page->pool, " and %s",
                                       hpa_counted(page->pool, callers->others, "other")));
    hpa_html_text(page, " ");
    hpa_open_fold(page, "stack", callers->first ? "most important stack" : "whole stack");
    hpa_html_open(page, "ol", NULL);
    write_folded_frames(page, row);
    size_t shown = HPA_MIN(row->depth, hpa_page_limit(page, USUAL_FRAMES));
    for (uint32_t level = 0; level < shown; level++)
        write_frame(page, row, level);
    if (shown < row->depth)
        hpa_html_element(page, "li", NULL,
                         hpa_remainder_cell(page->pool, row->depth - shown, "frame").text);
    hpa_html_close(page);
    hpa_html_close(page);
}

const char *const *hpa_leaking_callers(const hpa_page *page, const hpa_table *leaks)
{
    const hpa_selection *selection = page->input->selection;
    hpa_buffer *lists = HPA_NEW(page->pool, hpa_buffer, selection->symbols.count);
    bool *has_row = HPA_NEW(page->pool, bool, selection->symbols.count);
    HPA_EACH (cell, leaks->cells)
        has_row[cell->link] = true;
    hpa_map listed = {0};
    uint32_t pairs = 0;
    HPA_EACH (row, selection->rows) {
        hpa_symbol_id site = hpa_symbol_at(selection, row, 0);
        if (!has_row[site] || !page->links[site] || !hpa_row_value(selection, row, HPA_END_BYTES))
            continue;
        for (uint32_t level = 1; level < row->depth; level++) {
            level = hpa_end_of_recursion(row, level);
            hpa_symbol_id caller = hpa_symbol_at(selection, row, level);
            if (!page->links[caller]
                || hpa_map_put(page->pool, &listed, hpa_pair(site, caller), pairs) != pairs)
                continue;
            pairs++;
            hpa_append_format(page->pool, &lists[site], "%s%" PRIu32, lists[site].count ? " " : "",
                              caller);
        }
    }
    const char **texts = HPA_NEW(page->pool, const char *, selection->symbols.count);
    for (size_t id = 0; id < selection->symbols.count; id++)
        texts[id] = lists[id].count ? hpa_buffer_string(page->pool, &lists[id]) : NULL;
    return texts;
}
