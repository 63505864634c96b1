/* What the user asked for. The program fills this in from its options, and does little else. */
#pragma once

#include "analysis/tree.h"
#include "readers/read.h"

typedef enum {
    HPA_AS_DEFAULT,
    HPA_AS_TEXT,
    HPA_AS_JSON,
    HPA_AS_CSV,
    HPA_AS_MARKDOWN,
    HPA_AS_HTML,
    HPA_AS_DOT,
    HPA_AS_SVG,
    HPA_AS_PNG,
    HPA_AS_JUNIT,
    HPA_OUTPUT_FORMATS
} hpa_output_format;

/* A number that the user may have left to the command. */
typedef struct {
    bool is_given;
    double value;
} hpa_setting;

static inline double hpa_setting_or(hpa_setting setting, double otherwise)
{
    return setting.is_given ? setting.value : otherwise;
}

enum { HPA_MOST_CHOICES = 2 };

typedef struct hpa_drawing hpa_drawing;
typedef struct hpa_output hpa_output;

/* A zeroed one has every default. */
typedef struct {
    hpa_strings inputs;
    const char *output_path; /* NULL: standard output */
    hpa_output_format format;
    bool is_strict;

    hpa_read_options reading;
    hpa_select_options selecting;
    bool depth_is_given;
    hpa_measure_choice choices[HPA_MOST_CHOICES]; /* the second is for a diff within one run */
    hpa_setting threshold, top;

    bool top_down, sort_by_name, by_counts, leaks_only, by_site;
    hpa_tree_filter only;
    enum { HPA_BINS_FITTING, HPA_BINS_EXACT, HPA_BINS_POWERS } binning;
    hpa_setting open_bin, heap_admin;
    hpa_setting chart_columns, chart_rows; /* of a chart in text */
    hpa_setting image_width, image_height; /* in pixels */
    const char *graph_path;

    const char *title, *notes_path, *source_root, *source_url, *baseline_path;
    const char *target_format;
    bool root_per_input, fold_allocators;
    hpa_strings maxima, growths; /* budgets, as the user wrote them */
    hpa_strings other_files;     /* read for options, and so never to be written over */

    /* The program's side. The library itself prints nothing. */
    size_t columns; /* of the terminal; 0 if there is none */
    bool is_coloured;
    bool output_is_terminal;
    void (*tell)(hpa_pool *pool, const char *level, const char *message);
    void (*draw_png)(hpa_output *output, const hpa_drawing *drawing); /* NULL without cairo */
} hpa_request;
