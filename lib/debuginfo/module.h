/* The frames of a profile that lack a source file, by the binary that they are in. */
#pragma once

#include "model/profile.h"

typedef struct {
    hpa_frame_id frame;
    uint64_t address;           /* in the process, and within the call instruction */
    const hpa_mapping *mapping; /* NULL if the profile does not say where the binary was loaded */
    /* Only seen at the outer end of longer stacks, where an unwinder may have read garbage. */
    bool is_outermost;
} hpa_module_address;

typedef struct {
    const char *path, *build_id; /* as recorded; the id may be NULL */
    HPA_VEC(hpa_module_address) addresses;
    hpa_ids mappings;
    bool has_nameless_frames;
    bool has_debug_info; /* whoever wrote the profile has already used it */
} hpa_module;
typedef HPA_VEC(hpa_module) hpa_modules;

/* Valgrind and heaptrack name a frame's module without a mapping. Such frames are left out unless
 * `with_unmapped`. */
hpa_modules hpa_modules_of(hpa_pool *pool, const hpa_profile *profile, bool with_unmapped);
