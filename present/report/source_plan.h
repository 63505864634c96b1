/* Which functions a page shows as source, and their lines under all its metrics. */
#pragma once

#include "report/page.h"
#include "views/listing.h"

/* A line of source. With the number 0, one that only the baseline has, under a single metric. */
typedef struct {
    uint32_t number;
    const char *text;
    const hpa_listed_line *lines[HPA_MOST_BREAKDOWNS]; /* NULL where it has no figure */
    const char *id;                                    /* if places link to it */
} hpa_source_row;

/* The part of a function that lies in one file. */
typedef struct {
    const hpa_listing *listing; /* under the first metric that has it */
    HPA_VEC(hpa_source_row) rows;
} hpa_source_part;

typedef struct {
    hpa_symbol_id symbol;
    HPA_VEC(hpa_source_part) parts;
    hpa_ranking callers; /* a frame for each calling line, the largest first */
} hpa_source_entry;

typedef struct {
    hpa_annotator annotators[HPA_MOST_BREAKDOWNS];
    HPA_VEC(hpa_source_entry) entries;
    size_t left_out; /* functions whose source was found, but had no room */
    hpa_strings doubts;
} hpa_source_plan;

/* Also has the page's places link to the lines that it picks. Needs a source root. */
hpa_source_plan *hpa_plan_source(const hpa_page *page);
