/* The name of a function in DWARF. */
#pragma once

#include "base/hash.h"

#include <elfutils/libdw.h>

/* The names that have been worked out. Set the pool. */
typedef struct {
    hpa_pool *pool;
    hpa_map ids; /* by the address of the declaration */
    hpa_strings names;
} hpa_dwarf_names;

/* Mangled where the compiler wrote that, and else with its namespaces and classes. May be NULL. */
const char *hpa_dwarf_name(hpa_dwarf_names *names, Dwarf_Die *function);

/* A string attribute of an entry or of the declaration that it refers to, or NULL. */
const char *hpa_dwarf_string(Dwarf_Die *entry, unsigned attribute);
