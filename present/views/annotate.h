/* Source with own and total figures beside each line, hottest function first. */
#pragma once

#include "measure/cutoff.h"
#include "render/document.h"
#include "views/input.h"

typedef struct {
    hpa_measure_choice choice;
    hpa_row_limits limits;   /* on functions */
    const char *function;    /* a name or a regular expression; NULL for the hottest */
    const char *source_root; /* NULL for the working directory */
} hpa_annotate_options;

/* `baseline` may be NULL. Each file that seems not to be the compiled one adds to `doubts`. */
hpa_document *hpa_annotate_view(const hpa_input *input, const hpa_input *baseline,
                                const hpa_annotate_options *options, hpa_strings *doubts);
