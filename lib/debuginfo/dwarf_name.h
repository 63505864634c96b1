/* The name of a function in DWARF. */
#pragma once

#include "base/hash.h"
#include "debuginfo/libdw.h"

/* The names that have been worked out. Set the first two fields. */
typedef struct {
    hpa_pool *pool;
    const hpa_libdw *libdw;
    hpa_map ids; /* by the address of the declaration */
    hpa_strings names;
} hpa_dwarf_names;

/* Mangled where the compiler wrote that, and else with its namespaces and classes. May be NULL. */
const char *hpa_dwarf_name(hpa_dwarf_names *names, Dwarf_Die *function);

/* A string attribute of an entry or of the declaration that it refers to, or NULL. */
const char *hpa_dwarf_string(const hpa_libdw *dw, Dwarf_Die *entry, unsigned attribute);
