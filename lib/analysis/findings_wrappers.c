#include "analysis/findings_wrappers.h"

enum { NOTABLE_PERCENT = 10 };

/* NULL unless the evidence fell just short, and the user has not settled it. */
static const hpa_wrapper *possible_wrapper(const hpa_selection *selection, hpa_symbol_id site)
{
    for (size_t id = 0; id < selection->profile->frames.count; id++) {
        if (selection->symbol_of_frame[id] != site)
            continue;
        const hpa_wrapper *wrapper =
            hpa_wrapper_of(selection->wrappers, selection->traits, &selection->frames.items[id]);
        bool is_kept = selection->folding.flags[id] & HPA_IS_KEPT;
        return wrapper && wrapper->verdict == HPA_POSSIBLE_WRAPPER && !is_kept ? wrapper : NULL;
    }
    return NULL;
}

void hpa_find_possible_wrapper(hpa_finder *finder, const hpa_measure *measure,
                               const hpa_ranking *sites)
{
    hpa_grouping by = finder->selection->options.by;
    /* Further down the table, a wrapper does not change what the reader looks at first. */
    const hpa_ranked *site = sites->items;
    if ((by != HPA_BY_FUNCTION && by != HPA_BY_LINE)
        || !hpa_reaches(site->value, measure->total, NOTABLE_PERCENT))
        return;
    const hpa_wrapper *wrapper = possible_wrapper(finder->selection, site->id);
    if (!wrapper)
        return;
    hpa_buffer reasons = {0};
    HPA_EACH (reason, wrapper->reasons)
        hpa_append_item(finder->pool, &reasons,
                        reason == &HPA_LAST(wrapper->reasons) ? " and " : ", ", *reason);
    hpa_add_finding(
        finder,
        (hpa_finding){.code = "possible-wrapper",
                      .command = "summary",
                      .option = "alloc-fn",
                      .option_value = wrapper->name,
                      .symbol = site->id,
                      .evidence = {.kind = HPA_SHOWN_IN_SITES, .subject = site->id}},
        "%s may be an allocator wrapper: %s. If it is, this command lists its callers instead.",
        wrapper->name, hpa_buffer_string(finder->pool, &reasons));
}
