/* How every output says what its selection left out and folded. */
#pragma once

#include "render/document.h"
#include "transform/selection.h"

#define HPA_SELECTED_ONLY "selected stacks only"

/* "Folded as allocator wrappers: ...", in one line. NULL if none was. */
const char *hpa_wrappers_line(hpa_pool *pool, const hpa_selection *selection);

/* Marks the title of a document of filtered stacks, unless it is marked, and ends one that
 * `names_sites` with the line above. The document has its blocks. */
void hpa_note_selection(hpa_document *document, const hpa_selection *selection, bool names_sites);

/* A document for JSON alone, with the keys "filter" and "wrappers" added. */
const hpa_document *hpa_with_selection_json(const hpa_document *document,
                                            const hpa_selection *selection);
