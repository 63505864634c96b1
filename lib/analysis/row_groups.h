/* Rows that one change to the code would affect: those of one function, or of one line. */
#pragma once

#include "analysis/finder.h"

/* The library container that a block belongs to. */
typedef enum {
    HPA_NO_CONTAINER,
    HPA_OTHER_CONTAINER,
    HPA_LINKED_LIST,
    HPA_SEARCH_TREE,
    HPA_HASH_TABLE,
    HPA_SHARED_COUNT, /* the control block of a std::shared_ptr that was given a pointer */
    HPA_MADE_SHARED   /* an object together with its control block */
} hpa_container_kind;

typedef struct {
    hpa_symbol_id site;
    hpa_ids rows;
    uint64_t sums[HPA_STORED_METRICS];
    /* These describe the first row. The rows of a line agree on `container` and `is_resized`. */
    hpa_container_kind container;
    const char *container_name; /* such as "std::map"; NULL for none */
    bool is_resized;            /* the block comes from realloc, or from a container that grows */
    bool is_native;             /* the site is not in a language with a heap of its own */
} hpa_row_group;
typedef HPA_VEC(hpa_row_group) hpa_row_groups;

typedef bool hpa_row_test(const hpa_selection *selection, const hpa_row *row);

/* By row, whether it is a recorded stack that passes the test. */
bool *hpa_rows_where(const hpa_finder *finder, hpa_row_test *test);

/* A group for each function that has marked rows. Only recorded stacks may be marked. */
hpa_row_groups hpa_group_by_site(const hpa_finder *finder, const bool *is_marked);

/* A group for each line and kind of container, of all sites that have a name. */
hpa_row_groups hpa_group_by_line(const hpa_finder *finder);

/* The frame of the innermost of the program's own wrappers that a row has folded, or NULL. */
const hpa_frame *hpa_innermost_wrapper(const hpa_selection *selection, const hpa_row *row);

/* A group for each line on which such a wrapper allocates, whoever called the wrapper. Its site is
 * that of the stack that allocated most. */
hpa_row_groups hpa_group_by_wrapper(const hpa_finder *finder);

/* The same groups with only their marked rows. Those that have none are left out. */
hpa_row_groups hpa_marked_parts(const hpa_finder *finder, hpa_row_groups groups,
                                const bool *is_marked);

/* Whether the user can be sent to the site to change it. */
bool hpa_is_named_code(const hpa_selection *selection, hpa_symbol_id site);

/* "Cache::insert (indexer.cpp:57)", with the line that has most of the metric. Where the profile
 * has no lines, it names the caller instead. */
const char *hpa_group_text(const hpa_finder *finder, const hpa_row_group *group, hpa_metric metric);

/* "indexer.cpp:57" for a line, or its function's name where the profile has no lines. */
const char *hpa_group_place(const hpa_finder *finder, const hpa_row_group *line);

/* Marks a group's rows in `rows`, which may be NULL for a new array, and returns that array. */
bool *hpa_mark_rows(const hpa_finder *finder, const hpa_row_group *group, bool *rows);

/* A finding about the group's site. Its evidence is a tree of the marked rows, in the metric. */
hpa_finding hpa_finding_about(const hpa_finder *finder, const char *code, hpa_symbol_id site,
                              hpa_gain gain, hpa_metric metric, const char *title,
                              const bool *rows);
