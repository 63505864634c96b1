/* What the rules say about each frame of a profile, worked out when first asked. */
#pragma once

#include "model/profile.h"

typedef struct {
    const char *clean, *bare;
} hpa_names;

typedef struct hpa_traits hpa_traits;

hpa_traits *hpa_traits_new(hpa_pool *pool, const hpa_profile *profile,
                           const hpa_strings *alloc_fns);

/* Both are NULL for a frame without a symbol. */
hpa_names hpa_frame_names(hpa_traits *traits, const hpa_frame *frame);

/* Tests a bare name, and the same without the prefixes of glibc's internal aliases. */
bool hpa_name_matches(const char *patterns, const char *bare_name);

/* ---- Where in a program a frame stands ---- */

enum {
    HPA_IS_MAIN = 1,
    HPA_IS_RUNTIME = 2,
    HPA_IS_LOADER = 4,
    HPA_IS_IN_LOADER_MODULE = 8,
    HPA_IS_CRATE_MAIN = 16
};

uint8_t hpa_frame_landmarks(hpa_traits *traits, const hpa_frame *frame);

/* ---- Allocator plumbing ---- */

/* Whether the frame at `level` only passes an allocation on, given that all before it do. */
bool hpa_is_plumbing(hpa_traits *traits, const hpa_record *stack, uint32_t level);

/* Whether --alloc-fn names it. */
bool hpa_is_named_allocator(hpa_traits *traits, hpa_frame_id frame);

bool hpa_is_regrower(hpa_traits *traits, hpa_frame_id frame);

/* What the `folded` innermost frames were allocating for: "std::string in std::list". NULL for a
 * plain call of malloc or new. */
const char *hpa_folded_container(hpa_traits *traits, const hpa_record *stack, uint32_t folded);
