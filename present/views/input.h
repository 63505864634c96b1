/* One profile that the user named, and the stacks selected from it. */
#pragma once

#include "base/option_name.h"
#include "readers/reader.h"
#include "transform/selection.h"

typedef struct {
    hpa_pool *pool;
    const char *path;
    const hpa_profile *profile;
    const hpa_selection *selection;
    hpa_named_options repeated; /* what a further command needs to see the same sites */
    const char *operands;       /* of a series: its files, quoted for a shell. Otherwise NULL */
    bool is_transient;          /* it was recorded just now, and no file holds it */
} hpa_input;

/* What ran, and "Massif, 98 snapshots (17 detailed), 46.1 M instructions". */
const char *hpa_input_title(const hpa_input *input);
const char *hpa_input_subtitle(const hpa_input *input);

/* "hpanalyze timeline FILE --focus f", after the input's repeated options. NULL for a transient
 * input. */
const char *hpa_command_line(const hpa_input *input, const char *command, hpa_named_option option);
