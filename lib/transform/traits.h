/* What the rules say about each frame of a profile, worked out when first asked. */
#pragma once

#include "model/profile.h"

typedef struct {
    const char *clean, *bare;
    bool is_go;
} hpa_names;

typedef struct hpa_traits hpa_traits;

hpa_traits *hpa_traits_new(hpa_pool *pool, const hpa_profile *profile);

/* Both are NULL for a frame without a symbol. */
hpa_names hpa_frame_names(hpa_traits *traits, const hpa_frame *frame);

/* Those of each function of the profile. Valid until hpa_frame_names meets a made-up frame. */
const hpa_names *hpa_all_names(hpa_traits *traits, size_t *count);

/* Whether a frame has no symbol, or a placeholder such as Valgrind's "UnknownInlinedFun". */
bool hpa_is_nameless(hpa_traits *traits, const hpa_frame *frame);

/* The bare name, or what stands for it: "libz.so+0x4A10", "??? (0x4FC6725)", "(inlined) gc.c:71".
 */
const char *hpa_shown_name(hpa_pool *pool, hpa_traits *traits, const hpa_frame *frame);

/* Tests a bare name, and the same without the prefixes of glibc's internal aliases. */
bool hpa_name_matches(const char *patterns, const char *bare_name);

/* ---- Where in a program a frame stands ---- */

enum {
    HPA_IS_MAIN = 1,
    HPA_IS_RUNTIME = 2,
    HPA_IS_LOADER = 4,
    HPA_IS_IN_LOADER_MODULE = 8,
    HPA_IS_CRATE_MAIN = 16,
    HPA_IS_ALLOCATOR = 32, /* such as malloc: all that it calls is plumbing too */
    HPA_IS_NAMELESS = 64,
    HPA_IS_GO_LIBRARY = 128
};

uint8_t hpa_frame_landmarks(hpa_traits *traits, const hpa_frame *frame);

/* Whether the frame is in the C or C++ runtime, an allocator or a profiler, going by its module or
 * its file. Even without a name, it is then none of the program's functions. */
bool hpa_is_in_runtime_library(hpa_traits *traits, const hpa_frame *frame);

/* ---- Allocator plumbing ---- */

/* Whether the frame at `level` only passes an allocation on, given that all before it do. */
bool hpa_is_plumbing(hpa_traits *traits, const hpa_record *stack, uint32_t level);

/* Whether that answer is the same for the frame in every stack, and so can be kept. */
bool hpa_is_plumbing_settled(hpa_traits *traits, hpa_frame_id frame);

bool hpa_is_regrower(hpa_traits *traits, hpa_frame_id frame);

/* What a frame of plumbing is called under "Through". */
typedef struct {
    const char *name; /* its container, or else its function; NULL if too ordinary to mention */
    bool is_container;
} hpa_library_role;

hpa_library_role hpa_role_in_library(hpa_traits *traits, hpa_frame_id frame);
