#include "debuginfo/elf_file.h"

#include "base/file_tree.h"

#include <fcntl.h>
#include <lzma.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { LONGEST_BUILD_ID = 64 };

const char *hpa_build_id_text(hpa_pool *pool, const void *bytes, ssize_t length)
{
    if (length <= 0 || length > LONGEST_BUILD_ID)
        return NULL;
    hpa_buffer text = {0};
    for (ssize_t i = 0; i < length; i++)
        hpa_append_format(pool, &text, "%02x", ((const uint8_t *)bytes)[i]);
    return hpa_buffer_string(pool, &text);
}

/* The path may come from a profile. Merely opening a FIFO or a device can block or act. */
static hpa_text map_regular_file(const char *path)
{
    int descriptor =
        hpa_is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (descriptor < 0)
        return (hpa_text){0};
    struct stat status;
    void *memory = MAP_FAILED;
    /* Writable and private, since libelf updates the header of a section that it decompresses. */
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > EI_NIDENT)
        memory = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    close(descriptor);
    return memory == MAP_FAILED ? (hpa_text){0} : (hpa_text){memory, (size_t)status.st_size};
}

static void close_file(void *resource)
{
    hpa_elf_file *file = resource;
    elf_end(file->unpacked_symbols);
    elf_end(file->elf);
    if (file->content.data)
        munmap((void *)file->content.data, file->content.length);
}

static void read_segments(hpa_elf_file *file)
{
    size_t count = 0;
    elf_getphdrnum(file->elf, &count);
    GElf_Phdr header;
    for (int i = 0; (size_t)i < count && gelf_getphdr(file->elf, i, &header); i++) {
        if (header.p_type == PT_LOAD && !header.p_offset && !file->segments.count)
            file->first_address = header.p_vaddr;
        if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
            continue;
        HPA_PUSH(file->pool, file->segments,
                 (hpa_segment){header.p_vaddr, header.p_memsz, header.p_offset});
        if (header.p_offset > file->content.length
            || header.p_memsz > file->content.length - header.p_offset)
            file->has_code = false;
    }
}

static void read_sections(hpa_elf_file *file)
{
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_flags & SHF_EXECINSTR) {
            file->has_code = file->has_code && header.sh_type != SHT_NOBITS;
            if (!file->first_code_address || header.sh_addr < file->first_code_address)
                file->first_code_address = header.sh_addr;
        }
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !file->has_symtab)) {
            file->symbol_table = section;
            file->has_symtab = header.sh_type == SHT_SYMTAB;
        }
        const char *name = elf_strptr(file->elf, names, header.sh_name);
        if (hpa_same(name, ".gnu_debugdata"))
            file->packed_symbols = section;
        if (hpa_same(name, ".debug_info") || hpa_same(name, ".zdebug_info"))
            file->has_dwarf = header.sh_type != SHT_NOBITS;
    }
}

hpa_elf_file *hpa_open_elf(hpa_pool *pool, const char *path)
{
    hpa_pool *own = hpa_pool_new(pool);
    hpa_elf_file *file = HPA_NEW(own, hpa_elf_file, 1);
    *file = (hpa_elf_file){.pool = own, .path = hpa_copy(own, hpa_text_of(path)), .has_code = true};
    hpa_own(own, file, close_file);
    file->content = map_regular_file(path);
    elf_version(EV_CURRENT);
    if (file->content.data)
        file->elf = elf_memory((char *)file->content.data, file->content.length);
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header)) {
        hpa_pool_free(own);
        return NULL;
    }
    file->machine = header.e_machine;
    file->is_position_independent = header.e_type == ET_DYN;
    const void *id = NULL;
    ssize_t id_length = dwelf_elf_gnu_build_id(file->elf, &id);
    file->build_id = hpa_build_id_text(own, id, id_length);
    file->debuglink = dwelf_elf_gnu_debuglink(file->elf, &file->debuglink_crc);
    read_segments(file);
    read_sections(file);
    return file;
}

const hpa_segment *hpa_segment_at(const hpa_elf_file *file, uint64_t address)
{
    HPA_EACH (segment, file->segments)
        if (address >= segment->address && address - segment->address < segment->size)
            return segment;
    return NULL;
}

