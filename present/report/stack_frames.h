/* The frames, functions and libraries that a page's table of stacks refers to. Each gets its number
 * when a stack first uses it, so the page holds no name that it cannot show. */
#pragma once

#include "report/page.h"

/* What the script needs to fold a stack again. templates/script/stack_table.js has the same. */
enum {
    HPA_HELD_PLUMBING = 1,
    HPA_HELD_WRAPPER = 2,
    HPA_HELD_WRAPPER_WITH_HELPERS = 4,
    HPA_HELD_NAMELESS = 8,
    HPA_HELD_KEPT = 16
};

/* All but `function` and `flags` are 0 where a frame has none. */
typedef struct {
    uint32_t function;
    uint32_t place, line; /* "list.c", among the texts, and 12 */
    uint32_t link;        /* among the texts; the script appends the line if it ends in a blank */
    uint32_t library;     /* among the subjects */
    uint32_t flags;
} hpa_held_frame;

typedef struct {
    hpa_symbol_id symbol;
    uint32_t subject;
} hpa_held_function;

/* A subject is a name that the reader can focus on, hide, leave out or fold: that of a function as
 * patterns see it, or a library's file name. Text 0 and subject 0 are empty. */
typedef struct {
    const hpa_page *page;
    hpa_interner frames; /* of hpa_held_frame */
    HPA_VEC(hpa_held_function) functions;
    hpa_interner texts, subjects;
    hpa_ids libraries; /* the subjects that are libraries */
    size_t bytes;      /* about as many as all of these take in the page */

    hpa_map frame_of_use, function_of_symbol;
    hpa_interner shown_names; /* the names of all functions in the selection's rows */
    uint8_t *is_shown;        /* by frame: whether it has such a name, once that is known */
} hpa_held_frames;

hpa_held_frames *hpa_held_frames_new(const hpa_page *page);

/* The number of the frame at a level of a row. */
uint32_t hpa_hold_frame(hpa_held_frames *self, const hpa_row *row, uint32_t level);

/* The same for a row that is no function, such as "(callers unknown)". Its function has the number
 * `kind`. */
uint32_t hpa_hold_pseudo_frame(hpa_held_frames *self, hpa_symbol_kind kind);

/* A filter also matches the frames that a row does not show, such as folded ones. This sets
 * `subjects` to theirs. */
void hpa_hold_unseen_subjects(hpa_held_frames *self, const hpa_row *row, hpa_ids *subjects);

/* Whether frames without a name were folded into the row's site. */
bool hpa_folds_nameless(const hpa_selection *selection, const hpa_row *row);
