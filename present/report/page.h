/* A page being written, and the small pieces of markup that all its parts use. */
#pragma once

#include "render/markup.h"
#include "report/analyses.h"
#include "report/options.h"
#include "report/source.h"

#define HPA_STYLESHEET_NAME "report.css"
#define HPA_SCRIPT_NAME "report.js"
#define HPA_INDEX_NAME "index.html"

/* The rows and contexts that a finding can link to. */
typedef struct {
    hpa_interner keys;
    hpa_strings links;
} hpa_targets;

typedef struct {
    hpa_pool *pool;
    const hpa_report_options *options;
    hpa_markup *markup;
    const hpa_input *input;
    const hpa_analyses *analyses; /* NULL on a page that only shows a document */
    const char *const *links;     /* "#anchor" by symbol, for those in the blame table; or NULL */
    hpa_targets *targets;
    hpa_sources *sources;     /* NULL unless the options name a root or a URL */
    bool has_separate_assets; /* the stylesheet and script are files beside it */
    bool has_full_names;
    unsigned halvings; /* how often the limits were halved to make the page fit */
} hpa_page;

typedef void hpa_body_writer(const hpa_page *page, const void *context);

/* Fills the skeleton. Sets the page's markup, and flushes it at the end. */
void hpa_write_page(hpa_page *page, hpa_output *output, const char *title, hpa_body_writer *body,
                    const void *context);

/* How many rows or boxes a part may have: `usual`, less if the page had to shrink, or SIZE_MAX if
 * the user set limits. At least 1. */
size_t hpa_page_limit(const hpa_page *page, size_t usual);

/* `class` may be NULL. */
void hpa_html_open(const hpa_page *page, const char *name, const char *class);
void hpa_html_close(const hpa_page *page);
void hpa_html_attribute(const hpa_page *page, const char *attribute, const char *value);

/* Text of any origin, cut in the middle if it is absurdly long. */
void hpa_html_text(const hpa_page *page, const char *text);

/* A name, cut in the middle to what suits an attribute. */
const char *hpa_short_text(const hpa_page *page, const char *text);

/* An element that holds only text. Nothing for NULL text. */
void hpa_html_element(const hpa_page *page, const char *name, const char *class, const char *text);
void hpa_html_link(const hpa_page *page, const char *href, const char *class, const char *text);
HPA_PRINTF(2) void hpa_write_remark(const hpa_page *page, const char *format, ...);

const char *hpa_tone_class(hpa_tone tone);

/* Whether a link to a function of this name shows only part of it. */
bool hpa_cuts_name(const hpa_page *page, const char *name);

/* `class`, and "wraps" after it if the text is so long that it may have to be broken. */
const char *hpa_wrapping_class(const hpa_page *page, const char *class, const char *text);

/* A function's name, with its colour and its link if it has them. */
void hpa_write_function(const hpa_page *page, hpa_symbol_id id);

/* The same under another name, such as one without its namespaces. */
void hpa_write_function_as(const hpa_page *page, hpa_symbol_id id, const char *name);

/* "file.c:12", linked to the repository if the options say where that is. */
void hpa_write_place(const hpa_page *page, const char *text, const char *file, uint32_t line);

/* Opens a fold, which hpa_html_close ends. */
void hpa_open_fold(const hpa_page *page, const char *class, const char *summary);

/* Notes that the element `id` shows `subject`, a symbol or a size, in `part`. The first counts. */
void hpa_add_target(const hpa_page *page, const char *part, uint64_t subject, const char *id);

/* "#id", or NULL if the parts that are written so far have none. */
const char *hpa_find_target(const hpa_page *page, const char *part, uint64_t subject);

/* One of the alternative forms of a part: a fold without JavaScript, and a tab with it. */
typedef struct {
    const char *part, *key; /* its anchor is "PART-KEY" */
    const char *parameter;  /* the address selects it by PARAMETER=KEY */
    const char *label;
    const char *metric; /* that its links to Blame switch to, or NULL */
    bool is_first;
} hpa_pane;

void hpa_open_pane(const hpa_page *page, hpa_pane pane);
void hpa_close_pane(const hpa_page *page);

void hpa_open_metric_pane(const hpa_page *page, const char *part, const hpa_breakdown *breakdown);

/* Has the links in the open element switch to `metric`, if the page has it. */
void hpa_link_with_metric(const hpa_page *page, const char *metric);

/* A pane for each metric of the page. */
void hpa_write_breakdown_panes(const hpa_page *page, const char *part,
                               void (*write)(const hpa_page *, const hpa_breakdown *));

/* "1.45 MiB at the peak". */
const char *hpa_measure_caption(const hpa_measure *measure);

/* A list that explains colours: open it with the class "legend". */
void hpa_write_legend_entry(const hpa_page *page, hpa_paint paint, const char *text);
