/* The functions of libdw and libelf that we use. They are loaded when a binary is first opened. */
#pragma once

#include "base/pool.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>

/* clang-format off */
#define HPA_LIBDW_FUNCTIONS(X) \
    X(elf_version) X(elf_memory) X(elf_end) X(elf_getphdrnum) X(elf_getshdrstrndx) X(elf_nextscn) \
    X(elf_getdata) X(elf_strptr) X(gelf_getehdr) X(gelf_getphdr) X(gelf_getshdr) X(gelf_getsym) \
    X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink) X(dwelf_dwarf_gnu_debugaltlink) \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_setalt) X(dwarf_get_units) X(dwarf_cu_info) \
    X(dwarf_getfuncs) X(dwarf_ranges) X(dwarf_hasattr) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_tag) X(dwarf_diecu) X(dwarf_srclang) X(dwarf_attr) X(dwarf_attr_integrate) \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_formref_die) X(dwarf_getsrc_die) \
    X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_getsrcfiles) X(dwarf_filesrc)
/* clang-format on */

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator. */
#define HPA_DECLARE(name) __typeof__(name) *name;
    HPA_LIBDW_FUNCTIONS(HPA_DECLARE)
#undef HPA_DECLARE
} hpa_libdw;

/* Returns NULL, or else why the library cannot be used. */
const char *hpa_load_libdw(hpa_pool *pool, hpa_libdw *libdw);
