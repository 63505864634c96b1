/* Choosing, of the files that may be a module's, those that are. */
#pragma once

#include "debuginfo/dwarf_index.h"
#include "debuginfo/match.h"
#include "debuginfo/places.h"

typedef struct {
    hpa_elf_file *symbol_table; /* the file with the fullest one; NULL if no file was found */
    hpa_dwarf_index *dwarf;     /* NULL if no file has any */
    bool is_complete;           /* a debug file would add nothing that is used */
    hpa_match match;            /* of the binary, or of a debug file without one */
    bool uses_named_file;       /* one of those that the user named */
    /* The first file that should have matched and did not. */
    const char *refuted_path, *objection;
    bool was_refuted_offered;
} hpa_module_files;

hpa_module_files hpa_find_module_files(hpa_pool *pool, hpa_places *places,
                                       const hpa_profile *profile, const hpa_module *module);
