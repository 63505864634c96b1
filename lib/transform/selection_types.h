/* What a selection is made of. selection.h makes one, and symbols.h names its frames. */
#pragma once

#include "model/profile.h"
#include "transform/wrappers.h"

typedef enum {
    HPA_BY_FUNCTION,
    HPA_BY_LINE,
    HPA_BY_FILE,
    HPA_BY_MODULE,
    HPA_BY_ADDRESS,
    HPA_BY_TYPE,
    HPA_BY_THREAD,
    HPA_BY_LABEL,
    HPA_GROUPINGS
} hpa_grouping;

/* Whether one made-up frame, which names a record's type or labels, replaces its whole stack. */
static inline bool hpa_replaces_stacks(hpa_grouping by)
{
    return by >= HPA_BY_TYPE;
}

/* A zeroed one is the default. */
typedef struct {
    hpa_strings focus, ignore, hide; /* regular expressions */
    hpa_strings alloc_fns, keep_fns; /* wildcards */
    hpa_strings suppressions;        /* LeakSanitizer's patterns, without "leak:" */
    hpa_strings where;               /* conditions on labels; see label_filter.h */
    hpa_grouping by;
    const char *label_key; /* for HPA_BY_LABEL; NULL: all labels together */
    uint32_t depth;        /* 0: all frames */
    bool keep_allocators, full_names;
    /* Decided over all inputs of a command by hpa_find_wrappers. NULL: this profile alone decides.
     */
    const hpa_wrappers *wrappers;
} hpa_select_options;

static inline bool hpa_has_filters(const hpa_select_options *options)
{
    return options->focus.count || options->ignore.count || options->where.count;
}

typedef uint32_t hpa_symbol_id;

/* The symbols that are not code come first: each kind before HPA_SYMBOL_CODE is also an id. */
typedef enum {
    HPA_SYMBOL_ROOT,
    HPA_SYMBOL_CALLERS_UNKNOWN,
    HPA_SYMBOL_UNATTRIBUTED, /* what the profile's total has beyond its stacks */
    HPA_SYMBOL_THRESHOLD,
    HPA_SYMBOL_ALLOCATORS, /* the stack ends before the allocator's caller */
    HPA_SYMBOL_NO_STACK,
    HPA_SYMBOL_HIDDEN,
    HPA_SYMBOL_STARTUP,
    HPA_SYMBOL_CODE,
    HPA_SYMBOL_REMAINDER /* of the profile's own naming */
} hpa_symbol_kind;

/* What counts as one frame under --by: usually a function. */
typedef struct {
    const char *name;  /* in full, for JSON and CSV */
    const char *bare;  /* for matching */
    const char *shown; /* as short as keeps it apart from the others */
    const char *key;   /* its identity, without anything that changes between runs if by function */
    const char *file, *module;
    uint32_t line; /* only where the line is part of the identity */
    hpa_symbol_kind kind;
    bool is_unnamed;
} hpa_symbol;

/* One record, or the remainder. Two rows may have the same symbols. */
typedef struct {
    const hpa_frame_id *frames; /* into the selection's frames; the site first, and at least that */
    uint32_t depth;
    hpa_stack_id record;    /* HPA_NONE for the remainder, which is the last row unless filtered */
    uint32_t folded;        /* how many of the record's innermost frames were allocators */
    bool is_cut;            /* its outermost callers are unknown */
    bool is_suppressed;     /* its unfreed memory is set aside */
    bool has_nameless_code; /* its record has a frame without a name that is no library's */
} hpa_row;

/* A pattern of the options that matches no frame. */
typedef struct {
    const char *option, *pattern; /* as in "focus", "^laod$" */
    const char *message;          /* with the nearest names */
} hpa_unmatched_pattern;
typedef HPA_VEC(hpa_unmatched_pattern) hpa_unmatched_patterns;

struct hpa_selection {
    hpa_pool *pool;
    const hpa_profile *profile;
    hpa_select_options options;
    hpa_traits *traits;
    hpa_folding folding;
    const hpa_wrappers *wrappers; /* NULL where allocators are kept */
    hpa_unmatched_patterns unmatched;
    bool is_filtered; /* by --focus, --ignore or --where, so totals are those of the rows alone */

    HPA_VEC(hpa_frame) frames; /* the profile's, then those that the selection made up */
    hpa_symbol_id *symbol_of_frame;
    HPA_VEC(hpa_symbol) symbols;
    HPA_VEC(hpa_row) rows;
    uint32_t *row_of_record; /* HPA_NONE if filtered out */

    uint64_t totals[HPA_COLUMNS], unattributed[HPA_COLUMNS];
    uint64_t suppressed_bytes, suppressed_blocks;
};
