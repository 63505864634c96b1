/* What a reviewer is told of a build: how each figure changed since the baseline and since the
 * previous build, and in which function. */
#pragma once

#include "api/figure_changes.h"
#include "views/diff.h"

/* A build that the new one is compared with. A zeroed one is not shown. */
typedef struct {
    const char *path, *commit; /* NULL if there is no such build, or if it has no such label */
    const char *note;          /* sentences on why there is none, or on how it was chosen */
    hpa_figure_changes changes;
} hpa_reference;

typedef struct {
    hpa_reference baseline, previous;
} hpa_review;

/* Compares selected runs. `old` may be empty. */
hpa_reference hpa_reference_of(hpa_pool *pool, const hpa_runs *old, const hpa_runs *newer,
                               const hpa_options *options, bool is_previous_build);

/* Whether the reader knows of this change already. */
typedef bool hpa_is_told(const void *context, const hpa_figure_change *figure, bool is_step);

/* A sentence on the largest rise and one on the largest fall since the previous build, or else
 * since the baseline, as far as they are worth telling. `is_told` may be NULL. */
hpa_strings hpa_review_news(hpa_pool *pool, const hpa_review *review, hpa_is_told *is_told,
                            const void *context);

hpa_table *hpa_figures_table(hpa_pool *pool, const hpa_reference *reference);

/* Adds a table for each reference, and the JSON keys "since-baseline" and "since-previous". The
 * review must outlive the document. */
void hpa_add_review(hpa_document *document, const hpa_review *review);
