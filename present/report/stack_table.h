/*
 * Which stacks a page holds for its script to add up. Where not all fit, those that hold least are
 * cut: the stacks of one line share an entry without callers, and the smallest share a last one.
 */
#pragma once

#include "report/stack_frames.h"
#include "report/stack_moments.h"

/* templates/script/stack_table.js has the same. */
enum {
    HPA_ENTRY_CUT = 1, /* it stands for stacks that did not fit, and frame 0 for their callers */
    HPA_ENTRY_SUPPRESSED = 2, /* at the exit */
    HPA_ENTRY_LEAKS_DIRECTLY = 4,
    HPA_ENTRY_LEAKS_INDIRECTLY = 8,
    HPA_ENTRY_FOLDS_NAMELESS = 16,
    HPA_ENTRY_SUPPRESSED_BY_OPTION = 32 /* and so at the end of any span */
};

typedef struct {
    hpa_held_frames *frames;
    /* The entries form a tree of calls, in which node 0 is the root. Each is packed as: its flags;
     * the node at which it leaves the earlier ones; a count of new nodes, and their frames from the
     * outermost on; a count of unseen subjects, and those. */
    hpa_buffer entries;
    uint32_t entry_count;
    uint32_t *entry_of_row;      /* HPA_NONE for a row without any figure */
    uint32_t first_cut_entry;    /* the later ones are cut too */
    size_t stacks, whole_stacks; /* how many have a figure, and how many of those are not cut */
} hpa_stack_table;

/* The table takes about `room` bytes at most, with its figures. */
hpa_stack_table hpa_stack_table_of(const hpa_page *page, const hpa_held_moments *moments,
                                   size_t room);
