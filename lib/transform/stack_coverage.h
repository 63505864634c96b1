/* Whether each stack of a profile is whole and named. If not, a pattern may match what it lacks. */
#pragma once

#include "transform/traits.h"

/* Why a recording does not tell a figure exactly. */
typedef enum {
    HPA_GAP_THRESHOLD,      /* small stacks were left out */
    HPA_GAP_DEPTH,          /* stacks were cut short */
    HPA_GAP_NAMELESS,       /* stacks have frames with no name, or only a part of it */
    HPA_GAP_DROPPED_FRAMES, /* frames were dropped before the file was written */
    HPA_GAP_UNSURE_NAMES,   /* the names may be those of another build */
    HPA_GAP_NO_STACK,       /* memory is counted, but has no stack */
    HPA_GAP_NO_TREE,        /* the peak's snapshot has no tree */
    HPA_GAP_NO_TIMELINE,    /* only the whole heap's peak was recorded */
    HPA_GAP_SHARE_ONLY,     /* the same, for a further column such as that of mappings */
    HPA_GAP_THINNED,        /* an event trace was reduced to snapshots */
    HPA_GAP_MERGED,         /* it is not known which processes had their peaks at one time */
    HPA_GAP_FILTERED,       /* a filter dropped incomplete stacks before the file was written */
    HPA_GAP_SNAPPED,        /* a span was moved to the nearest detailed snapshots */
    HPA_GAP_RISING,         /* sites still rise, though not steadily */
    HPA_GAP_ENDED_EARLY,    /* a process whose memory may have been rising ended before the run */
    HPA_GAP_RSS_SAMPLES,    /* the RSS in a span is known only from samples */
    HPA_GAP_UNSURVEYED,     /* a part of the resident set is not known between surveys */
    HPA_GAP_NO_LAST_SURVEY, /* nor is there a survey at the exit to bound it */
    HPA_GAP_UNTOLD,         /* a survey could not tell what some heap pages hold */
    HPA_GAP_SAMPLED,
    HPA_GAP_RELATION,    /* several files are not shown to be repeats */
    HPA_GAP_UNSEEN,      /* memory lies outside the heap that was recorded */
    HPA_GAP_NO_EVIDENCE, /* the profile does not show that it covers its run; see model/coverage.h
                          */
    HPA_GAPS,
    HPA_NO_GAP = HPA_GAPS
} hpa_gap;

/* By record: why a pattern may match its stack although no frame does, or HPA_NO_GAP. `may_match`
 * has a flag for each frame that was written with too little of its name; see near_match.h. */
uint8_t *hpa_stack_gaps(hpa_pool *pool, const hpa_profile *profile, hpa_traits *traits,
                        const bool *may_match);