/* Of a function's aliases the public one is wanted: "malloc", not "__libc_malloc". The lowest id
 * wins, so the names without a leading underscore are listed first. */
static void list_functions(hpa_elf_file *file, Elf *elf, Elf_Scn *section, bool with_underscore)
{
    GElf_Shdr table;
    GElf_Sym symbol;
    if (!section || !gelf_getshdr(section, &table))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
        if (!name || !*name || (*name == '_') != with_underscore)
            continue;
        /* On 32-bit Arm the lowest bit only says that the code is Thumb. */
        uint64_t start = file->machine == EM_ARM ? symbol.st_value / 2 * 2 : symbol.st_value;
        HPA_PUSH(file->pool, file->functions,
                 (hpa_address_range){.start = start,
                                     .end = start + symbol.st_size,
                                     .id = (uint32_t)file->function_names.count});
        HPA_PUSH(file->pool, file->function_names, name);
    }
}

/* Fedora and RHEL strip their binaries, but keep a symbol table compressed with xz. NULL if the
 * file has none that can be read. */
static Elf_Scn *unpack_symbol_table(hpa_elf_file *file)
{
    enum { MOST_BYTES = 256 << 20, USUAL_RATIO = 8 };
    Elf_Data *packed = file->packed_symbols ? elf_rawdata(file->packed_symbols, NULL) : NULL;
    if (!packed || !packed->d_buf || !packed->d_size)
        return NULL;
    uint8_t *content = NULL;
    size_t length = 0;
    lzma_ret status = LZMA_BUF_ERROR;
    for (size_t room = packed->d_size * USUAL_RATIO; status == LZMA_BUF_ERROR && room <= MOST_BYTES;
         room *= 2) {
        content = hpa_resize(file->pool, content, room, 1);
        status = lzma_stream_buffer_decode(&(uint64_t){MOST_BYTES}, 0, NULL, packed->d_buf,
                                           &(size_t){0}, packed->d_size, content, &length, room);
    }
    file->unpacked_symbols = status == LZMA_OK ? elf_memory((char *)content, length) : NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->unpacked_symbols, section))
                                  && gelf_getshdr(section, &header);)
        if (header.sh_type == SHT_SYMTAB)
            return section;
    return NULL;
}

void hpa_unpack_zstd_sections(hpa_elf_file *file)
{
    enum { COMPRESSED_WITH_ZSTD = 2, HIGHEST_RATIO = 1000 };
    GElf_Shdr header;
    GElf_Chdr compression;
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
        if (!(header.sh_flags & SHF_COMPRESSED) || !gelf_getchdr(section, &compression)
            || compression.ch_type != COMPRESSED_WITH_ZSTD)
            continue;
        Elf_Data *raw = elf_rawdata(section, NULL), *data = elf_getdata(section, NULL);
        if (!raw || !data || raw->d_size < skipped
            || compression.ch_size / HIGHEST_RATIO > raw->d_size)
            continue;
        void *content = hpa_resize(file->pool, NULL, compression.ch_size + 1, 1);
        if (ZSTD_decompress(content, compression.ch_size, (char *)raw->d_buf + skipped,
                            raw->d_size - skipped)
            != compression.ch_size)
            continue;
        raw->d_buf = data->d_buf = content;
        raw->d_size = data->d_size = header.sh_size = compression.ch_size;
        raw->d_type = data->d_type = ELF_T_BYTE;
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
}

const char *hpa_elf_function_at(hpa_elf_file *file, uint64_t address)
{
    if (!file->has_listed_functions) {
        Elf_Scn *more = file->has_symtab ? NULL : unpack_symbol_table(file);
        for (int with_underscore = 0; with_underscore < 2; with_underscore++) {
            list_functions(file, file->elf, file->symbol_table, with_underscore);
            list_functions(file, file->unpacked_symbols, more, with_underscore);
        }
        hpa_sort_ranges(&file->functions);
        file->has_listed_functions = true;
    }
    uint32_t id = hpa_range_at(&file->functions, address);
    return id == HPA_NONE ? NULL : file->function_names.items[id];
}
