/* What the user can ask of a page. A zeroed one has every default. */
#pragma once

#include "api/tree.h"
#include "views/bins.h"

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;
    const char *title, *notes_path, *source_root, *source_url;
    const char *baseline_path;          /* to name it */
    const char *history;                /* the folder of earlier builds, or NULL */
    const hpa_document *previous_build; /* the changes since the last of those, or NULL */
    bool is_one_of_many;                /* so there is an index, which has the notes */

    /* Of single sections. */
    hpa_setting heap_admin, open_bin;
    hpa_binning binning;
    hpa_tree_filter only;
    bool sort_by_name, top_down, by_site, leaks_by_stack;
} hpa_report_options;
