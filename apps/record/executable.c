#include "record/executable.h"

#include "debuginfo/elf_file.h"

static bool is_static(const hpa_elf_file *file)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
        if (header.p_type == PT_INTERP)
            return false;
    return true;
}

static bool defines(const hpa_elf_file *file, Elf_Scn *symbols, const GElf_Shdr *header,
                    const char *name)
{
    Elf_Data *data = elf_getdata(symbols, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF
            && hpa_same(elf_strptr(file->elf, header->sh_link, symbol.st_name), name))
            return true;
    return false;
}

static void inspect_elf_file(const hpa_elf_file *file, executable *result)
{
    if (is_static(file))
        result->cause = HPA_UNSEEN_STATIC;
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
        if (hpa_matches_any(".go.buildinfo|.note.go.buildid",
                            elf_strptr(file->elf, names, header.sh_name)))
            result->cause = HPA_UNSEEN_GO;
        if (header.sh_type == SHT_DYNSYM)
            result->has_own_malloc = defines(file, section, &header, "malloc");
        if (header.sh_type == SHT_SYMTAB)
            result->has_own_allocator = defines(file, section, &header, "_rjem_malloc");
    }
    result->uses_shared_malloc = !result->has_own_malloc && !hides_its_heap(result->cause);
}

executable inspect_executable(hpa_pool *pool, const char *path)
{
    const char *name = hpa_copy(pool, hpa_text_of(hpa_base_name(path)));
    executable result = {.name = name,
                         .cause = hpa_matches_any("node|nodejs", name)     ? HPA_UNSEEN_NODE
                                  : hpa_same(name, "java")                 ? HPA_UNSEEN_JAVA
                                  : hpa_matches_any("python*|pypy*", name) ? HPA_UNSEEN_PYTHON
                                                                           : HPA_UNSEEN_MAPPINGS};
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_elf_file *file = hpa_open_elf(scratch, path);
    if (file)
        inspect_elf_file(file, &result);
    hpa_pool_free(scratch);
    return result;
}
