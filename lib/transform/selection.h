/* The stacks of a profile that the user selected: filtered, with allocators folded and frames
 * grouped. */
#pragma once

#include "transform/symbols.h"

hpa_selection *hpa_select(hpa_pool *pool, const hpa_profile *profile,
                          const hpa_select_options *options);

/* Adds a profile's wrappers to a decision for several. Once every input has been through it, each
 * is selected with `options.wrappers` set, so that a fold never looks like a change. */
void hpa_find_wrappers(hpa_wrappers *wrappers, const hpa_profile *profile,
                       const hpa_select_options *options);

static inline hpa_symbol_id hpa_symbol_at(const hpa_selection *selection, const hpa_row *row,
                                          uint32_t level)
{
    return selection->symbol_of_frame[row->frames[level]];
}

static inline bool hpa_is_set_aside(const hpa_row *row, hpa_metric metric)
{
    return row->is_suppressed && (metric == HPA_END_BYTES || metric == HPA_END_BLOCKS);
}

static inline uint64_t hpa_row_value(const hpa_selection *selection, const hpa_row *row,
                                     hpa_metric metric)
{
    if (row->record == HPA_NONE)
        return selection->unattributed[metric];
    return hpa_is_set_aside(row, metric)
               ? 0
               : hpa_record_value(selection->profile, row->record, metric);
}

/* Whether the selection's total of a metric means anything: a filter finds nothing in a total that
 * has no stacks, such as that of a snapshot without a tree. */
bool hpa_selection_knows(const hpa_selection *selection, hpa_metric metric);

/* The test of --focus, --ignore, --hide and budgets: on the short name, unless names are full. A
 * flag for each frame of the profile, or NULL if the pattern matches none. */
bool *hpa_matching_frames(hpa_pool *pool, const hpa_selection *selection, const char *pattern,
                          const char *option);

/* For a sentence or a chain of callers, where no other row stands beside it to tell it from. */
static inline const char *hpa_plain_name(const hpa_selection *selection, hpa_symbol_id symbol)
{
    return selection->options.full_names ? selection->symbols.items[symbol].shown
                                         : selection->symbols.items[symbol].bare;
}
