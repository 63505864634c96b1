#include "measure/callers.h"

#include "model/units.h"
#include "transform/rules.h"
#include "transform/short_name.h"

bool hpa_is_telling_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level)
{
    if (selection->symbols.items[hpa_symbol_at(selection, row, level)].kind != HPA_SYMBOL_CODE)
        return false;
    /* Under --by thread or --by type, the selection has made the frame up, and no rule knows it. */
    return selection->options.keep_allocators
           || row->frames[level] >= selection->profile->frames.count
           || !hpa_is_plumbing(selection->traits,
                               &(hpa_record){.frames = row->frames, .depth = row->depth}, level);
}

uint32_t hpa_next_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level,
                         hpa_symbol_id callee)
{
    while (level < row->depth
           && (hpa_symbol_at(selection, row, level) == callee
               || !hpa_is_telling_caller(selection, row, level)))
        level++;
    return level;
}

const char *hpa_name_in_chain(const hpa_selection *selection, const hpa_row *row, uint32_t level)
{
    const hpa_symbol *site = &selection->symbols.items[hpa_symbol_at(selection, row, 0)],
                     *caller = &selection->symbols.items[hpa_symbol_at(selection, row, level)];
    if (caller == site)
        return "itself";
    if (selection->options.full_names)
        return caller->shown;
    const char *name = caller->bare, *relative = name, *last = hpa_last_component(name);
    for (size_t i = 0; name + i < last && name[i] == site->bare[i] && !strchr("<( ", name[i]); i++)
        if (i && name[i] == ':' && name[i - 1] == ':')
            relative = name + i + 1;
    return relative;
}

const char *hpa_callers_text(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row,
                             uint32_t skipped, size_t most)
{
    hpa_buffer text = {0};
    for (uint32_t level = row ? hpa_next_caller(selection, row, skipped, HPA_NONE) : 0;
         row && level < row->depth;
         level = hpa_next_caller(selection, row, level, hpa_symbol_at(selection, row, level))) {
        hpa_append_item(pool, &text, " < ", most ? hpa_name_in_chain(selection, row, level) : "…");
        if (!most--)
            break;
    }
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

const char *hpa_others_text(hpa_pool *pool, size_t spread, const char *singular)
{
    return spread ? hpa_format(pool, " and %s", hpa_counted(pool, spread - 1, singular)) : "";
}

const hpa_frame *hpa_cause_frame(hpa_pool *pool, const hpa_site_cause *cause)
{
    hpa_frame *frame = HPA_NEW(pool, hpa_frame, 1);
    *frame = (hpa_frame){.file = cause->file, .module = cause->module, .line = cause->line};
    return frame;
}

const char *hpa_cause_place(hpa_pool *pool, const hpa_site_cause *cause)
{
    const char *place = hpa_frame_place(pool, hpa_cause_frame(pool, cause));
    return place
               ? hpa_format(pool, "%s%s", place, hpa_others_text(pool, cause->lines, "other line"))
               : NULL;
}

const char *hpa_cause_phrase(hpa_pool *pool, const char *site, const hpa_site_cause *cause)
{
    hpa_buffer text = {0};
    const char *place = hpa_cause_place(pool, cause);
    hpa_append_string(pool, &text, site);
    if (place)
        hpa_append_format(pool, &text, " (%s)", place);
    if (cause->caller)
        hpa_append_format(pool, &text, ", called from %s%s", cause->caller,
                          hpa_others_text(pool, cause->callers, "other"));
    return hpa_buffer_string(pool, &text);
}
