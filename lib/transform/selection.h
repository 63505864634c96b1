/* The stacks of a profile that the user selected: filtered, with allocators folded and frames
 * grouped. */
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
    hpa_stack_id record; /* HPA_NONE for the remainder, which is the last row unless filtered */
    uint32_t folded;     /* how many of the record's innermost frames were allocators */
    bool is_cut;         /* its outermost callers are unknown */
    bool is_suppressed;  /* its unfreed memory is set aside */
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

hpa_selection *hpa_select(hpa_pool *pool, const hpa_profile *profile,
                          const hpa_select_options *options);

/* Adds a profile's wrappers to a decision for several. Once every input has been through it, each
 * is selected with `options.wrappers` set, so that a fold never looks like a change. */
void hpa_find_wrappers(hpa_wrappers *wrappers, const hpa_profile *profile,
                       const hpa_select_options *options);

static inline hpa_symbol_id hpa_symbol_at(const hpa_selection *selection, const hpa_row *row,
                                          uint32_t level)
{
    return selection->symbol_of_frame[row->frames[level]];
}

static inline bool hpa_is_set_aside(const hpa_row *row, hpa_metric metric)
{
    return row->is_suppressed && (metric == HPA_END_BYTES || metric == HPA_END_BLOCKS);
}

static inline uint64_t hpa_row_value(const hpa_selection *selection, const hpa_row *row,
                                     hpa_metric metric)
{
    if (row->record == HPA_NONE)
        return selection->unattributed[metric];
    return hpa_is_set_aside(row, metric)
               ? 0
               : hpa_record_value(selection->profile, row->record, metric);
}

/* Whether the selection's total of a metric means anything: a filter finds nothing in a total that
 * has no stacks, such as that of a snapshot without a tree. */
bool hpa_selection_knows(const hpa_selection *selection, hpa_metric metric);

/* The test of --focus, --ignore, --hide and budgets: on the short name, unless names are full. A
 * flag for each frame of the profile, or NULL if the pattern matches none. */
bool *hpa_matching_frames(hpa_pool *pool, const hpa_selection *selection, const char *pattern,
                          const char *option);

/* For a sentence or a chain of callers, where no other row stands beside it to tell it from. */
static inline const char *hpa_plain_name(const hpa_selection *selection, hpa_symbol_id symbol)
{
    return selection->options.full_names ? selection->symbols.items[symbol].shown
                                         : selection->symbols.items[symbol].bare;
}

/* The "kind" of JSON and CSV. NULL for code. */
const char *hpa_symbol_kind_name(hpa_symbol_kind kind);

/* "indexer.cpp:57", or else the module's name, or else NULL. */
const char *hpa_frame_place(hpa_pool *pool, const hpa_frame *frame);
