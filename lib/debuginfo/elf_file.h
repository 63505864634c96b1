/* One binary or debug file: what identifies it, where its code lies, and its symbol table. */
#pragma once

#include "base/text.h"
#include "debuginfo/ranges.h"

#include <elfutils/libdwelf.h>

/* An executable segment. A debug file knows its address and size alone. */
typedef struct {
    uint64_t address, size, file_offset;
} hpa_segment;

typedef struct {
    hpa_pool *pool;
    const char *path;
    hpa_text content;
    Elf *elf;
    uint16_t machine;
    bool is_position_independent;
    const char *build_id;  /* lower-case hexadecimal, or NULL */
    const char *debuglink; /* the base name of its debug file, or NULL */
    uint32_t debuglink_crc;
    HPA_VEC(hpa_segment) segments;
    uint64_t first_address, first_code_address;
    bool has_code; /* a debug file has none */
    bool has_dwarf;
    bool has_symtab; /* and not only the exported names */

    Elf_Scn *symbol_table;
    Elf_Scn *packed_symbols; /* .gnu_debugdata: the other functions' names, in a small ELF file */
    Elf *unpacked_symbols;
    hpa_address_ranges functions; /* of the symbol table, once it has been searched */
    hpa_strings function_names;
    bool has_listed_functions;
} hpa_elf_file;

/* NULL unless the path leads to a regular file in ELF format. It stays open as long as the pool. */
hpa_elf_file *hpa_open_elf(hpa_pool *pool, const char *path);

/* The executable segment that holds one of the file's own addresses, or NULL. */
const hpa_segment *hpa_segment_at(const hpa_elf_file *file, uint64_t address);

/* The name in the symbol table of the function that holds the address, or NULL: never the nearest.
 */
const char *hpa_elf_function_at(hpa_elf_file *file, uint64_t address);

/* Decompresses the sections that have zstd, which libelf itself does only in some builds. */
void hpa_unpack_zstd_sections(hpa_elf_file *file);

/* Spells a build id. NULL if it has no bytes. */
const char *hpa_build_id_text(hpa_pool *pool, const void *bytes, ssize_t length);
