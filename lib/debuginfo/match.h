/* Whether a file is the binary that a process ran. libdw would name addresses in any file. */
#pragma once

#include "debuginfo/elf_file.h"
#include "debuginfo/module.h"

typedef enum {
    HPA_MATCH_REFUTED,
    HPA_MATCH_UNCHECKED, /* nothing speaks against it, but its code could not be compared */
    HPA_MATCH_PLAUSIBLE, /* enough for a file that has the right name */
    HPA_MATCH_CERTAIN,
} hpa_match_level;

typedef struct {
    hpa_match_level level;
    const char *objection; /* why it is refuted */
    const hpa_elf_file *file;
    uint64_t bias;     /* what was inferred, beyond what the mappings say */
    bool has_build_id; /* the profile's, and so nothing else was asked */
} hpa_match;

hpa_match hpa_match_file(hpa_pool *pool, const hpa_profile *profile, const hpa_module *module,
                         const hpa_elf_file *file);

/* Gives the file's own address. False if that is not one to name: it is outside the code, or,
 * where no build id vouches for the file, follows no call. */
bool hpa_locate_address(const hpa_match *match, const hpa_module_address *address, uint64_t *own);
