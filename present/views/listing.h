/* A function's source with its figures beside each line, for `annotate` and for the report. */
#pragma once

#include "api/diff.h"
#include "api/lines.h"
#include "render/document.h"
#include "views/source_root.h"

typedef struct {
    hpa_pool *pool;
    const hpa_measure *measure;
    const hpa_diff_result *diff; /* NULL without a baseline; its new side is `measure` */
    hpa_source_root *root;       /* may be NULL */
    const hpa_function_lines *lines[HPA_SIDES];
    hpa_map file_ids;                 /* by the address of a recorded file's name */
    HPA_VEC(hpa_ids) numbers_by_file; /* the lines that any function has in it */
} hpa_annotator;

hpa_annotator hpa_annotator_of(const hpa_measure *measure, const hpa_diff_result *diff,
                               hpa_source_root *root);

typedef struct {
    uint32_t number;  /* 0 for a line of the baseline alone, or for frames without one */
    const char *text; /* NULL without source */
    const hpa_line_entry *figures[HPA_SIDES]; /* either may be NULL */
    bool follows_gap;
} hpa_listed_line;

/* The part of a function that lies in one file. */
typedef struct {
    const char *file;              /* as recorded; NULL for the frames that have none */
    const hpa_source_file *source; /* NULL if it is missing, or plainly another file */
    const char *doubt;             /* a sentence, if it seems not to be what was compiled */
    HPA_VEC(hpa_listed_line) lines;
} hpa_listing;
typedef HPA_VEC(hpa_listing) hpa_listings;

/* `symbols` has HPA_NONE for a side that lacks the function. One of more than `longest` lines is
 * cut down to the lines around its figures. Files in which it holds nothing are left out. */
hpa_listings hpa_listings_of(const hpa_annotator *self, const hpa_symbol_id symbols[HPA_SIDES],
                             size_t longest);

/* For people: the figures, the line's number and its text. */
hpa_table *hpa_listing_table(const hpa_annotator *self, const hpa_listing *listing);

/* Adds a line's figures to the current row, for people and for programs. */
void hpa_add_listed_figures(const hpa_annotator *self, hpa_table *table,
                            const hpa_listed_line *line);

/* What stands in for a line with figures whose text cannot be shown: "(call of parse)". */
const char *hpa_line_description(hpa_pool *pool, const hpa_listed_line *line);
