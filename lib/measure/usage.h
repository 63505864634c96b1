/* What was allocated and what stayed unfreed: by size and by site. */
#pragma once

#include "measure/measure.h"
#include "model/sizes.h"

hpa_usage hpa_row_usage(const hpa_selection *selection, const hpa_row *row);
hpa_usage hpa_selection_usage(const hpa_selection *selection);
uint64_t hpa_usage_value(hpa_usage usage, hpa_metric metric);

/* Between the model's type and the public one. */
static inline hpa_volume hpa_volume_of(hpa_usage usage)
{
    return (hpa_volume){usage.total_bytes, usage.total_blocks, usage.end_bytes, usage.end_blocks};
}

static inline hpa_usage hpa_usage_of(hpa_volume volume)
{
    return (hpa_usage){volume.total_bytes, volume.total_blocks, volume.end_bytes,
                       volume.end_blocks};
}

/* The metric that tables of usage are sorted by: allocated if known, else unfreed. */
hpa_metric hpa_leading_usage(const hpa_profile *profile, bool by_counts);

/* Whether a table of usage can be ordered by the choice. */
bool hpa_is_usage(hpa_measure_choice choice);

/* The chosen metric, or else `usual`. Fails if it cannot order the table of `command`. */
hpa_metric hpa_usage_metric(hpa_pool *pool, const hpa_profile *profile,
                            const hpa_measure_choice *choice, hpa_metric usual,
                            const char *command);

/* Says that `command` needs block sizes, and who records them. */
void hpa_require_sizes(hpa_pool *pool, const hpa_profile *profile, const char *command);

/* ---- By size ---- */

typedef struct {
    hpa_size_rows rows; /* smallest first */
    bool is_by_mean;    /* each stack's blocks stand at their mean size */
} hpa_bins;

/* One bin for each size. */
hpa_bins hpa_bins_of(hpa_pool *pool, const hpa_selection *selection);

/* Widens the bins to powers of two if asked, and joins all from `open_from` on in the last. */
void hpa_widen_bins(hpa_pool *pool, hpa_bins *bins, bool to_powers, uint64_t open_from);

/* Widens to powers of two, but a size with a tenth of the blocks keeps a bin of its own. */
void hpa_group_bins(hpa_pool *pool, hpa_bins *bins, uint64_t open_from);

/* ---- By site ---- */

_Static_assert(HPA_SIZE_CLASSES == HPA_COUNT((hpa_classed){0}.classes),
               "the public header has the number");

hpa_classed hpa_row_classes(const hpa_selection *selection, const hpa_row *row);
void hpa_add_classed(hpa_classed *sum, const hpa_classed *more);
