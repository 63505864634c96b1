/* Where a stack's allocators end and its site begins. */
#pragma once

#include "transform/traits.h"

/* The flags that the options and the weighing of wrappers give a frame, beside its landmarks. */
enum {
    HPA_IS_NAMED_ALLOCATOR = 1 << 12, /* by alloc-fn */
    HPA_IS_KEPT = 1 << 13,            /* by keep-fn */
    HPA_IS_HIDDEN = 1 << 14,
    HPA_IS_WRAPPER = 1 << 15,
    HPA_IS_WRAPPER_WITH_HELPERS = 1 << 16, /* what it calls is folded with it */
    HPA_FIRST_FREE_FLAG = 1 << 17
};
_Static_assert(HPA_IS_NAMED_ALLOCATOR == HPA_LANDMARKS + 1, "these follow the landmarks");

/* How many of the program's functions a wrapper may call through before it reaches an allocator. */
enum { HPA_DEEPEST_HELPER = 4 };

typedef struct {
    const hpa_profile *profile;
    hpa_traits *traits;
    hpa_frame_flags *flags; /* of each frame of the profile */
} hpa_folding;

/* In the functions below, `flags` is the union of the flags of the stack's frames. */

/* The frames up to the outermost that alloc-fn names. */
uint32_t hpa_count_named_allocators(const hpa_folding *folding, const hpa_record *stack,
                                    hpa_frame_flags flags);

/* How many frames, from the allocation outward, only pass it on. Counting stops at the program's
 * first frame, so a callback that a library calls, such as qsort's comparison, stays a site. */
uint32_t hpa_count_folded(const hpa_folding *folding, const hpa_record *stack,
                          hpa_frame_flags flags);

/* What the `folded` innermost frames were: "std::string in list", "sqlite3Malloc". NULL for a plain
 * call of malloc or new. */
const char *hpa_through_text(hpa_pool *pool, const hpa_folding *folding, const hpa_record *stack,
                             uint32_t folded);
