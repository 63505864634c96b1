/* The callers of a stack and the cause of a figure, as short texts. */
#pragma once

#include "transform/selection.h"

/* The levels `first` to `last` of a row's stack. `others` counts the further callers at `last`. */
typedef struct hpa_callers {
    const hpa_selection *selection;
    const hpa_row *row;
    uint32_t first, last;
    size_t others;
} hpa_callers;

/* The outermost level of the recursion in which the frame at `level` calls itself; else `level`.
 * A pass over deep stacks uses it to skip what it has seen. */
static inline uint32_t hpa_end_of_recursion(const hpa_row *row, uint32_t level)
{
    enum { STRIDE = 64 };
    const hpa_frame_id *frames = row->frames;
    /* A stretch holds one frame throughout if it equals itself shifted by one. */
    while (row->depth - level > STRIDE && frames[level] == frames[level + 1]
           && memcmp(frames + level, frames + level + 1, STRIDE * sizeof *frames) == 0)
        level += STRIDE;
    while (level + 1 < row->depth && frames[level] == frames[level + 1])
        level++;
    return level;
}

/* The first level from `level` on that names a caller other than `callee`; else the row's depth. */
uint32_t hpa_next_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level,
                         hpa_symbol_id callee);

/* The name of the caller at `level`, without the namespace that it shares with the site. */
const char *hpa_name_in_chain(const hpa_selection *selection, const hpa_row *row, uint32_t level);

/* Whether a frame after the site is worth naming in a short chain: not if it is library code. */
bool hpa_is_telling_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level);

/* "load_index < main": up to `most` callers of one row, after its first `skipped` frames. NULL if
 * it has none. */
const char *hpa_callers_text(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row,
                             uint32_t skipped, size_t most);

/* " and 3 others" if a figure is spread among 4, and "" if `spread` is 0. */
const char *hpa_others_text(hpa_pool *pool, size_t spread, const char *singular);

/* The file, line and module of a cause, for the calls that take a frame. */
const hpa_frame *hpa_cause_frame(hpa_pool *pool, const hpa_site_cause *cause);

/* "indexer.cpp:57", or "indexer.cpp:57 and 3 other lines". NULL if there is no place. */
const char *hpa_cause_place(hpa_pool *pool, const hpa_site_cause *cause);

/* "search::Cache::insert (indexer.cpp:57), called from load_index" */
const char *hpa_cause_phrase(hpa_pool *pool, const char *site, const hpa_site_cause *cause);
