/*
 * What a written profile must not forget about how it was made. Marks are metadata, so hpz keeps
 * them. Other formats keep those that matter to a gate at the end of the profiled command:
 * "./app [hpanalyze: cut-off, selected, merged 3]".
 */
#pragma once

#include "model/labels.h"

/* Keys that start so are marks, and no labels of the user's. */
#define HPA_MARK_PREFIX "hpanalyze."

/* It holds selected stacks only. The value lists the filters. */
#define HPA_MARK_FILTER HPA_MARK_PREFIX "filter"
/* Those filters dropped incomplete stacks, which may have belonged to the selection. */
#define HPA_MARK_INCOMPLETE HPA_MARK_PREFIX "incomplete"
/* No less than the selected stacks ever held. */
#define HPA_MARK_PEAK_AT_MOST HPA_MARK_PREFIX "peak-at-most"
/* Exact own peaks of some groups of stacks; see transform/peak_memo.h. */
#define HPA_MARK_OWN_PEAKS HPA_MARK_PREFIX "own-peaks"
/* Its stacks were cut to this many frames. */
#define HPA_MARK_DEPTH HPA_MARK_PREFIX "depth"

#define HPA_MARKS_OPENING "[hpanalyze: "

static inline bool hpa_is_mark(const char *key)
{
    return hpa_starts(hpa_text_of(key), HPA_MARK_PREFIX);
}

uint64_t hpa_marked_number(const hpa_profile *profile, const char *key, uint64_t otherwise);

/* A sum has the marks that any of its inputs has. */
void hpa_merge_marks(hpa_profile *sum, const hpa_profile *input);

/* "cut-off, selected, merged 3". NULL if the profile is none of these. */
const char *hpa_marks_text(hpa_pool *pool, const hpa_profile *profile);

/* The profile's command with its marks. */
const char *hpa_marked_command(hpa_pool *pool, const hpa_profile *profile);

/* Takes the marks off the command of a profile that was read from the file `name`. */
void hpa_restore_marks(hpa_profile *profile, const char *name);
