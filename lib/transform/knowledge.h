/* What selections work out about a profile and keep with it: the demangled names, what the rules
 * say about each frame, the wrappers, and how many frames of each record are folded.
 *
 * Threads may share a profile. Each result is therefore built in private, attached whole under a
 * lock, and never changed afterwards; a failure on the way leaves nothing behind. Results last as
 * long as the profile. */
#pragma once

#include "transform/wrappers.h"

typedef struct hpa_frame_knowledge hpa_frame_knowledge;

/* Works it out at the first call, and again if the profile has changed, as by hpa_redact. */
hpa_frame_knowledge *hpa_knowledge_of(hpa_pool *pool, const hpa_profile *profile);

/* A new folding whose flags are the frames' landmarks. */
hpa_folding hpa_folding_by_rules(hpa_pool *pool, const hpa_profile *profile,
                                 const hpa_frame_knowledge *knowledge);

/* How the profile folds under one set of alloc-fn frames, and no other option. */
typedef struct {
    const hpa_wrappers *wrappers;
    const hpa_frame_flags *flags; /* of each frame */
    /* Of each record, or 0 until it is first needed. These alone are written after the folding is
     * attached, and threads that race to write one write the same number. */
    _Atomic uint32_t *depth_plus_one;
} hpa_kept_folding;

/* The one for the frames that `folding` flags as HPA_IS_NAMED_ALLOCATOR. */
const hpa_kept_folding *hpa_kept_folding_for(hpa_pool *pool, hpa_frame_knowledge *knowledge,
                                             const hpa_folding *folding);

/* hpa_count_folded for a record whose frames have the same flags in `folding` as in `kept`. */
uint32_t hpa_kept_depth(const hpa_kept_folding *kept, hpa_stack_id record,
                        const hpa_folding *folding, const hpa_record *stack, hpa_frame_flags flags);
