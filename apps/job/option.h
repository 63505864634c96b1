/* The setters that only the program needs, and the options that several commands have. */
#pragma once

#include "base/option.h"
#include "job/job.h"

hpa_option_setter set_size;   /* hpa_setting, from "4KiB" */
hpa_option_setter set_choice; /* an enumeration whose 0 is "not given", and 1 the first choice */
hpa_option_setter set_chart_side;   /* size_t */
hpa_option_setter set_picture_size; /* hpa_picture_size */

/* ---- Options that several commands have, each for a field of its own ---- */

// clang-format off
#define OPTION_BASELINE(field) \
    {"baseline", 0, "FILE", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ, hpa_set_string, field, \
     "The earlier profile to compare with"}
#define OPTION_CHART_COLUMNS(field) \
    {"x", 0, "N", 0, set_chart_side, field, "The width of the text chart, in columns"}
#define OPTION_CHART_ROWS(field) \
    {"y", 0, "N", 0, set_chart_side, field, "The height of the text chart, in rows"}
#define OPTION_COUNTS(field) \
    {"counts", 'c', NULL, 0, hpa_set_flag, field, "Rank by the number of blocks instead of bytes"}
#define OPTION_FOLD_ALLOCATORS(field) \
    {"fold-allocators", 0, NULL, 0, hpa_set_flag, field, \
     "Count the memory of allocators for their callers, as the other commands do"}
#define OPTION_HEAP_ADMIN(field) \
    {"heap-admin", 0, "BYTES", 0, hpa_set_count, field, \
     "Estimate the allocator's overhead as BYTES for each block"}
#define OPTION_OPEN_BIN(field) \
    {"open-bin", 0, "SIZE", 0, set_size, field, "Put all blocks of SIZE or more into one last row"}
#define OPTION_PICTURE_SIZE(field) \
    {"size", 0, "WxH", 0, set_picture_size, field, "The size of a picture, in pixels"}
#define OPTION_SIZES(field) \
    {"sizes", 0, "exact|powers", 0, set_choice, field, \
     "One row for each size, or for each power of two (default: whichever fits a screen)"}
#define OPTION_SORT \
    {"sort", 0, HPA_SORT_NAMES, 0, NULL, 0, \
     "The order of the functions (default: size)"}
#define OPTION_TITLE(field) \
    {"title", 0, "TEXT", 0, hpa_set_string, field, "The title of the page or picture"}
#define OPTION_TO \
    {"to", 0, "FORMAT", HPA_OPTION_NOT_IN_CONFIG, NULL, 0, \
     "The format to write, if the extension after -o does not say"}
// clang-format on
