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

typedef struct {
    const hpa_figure_change *figure;
    hpa_block sentence;
} hpa_news_item;

typedef struct {
    HPA_VEC(hpa_news_item) items;
    bool is_since_previous; /* and not since the baseline */
} hpa_news;

/* The largest rise and the largest fall since the previous build, or else since the baseline, as
 * far as they are worth a sentence. */
hpa_news hpa_review_news(hpa_pool *pool, const hpa_review *review);

hpa_table *hpa_figures_table(hpa_pool *pool, const hpa_reference *reference);

/* Adds a table for each reference, and the JSON keys "since-baseline" and "since-previous". The
 * review must outlive the document. */
void hpa_add_review(hpa_document *document, const hpa_review *review);

/* A section of the report: the news since the previous build, and both tables. */
hpa_document *hpa_review_view(hpa_pool *pool, const hpa_review *review);
