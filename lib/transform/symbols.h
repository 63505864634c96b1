/* Groups a selection's frames into symbols and names them. */
#pragma once

#include "transform/selection_types.h"

/* The "kind" of JSON and CSV. NULL for code. */
const char *hpa_symbol_kind_name(hpa_symbol_kind kind);

/* "indexer.cpp:57", or else the module's name, or else NULL. */
const char *hpa_frame_place(hpa_pool *pool, const hpa_frame *frame);

/* ---- For building a selection ---- */

/* The made-up frame of a kind before HPA_SYMBOL_CODE. */
static inline hpa_frame_id hpa_pseudo_frame(const hpa_selection *selection, hpa_symbol_kind kind)
{
    return (hpa_frame_id)selection->profile->frames.count + kind;
}

void hpa_add_pseudo_frames(hpa_selection *selection);

/* The file or module that stands for a frame under --by file and --by module. */
const char *hpa_place_of(const hpa_selection *selection, const hpa_frame *frame);

/* Once the rows are made: gives a symbol to each frame that they use. */
void hpa_assign_symbols(hpa_selection *selection);
