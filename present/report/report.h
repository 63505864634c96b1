/* A profile as an HTML page. None of these finishes its output. */
#pragma once

#include "report/options.h"

/* What a page is about. */
typedef struct {
    const hpa_input *input;
    const hpa_input *baseline; /* NULL for none */
    const hpa_notes *warnings;
    const hpa_report_options *options;
} hpa_page_content;

/* The whole report: as one file, or as a page of a directory that has the stylesheet and script. */
void hpa_write_html_report(hpa_output *output, const hpa_page_content *content,
                           bool has_separate_assets);

/* What a page shows for one command. */
typedef enum {
    HPA_SUMMARY_PAGE,
    HPA_TIMELINE_PAGE,
    HPA_FLAME_PAGE,
    HPA_TREE_PAGE,
    HPA_BLAME_PAGE,
    /* These show the document of the command's view. */
    HPA_BINS_PAGE,
    HPA_SITES_PAGE,
    HPA_LEAKS_PAGE,
    HPA_RSS_PAGE,
    HPA_DOCUMENT_PAGE
} hpa_page_kind;

typedef struct {
    hpa_page_kind kind;
    const char *anchor, *heading; /* of an HPA_DOCUMENT_PAGE */
} hpa_page_part;

/* `document` may be NULL where the kind does not show one. */
void hpa_write_html_part(hpa_output *output, const hpa_page_content *content, hpa_page_part part,
                         const hpa_document *document);
