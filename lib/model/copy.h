/* Copies parts of one profile into another, which then points to nothing of the first. */
#pragma once

#include "model/profile.h"

/* Copies the properties, the coverage, the format's traits, and those facts that are in the set. */
void hpa_adopt_description(hpa_profile *profile, const hpa_profile *source, uint32_t facts);

/* A frame of `source`, with its strings and its mapping interned in `profile`. */
hpa_frame hpa_adopted_frame(hpa_profile *profile, const hpa_profile *source, hpa_frame frame);

/* The caller fills in the first three fields, and may fill in the next two. */
typedef struct {
    hpa_pool *pool; /* for the copier's own tables */
    hpa_profile *target;
    const hpa_profile *source;
    /* Makes the target's frame for an id, once for each id. By default, the source's frame of
     * that id is interned. */
    hpa_frame_id (*copy_frame)(hpa_profile *target, const void *context, hpa_frame_id id);
    const void *context;

    hpa_ids frame_plus_one; /* by the source's id; 0 until the frame has been copied */
    hpa_ids stack;          /* the frames of the latest record */
} hpa_record_copier;

/* A record of the source with the target's frames, type and labels, ready to be interned or
 * appended there. Its frames are valid until the next call. */
hpa_record hpa_copied_record(hpa_record_copier *copier, hpa_record record);

/* A profile with its own figures, snapshots and notes, which can be narrowed to a span. Unlike the
 * copies above, it shares the frames, stacks and events of `source`, and must not add to those. */
hpa_profile *hpa_copy_of_figures(hpa_pool *parent, const hpa_profile *source);
