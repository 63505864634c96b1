#include "symbols.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What an entry of a module's dynamic section points to, or NULL. */
static void *dynamic_table(const struct link_map *module, int64_t tag)
{
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        /* The loader has added the base to the address, unless the section is read-only. */
        if (entry->d_tag == tag)
            return (void *)(entry->d_un.d_ptr
                            + (entry->d_un.d_ptr < module->l_addr ? module->l_addr : 0));
    return NULL;
}

/* A GNU hash table has a header, a filter, the buckets, and then the hash of each symbol that the
 * module defines. The lowest bit of such a hash marks the end of its bucket. */
static bool has_hash(const uint32_t *table, uint32_t hash)
{
    enum { BUCKETS, FIRST_SYMBOL, FILTER_WORDS, FILTER_SHIFT, FIELDS };
    const uint32_t *buckets = table + FIELDS + 2 * (size_t)table[FILTER_WORDS];
    uint32_t symbol = table[BUCKETS] ? buckets[hash % table[BUCKETS]] : 0;
    for (; symbol; symbol++) {
        uint32_t known = buckets[table[BUCKETS] + symbol - table[FIRST_SYMBOL]];
        if ((known | 1) == (hash | 1))
            return true;
        if (known & 1)
            break;
    }
    return false;
}

bool may_be_defined_after(const struct link_map *self, const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    for (const struct link_map *module = self->l_next; module; module = module->l_next) {
        const uint32_t *table = dynamic_table(module, DT_GNU_HASH);
        if (table ? has_hash(table, hash) : module->l_addr != getauxval(AT_SYSINFO_EHDR))
            return true;
    }
    return false;
}

void withdraw_symbols(const struct link_map *self, bool (*is_needless)(const char *name))
{
    Elf64_Sym *symbols = dynamic_table(self, DT_SYMTAB);
    const char *names = dynamic_table(self, DT_STRTAB);
    const Elf64_Word *old_hash_table = dynamic_table(self, DT_HASH);
    if (!symbols || !names || !old_hash_table)
        return;
    size_t count = old_hash_table[1];
    uintptr_t page = (uintptr_t)symbols & -getauxval(AT_PAGESZ);
    size_t length = (uintptr_t)(symbols + count) - page;
    if (syscall(SYS_mprotect, page, length, (long)(PROT_READ | PROT_WRITE)) != 0)
        return;
    /* The loader takes a symbol without a value for undefined. */
    for (size_t i = 1; i < count; i++)
        if (symbols[i].st_value && is_needless(names + symbols[i].st_name))
            symbols[i].st_value = 0;
    syscall(SYS_mprotect, page, length, (long)PROT_READ);
}
