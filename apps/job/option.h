/* A command-line option, and the ways in which one sets its value. */
#pragma once

#include "base/option_value.h"
#include "job/job.h"

typedef struct option_info option_info;

/* `field` is the member that the option's row names: of the command's own settings, or of the job
 * for an option that the commands share. `value` is NULL for a flag. */
typedef void option_action(job *self, const option_info *option, void *field, const char *value);

enum {
    OPTION_IS_PATH = 1, /* in a configuration, relative to that file */
    OPTION_IS_READ = 2, /* names a file that the job reads */
    OPTION_NOT_IN_CONFIG = 4,
    OPTION_IS_WRITTEN = 16, /* names a further output */
    OPTION_IS_OLD_HABIT = 8 /* another tool's name for something of ours */
};

/* A list of them ends with a row that has no name. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of a row's text. */
struct option_info {
    const char *name;
    char letter;
    const char *argument; /* NULL for a flag; the choices, if it holds a "|" */
    unsigned flags;
    option_action *apply; /* NULL if the parser acts on it, or nothing does */
    size_t field;
    const char *help;
};

option_action set_in_library;   /* under the same name; no field */
option_action set_flag;         /* bool */
option_action set_string;       /* const char * */
option_action add_string;       /* hpa_strings */
option_action set_count;        /* hpa_setting */
option_action set_size;         /* hpa_setting, from "4KiB" */
option_action set_choice;       /* an enumeration whose 0 is "not given", and 1 the first choice */
option_action set_chart_side;   /* size_t */
option_action set_picture_size; /* hpa_picture_size */

/* ---- Options that several commands have, each for a field of its own ---- */

// clang-format off
#define OPTION_BASELINE(field) \
    {"baseline", 0, "FILE", OPTION_IS_PATH | OPTION_IS_READ, set_string, field, \
     "The earlier profile to compare with"}
#define OPTION_CHART_COLUMNS(field) \
    {"x", 0, "N", 0, set_chart_side, field, "The columns of a chart in text"}
#define OPTION_CHART_ROWS(field) \
    {"y", 0, "N", 0, set_chart_side, field, "The rows of a chart in text"}
#define OPTION_COUNTS(field) \
    {"counts", 'c', NULL, 0, set_flag, field, "Go by blocks instead of bytes"}
#define OPTION_FOLD_ALLOCATORS(field) \
    {"fold-allocators", 0, NULL, 0, set_flag, field, \
     "Fold allocators into their callers, as the views do"}
#define OPTION_HEAP_ADMIN(field) \
    {"heap-admin", 0, "BYTES", 0, set_count, field, \
     "Estimate overhead at BYTES a block, for a profile that counts blocks"}
#define OPTION_OPEN_BIN(field) \
    {"open-bin", 0, "SIZE", 0, set_size, field, "Put all blocks of SIZE or more into one last bin"}
#define OPTION_PICTURE_SIZE(field) \
    {"size", 0, "WxH", 0, set_picture_size, field, "The size of a picture, in pixels"}
#define OPTION_SIZES(field) \
    {"sizes", 0, "exact|powers", 0, set_choice, field, \
     "A bin for each size, or for each power of two (default: as fits a screen)"}
#define OPTION_SORT \
    {"sort", 0, HPA_SORT_NAMES, 0, set_in_library, 0, \
     "The order of the functions (default: size)"}
#define OPTION_TITLE(field) \
    {"title", 0, "TEXT", 0, set_string, field, "The title of the page or picture"}
#define OPTION_TO \
    {"to", 0, "FORMAT", OPTION_NOT_IN_CONFIG, set_in_library, 0, \
     "The format to write, where the name after -o does not tell"}
// clang-format on
