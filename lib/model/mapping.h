/* The binaries that a process had loaded, and where a frame lies in its own. */
#pragma once

#include "model/profile.h"

/* Copies the strings. An equal mapping gets the same id. */
hpa_mapping_id hpa_intern_mapping(hpa_profile *profile, hpa_mapping mapping);

/* NULL for the id 0. */
static inline const hpa_mapping *hpa_mapping_of(const hpa_profile *profile, hpa_mapping_id id)
{
    return id ? &profile->mappings.items[id - 1] : NULL;
}

/* A frame for an address as the profiler wrote it, with the mapping's path as its module. Its
 * module offset is the ELF file's address where the mapping has a bias, and else the offset in the
 * file. With the id 0, the frame is the address alone. */
hpa_frame hpa_mapped_frame(const hpa_profile *profile, hpa_mapping_id id, uint64_t address);

static inline bool hpa_has_module_offset(const hpa_frame *frame)
{
    return frame->module && frame->has_offset;
}

/* Whether a path, which may be NULL, is that of a shared library that a distribution installs. */
bool hpa_is_system_library(const char *path);
