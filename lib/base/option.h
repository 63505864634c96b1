/* An option's row, and the setters that the library and the program share. */
#pragma once

#include "base/option_value.h"

typedef struct hpa_option_info hpa_option_info;

/* `field` is the member at the offset that the option's row gives. `value` is NULL for a flag. */
typedef void hpa_option_setter(hpa_pool *pool, const hpa_option_info *option, void *field,
                               const char *value);

typedef enum {
    HPA_OPTION_IS_PATH = 1 << 0,    /* in a configuration, it is relative to that file */
    HPA_OPTION_IS_READ = 1 << 1,    /* it names a file that the program reads */
    HPA_OPTION_IS_WRITTEN = 1 << 2, /* it names a further output */
    HPA_OPTION_NOT_IN_CONFIG = 1 << 3,
    HPA_OPTION_IS_SELECTING_LIST =
        1 << 4, /* its field is a list of strings that a selection copies */

    /* What a shared option sets. A command refuses or ignores options by these. */
    HPA_SETS_MOMENT = 1 << 5,
    HPA_SETS_METRIC = 1 << 6,
    HPA_SETS_GROUPING = 1 << 7,
    HPA_SETS_TOP = 1 << 8,
    HPA_SETS_FORMAT = 1 << 9,
    HPA_SETS_WIDTH = 1 << 10,
    HPA_SETS_COLOR = 1 << 11,
    HPA_SETS_FOLDING = 1 << 12,
    HPA_SETS_INPUT_FORMAT = 1 << 13
} hpa_option_flags;

/* A list of them ends with a row that has no name. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of a row's text. */
struct hpa_option_info {
    const char *name;
    char letter;
    const char *argument; /* NULL for a flag; the choices, if it holds a "|" */
    hpa_option_flags flags;
    hpa_option_setter *apply; /* may be NULL in the program's rows: see apply_option */
    size_t field;
    const char *help;
};

hpa_option_setter hpa_set_flag;   /* bool */
hpa_option_setter hpa_set_string; /* const char * */
hpa_option_setter hpa_add_string; /* hpa_strings */
hpa_option_setter hpa_set_count;  /* hpa_setting */

static inline hpa_named_option hpa_given(const hpa_option_info *option, const char *value)
{
    return (hpa_named_option){option->name, value};
}
