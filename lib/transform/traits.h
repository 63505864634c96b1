/* Answers questions about a profile's frames. Each selection has its own, for one thread. */
#pragma once

#include "transform/classifier.h"

typedef struct hpa_traits hpa_traits;

hpa_traits *hpa_traits_new(hpa_pool *pool, const hpa_profile *profile,
                           const hpa_classifier *classifier);

/* Every function and frame of the profile. */
const hpa_classifier *hpa_classifier_of(const hpa_traits *traits);

/* Both are NULL for a frame without a symbol. */
hpa_names hpa_frame_names(hpa_traits *traits, const hpa_frame *frame);

/* Whether a frame has no symbol, or a placeholder such as Valgrind's "UnknownInlinedFun". */
bool hpa_is_nameless(hpa_traits *traits, const hpa_frame *frame);

/* The bare name, or what stands for it: "libz.so+0x4A10", "??? (0x4FC6725)", "(inlined) gc.c:71".
 */
const char *hpa_shown_name(hpa_pool *pool, hpa_traits *traits, const hpa_frame *frame);

/* Tests a bare name, and the same without the prefixes of glibc's internal aliases. */
bool hpa_name_matches(const char *patterns, const char *bare_name);

/* ---- Where in a program a frame stands ---- */

/* A stack that has a frame with one of these landmarks was recorded to its outer end. */
enum { HPA_ENTRY_POINTS = HPA_IS_MAIN | HPA_IS_RUNTIME | HPA_IS_LOADER | HPA_IS_CRATE_MAIN };

/* The landmarks are listed in languages.h. */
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
hpa_library_role hpa_role_in_library(hpa_traits *traits, hpa_frame_id frame);
