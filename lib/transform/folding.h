/* Where a stack's allocators end and its site begins. */
#pragma once

#include "transform/traits.h"

/* What the options and the weighing of wrappers say of a frame, above the landmarks of traits.h. */
enum {
    HPA_IS_NAMED_ALLOCATOR = 1 << 8, /* by alloc-fn */
    HPA_IS_KEPT = 1 << 9,            /* by keep-fn */
    HPA_IS_HIDDEN = 1 << 10,
    HPA_IS_WRAPPER = 1 << 11,
    HPA_IS_WRAPPER_WITH_HELPERS = 1 << 12, /* what it calls is folded with it */
    HPA_FIRST_FREE_MARK = 1 << 13
};

/* How many of the program's functions a wrapper may call through before it reaches an allocator. */
enum { HPA_DEEPEST_HELPER = 4 };

typedef struct {
    const hpa_profile *profile;
    hpa_traits *traits;
    uint16_t *marks; /* of each frame of the profile */
} hpa_folding;

/* In the functions below, `marks` is the union of the marks of the stack's frames. */

/* The frames up to the outermost that alloc-fn names. */
uint32_t hpa_count_named_allocators(const hpa_folding *folding, const hpa_record *stack,
                                    unsigned marks);

/* How many frames, from the allocation outward, only pass it on. A callback under a library is
 * beyond the first frame that does not, and so stays the program's. */
uint32_t hpa_count_folded(const hpa_folding *folding, const hpa_record *stack, unsigned marks);

/* What the `folded` innermost frames were: "std::string in list", "sqlite3Malloc". NULL for a plain
 * call of malloc or new. */
const char *hpa_through_text(hpa_pool *pool, const hpa_folding *folding, const hpa_record *stack,
                             uint32_t folded);
