/* From an address to its functions, files and lines, through one file's DWARF. */
#pragma once

#include "debuginfo/elf_file.h"

typedef struct hpa_dwarf_index hpa_dwarf_index;

/* A function at an address, and the place in it. Strings last as long as the file; NULL and 0 are
 * unknown. */
typedef struct {
    const char *function;
    const char *directory; /* of the compiler, if `file` is relative to it */
    const char *file;
    uint32_t line;
} hpa_code_place;
typedef HPA_VEC(hpa_code_place) hpa_code_places;

/* dwz moves what several binaries share into a supplementary file. Finds that one, or NULL. */
typedef hpa_elf_file *hpa_supplement_finder(void *context, const hpa_elf_file *file,
                                            const char *name, const char *build_id);

/* NULL if the file has no DWARF that can be read. Lasts as long as the file. */
hpa_dwarf_index *hpa_dwarf_index_of(hpa_elf_file *file, hpa_supplement_finder *find, void *context);

/* Whether an address so far was in a unit of -gsplit-dwarf whose .dwo file is missing. */
bool hpa_dwarf_lacks_split_file(const hpa_dwarf_index *self);

/* The real function first, then each that is inlined into the one before. None if the address is
 * in no unit. Valid until the next call. */
hpa_code_places hpa_dwarf_places(hpa_dwarf_index *self, uint64_t address);
