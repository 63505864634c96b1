#include "debuginfo/dwarf_name.h"

#include <dwarf.h>

/* Damaged DWARF can refer to itself. */
enum { MOST_REFERENCES = 16, MOST_SCOPES = 32 };

const char *hpa_dwarf_string(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &value));
}

/* A definition or an inlined copy stands outside the scopes that its declaration is in. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
    Dwarf_Attribute reference;
    Dwarf_Die target;
    for (int i = 0; i < MOST_REFERENCES
                    && (dwarf_attr(&entry, DW_AT_abstract_origin, &reference)
                        || dwarf_attr(&entry, DW_AT_specification, &reference))
                    && dwarf_formref_die(&reference, &target);
         i++)
        entry = target;
    return entry;
}

/* Entries lie in the order of the tree, so a descendant is under the last child that starts at or
 * before it. dwarf_getscopes_die gives the same path, but reads the whole unit for each name. */
static bool step_toward(Dwarf_Die *scope, const Dwarf_Die *descendant)
{
    Dwarf_Die next;
    if (dwarf_child(scope, &next) != 0)
        return false;
    do
        *scope = next;
    while (dwarf_siblingof(scope, &next) == 0 && next.addr <= descendant->addr);
    return scope->addr < descendant->addr;
}

/* What a scope adds to a name. NULL for one that adds nothing, such as a block. */
static const char *scope_name(Dwarf_Die *scope, const char *member)
{
    const char *name = hpa_dwarf_string(scope, DW_AT_name);
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        if (name)
            return name;
        return hpa_starts(hpa_text_of(member), "operator()") ? "{lambda}" : "{unnamed type}";
    case DW_TAG_subprogram:
        return name;
    default:
        return NULL;
    }
}

/* gcc mangles no name that is local to its unit: lambdas, static functions, and any template of
 * the standard library that is used with one. Folding needs their "std::". */
static const char *qualified(hpa_dwarf_names *names, Dwarf_Die entry, const char *name)
{
    const char *member = name;
    for (int i = 0; i < MOST_SCOPES; i++) {
        Dwarf_Die scope, parent = {0};
        if (!dwarf_diecu(&entry, &scope, NULL, NULL))
            break;
        while (step_toward(&scope, &entry))
            parent = scope;
        if (!parent.addr)
            break;
        const char *prefix = scope_name(&parent, member);
        if (prefix) {
            name = hpa_format(names->pool, "%s::%s", prefix, name);
            member = prefix;
        }
        entry = declaration_of(parent);
    }
    return name;
}

static bool is_c(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(entry, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99
           || language == DW_LANG_C11 || language == DW_LANG_Go;
}

const char *hpa_dwarf_name(hpa_dwarf_names *names, Dwarf_Die *function)
{
    const char *linkage = hpa_dwarf_string(function, DW_AT_linkage_name);
    if (!linkage)
        linkage = hpa_dwarf_string(function, DW_AT_MIPS_linkage_name);
    /* A linkage name that is not mangled is an alias, such as glibc's "__GI___strdup". */
    if (hpa_starts(hpa_text_of(linkage), "_Z") || hpa_starts(hpa_text_of(linkage), "_R"))
        return linkage;
    const char *name = hpa_dwarf_string(function, DW_AT_name);
    if (!name)
        return linkage;
    Dwarf_Die declaration = declaration_of(*function);
    if (is_c(&declaration))
        return name;
    uint32_t id = hpa_map_get(&names->ids, (uintptr_t)declaration.addr);
    if (id == HPA_NONE) {
        HPA_PUSH(names->pool, names->names, qualified(names, declaration, name));
        id = hpa_map_put(names->pool, &names->ids, (uintptr_t)declaration.addr,
                         (uint32_t)names->names.count - 1);
    }
    return names->names.items[id];
}
