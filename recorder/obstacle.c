#include "obstacle.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { OWN_MACHINE = EM_X86_64 };
#else /* `run` calls none of this on a machine that has no recorder */
enum { OWN_MACHINE = EM_AARCH64 };
#endif

enum { LONGEST_NAME = 256 };

static bool read_at(long file, void *buffer, size_t size, uint64_t offset)
{
    return syscall(SYS_pread64, file, buffer, size, offset) == (long)size;
}

static void read_name(long file, char name[LONGEST_NAME], uint64_t offset)
{
    long length = syscall(SYS_pread64, file, name, (size_t)LONGEST_NAME - 1, offset);
    name[length > 0 ? length : 0] = '\0';
}

static bool find_status(int folder, const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, folder, path, status, AT_EMPTY_PATH) == 0;
}

bool names_sanitizer(const char *libraries)
{
    return strstr(libraries, "libasan.") || strstr(libraries, "libtsan.")
           || strstr(libraries, "liblsan.") || strstr(libraries, "libhwasan.")
           || strstr(libraries, "libclang_rt.asan") || strstr(libraries, "libclang_rt.tsan");
}

/* The recorder is built for the C library of the process that it is in now. */
static bool is_other_loader(const char *path)
{
    const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
    uintptr_t bias = 0;
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
        if (segments[i].p_type == PT_PHDR)
            bias = (uintptr_t)segments - segments[i].p_vaddr;
        if (segments[i].p_type != PT_INTERP)
            continue;
        const char *own_path = (const char *)(bias + segments[i].p_vaddr);
        struct stat own, other;
        return strcmp(path, own_path) != 0 && find_status(AT_FDCWD, own_path, &own)
               && find_status(AT_FDCWD, path, &other)
               && (own.st_dev != other.st_dev || own.st_ino != other.st_ino);
    }
    return false;
}

static bool read_segment(long file, const Elf64_Ehdr *header, size_t index, Elf64_Phdr *segment)
{
    return index < header->e_phnum
           && read_at(file, segment, sizeof *segment, header->e_phoff + index * sizeof *segment);
}

static uint64_t file_offset(long file, const Elf64_Ehdr *header, uint64_t address)
{
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(file, header, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    return 0;
}

/* The first entry with this tag in the dynamic section, or 0. */
static uint64_t dynamic_value(long file, const Elf64_Phdr *section, int64_t tag)
{
    Elf64_Dyn entries[16];
    for (uint64_t at = 0; at < section->p_filesz; at += sizeof entries) {
        long bytes = syscall(SYS_pread64, file, entries, sizeof entries, section->p_offset + at);
        for (long i = 0; i < bytes / (long)sizeof *entries; i++)
            if (entries[i].d_tag == tag || entries[i].d_tag == DT_NULL)
                return entries[i].d_tag == tag ? entries[i].d_un.d_val : 0;
        if (bytes <= 0)
            break;
    }
    return 0;
}

/* Go's linker adds a note with its own build id. */
static bool has_go_note(long file, const Elf64_Phdr *segment)
{
    enum { GO_BUILD_ID = 4 };
    struct {
        Elf64_Nhdr header;
        char name[4];
    } note;
    for (uint64_t at = 0; at + sizeof note <= segment->p_filesz
                          && read_at(file, &note, sizeof note, segment->p_offset + at);
         at += sizeof note.header + ((note.header.n_namesz + 3UL) & ~3UL)
               + ((note.header.n_descsz + 3UL) & ~3UL))
        if (note.header.n_type == GO_BUILD_ID && memcmp(note.name, "Go", sizeof "Go") == 0)
            return true;
    return false;
}

static obstacle obstacle_in_elf(long file, char name[LONGEST_NAME])
{
    Elf64_Ehdr header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(&header, ELFMAG, SELFMAG) != 0)
        return OBSTACLE_NONE;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != OWN_MACHINE)
        return OBSTACLE_OTHER_MACHINE;
    Elf64_Phdr segment, loader = {0}, dynamic = {0};
    bool is_go = false;
    for (size_t i = 0; read_segment(file, &header, i, &segment); i++) {
        is_go = is_go || (segment.p_type == PT_NOTE && has_go_note(file, &segment));
        if (segment.p_type == PT_INTERP)
            loader = segment;
        if (segment.p_type == PT_DYNAMIC)
            dynamic = segment;
    }
    /* The loader itself can be run as a program. It has no loader, but it has a soname. */
    if (!loader.p_type && is_go)
        return OBSTACLE_GO;
    if (!loader.p_type)
        return dynamic_value(file, &dynamic, DT_SONAME) ? OBSTACLE_NONE : OBSTACLE_STATIC;
    read_name(file, name, loader.p_offset);
    if (is_other_loader(name))
        return OBSTACLE_OTHER_LIBC;
    /* A sanitizer's library must be the first that a program needs. */
    read_name(file, name,
              file_offset(file, &header, dynamic_value(file, &dynamic, DT_STRTAB))
                  + dynamic_value(file, &dynamic, DT_NEEDED));
    return names_sanitizer(name) ? OBSTACLE_SANITIZER : is_go ? OBSTACLE_GO : OBSTACLE_NONE;
}

obstacle obstacle_in_file(int folder, const char *path)
{
    enum { MOST_INTERPRETERS = 4 };
    char name[LONGEST_NAME];
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat status;
        if (!find_status(folder, path, &status) || !S_ISREG(status.st_mode))
            break;
        if ((status.st_mode & S_ISUID && status.st_uid != getuid())
            || (status.st_mode & S_ISGID && status.st_gid != getgid()))
            return OBSTACLE_SET_ID;
        bool opens = *path;
        long file = opens ? syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC) : folder;
        read_name(file, name, 0);
        bool is_script = name[0] == '#' && name[1] == '!';
        obstacle found = is_script ? OBSTACLE_NONE : obstacle_in_elf(file, name);
        if (opens && file >= 0)
            syscall(SYS_close, file);
        if (!is_script)
            return found;
        char *interpreter = name + 2 + strspn(name + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
        folder = AT_FDCWD;
    }
    return OBSTACLE_NONE;
}
