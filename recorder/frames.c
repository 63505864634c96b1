#include "frames.h"

#include "ring.h"
#include "startup.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

alignas(64) frame_entry frame_cache[1 << FRAME_SET_BITS][2];
_Atomic uint64_t frame_generation = GOLDEN_RATIO;

/* ---- Modules ---- */

enum { MODULE_BITS = 10 };

/* By the address of a link map, and checked as a frame_entry is. */
static struct {
    _Atomic uint64_t check, key;
} known_modules[1 << MODULE_BITS];

void note_free_by_loader(const void *block)
{
    /* Another module may have taken the place since, so any entry counts. */
    if (LOAD(known_modules[place_of((uintptr_t)block, MODULE_BITS)].key))
        atomic_fetch_add(&frame_generation, GOLDEN_RATIO);
}

typedef struct {
    const void *bytes;
    size_t length;
} build_id;

static build_id build_id_in(const char *notes, const Elf64_Phdr *segment)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_filesz;) {
        const Elf64_Nhdr *note = (const void *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU
            && content + note->n_descsz <= segment->p_filesz)
            return (build_id){notes + content, note->n_descsz};
        at = (content + note->n_descsz + padding) & ~padding;
    }
    return (build_id){0};
}

static build_id build_id_of(const struct dl_find_object *module)
{
    const struct link_map *map = module->dlfo_link_map;
    const Elf64_Ehdr *header = module->dlfo_map_start;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    if (*map->l_name) {
        if (memcmp(header, ELFMAG, SELFMAG) != 0
            || header->e_phoff + header->e_phnum * sizeof *segments > getauxval(AT_PAGESZ))
            return (build_id){0};
        segments = (const void *)((const char *)header + header->e_phoff);
        count = header->e_phnum;
    }
    build_id id = {0};
    for (size_t i = 0; i < count && !id.length; i++)
        if (segments[i].p_type == PT_NOTE)
            id = build_id_in((const char *)(map->l_addr + segments[i].p_vaddr), &segments[i]);
    return id;
}

/* The path goes with the events, since the module may be gone before the collector could look. */
SLOW_PATH static uint64_t announce_module(const struct dl_find_object *module)
{
    const char *path = module->dlfo_link_map->l_name;
    path = *path ? path : executable_path;
    char folder[512];
    long folder_bytes =
        *path != '/' && strchr(path, '/') ? syscall(SYS_getcwd, folder, sizeof folder) : 0;
    size_t folder_length = folder_bytes > 0 ? (size_t)folder_bytes : 0;
    if (folder_length)
        folder[folder_length - 1] = '/';
    build_id id = build_id_of(module);
    uint64_t key = hash_bytes(hash_bytes(hash_bytes(1, id.bytes, id.length), folder, folder_length),
                              path, strlen(path));
    long_event event = begin_event(id.length + folder_length + strlen(path));
    add_payload(&event, id.bytes, id.length);
    add_payload(&event, folder, folder_length);
    add_payload(&event, path, strlen(path));
    end_event(&event, EVENT_MODULE, key, id.length, 0);
    return key;
}

static uint64_t module_key(const struct dl_find_object *module, uint64_t generation)
{
    uintptr_t map = (uintptr_t)module->dlfo_link_map;
    size_t place = place_of(map, MODULE_BITS);
    uint64_t key = LOAD(known_modules[place].key);
    if ((LOAD(known_modules[place].check) ^ key) == (map ^ generation))
        return key;
    key = announce_module(module);
    STORE(known_modules[place].key, key);
    STORE(known_modules[place].check, key ^ map ^ generation);
    return key;
}

/* ---- Frames ---- */

static unwind_rule rule_in_module(const struct dl_find_object *module, uintptr_t address)
{
#if defined(__aarch64__)
    /* The kernel's return from a signal handler has no rule: "mov x8, #139; svc #0". */
    static const uint32_t SIGNAL_RETURN[] = {0xd2801168, 0xd4000001};
    if ((uintptr_t)module->dlfo_map_start == getauxval(AT_SYSINFO_EHDR)
        && address + sizeof SIGNAL_RETURN <= (uintptr_t)module->dlfo_map_end
        && memcmp((const void *)address, SIGNAL_RETURN, sizeof SIGNAL_RETURN) == 0)
        return (unwind_rule){.kind = RULE_SIGNAL};
#endif
    unwind_rule rule = find_unwind_rule(module->dlfo_eh_frame, address - 1);
    /* The loader's entry point, which runs the libraries' constructors, has no rule either. */
    if (rule.kind == RULE_UNKNOWN && !rule.cfa_offset && is_within(loader_code, address))
        rule.kind = RULE_OUTERMOST;
    return rule;
}

static void write_entry(frame_entry *entry, uint64_t wanted, frame_info info)
{
    uint64_t words[] = {(uint32_t)info.rule.cfa_offset | (uint64_t)info.rule.fp_offset << 32,
                        (uint32_t)info.rule.ra_offset | (uint64_t)info.rule.kind << 32, info.key};
    for (size_t i = 0; i < 3; i++)
        STORE(entry->words[i], words[i]);
    STORE(entry->check, wanted ^ words[0] ^ words[1] ^ words[2]);
}

frame_info learn_frame(uintptr_t address, uint64_t generation)
{
    int saved_errno = errno;
    /* Unlike dl_iterate_phdr, this takes no lock, which a thread might have held during fork. */
    struct dl_find_object module;
    bool is_in_module = _dl_find_object((void *)(address - 1), &module) == 0;
    /* Code that a JIT compiler made is one frame, wherever it is, and the stack ends there. */
    uint64_t owner = is_in_module ? module_key(&module, generation) : 0;
    uint64_t offset = is_in_module ? address - module.dlfo_link_map->l_addr : 0;
    frame_info info = {.rule = is_in_module ? rule_in_module(&module, address)
                                            : (unwind_rule){.kind = RULE_UNKNOWN}};
    if (!is_within(recorder_code, address)) {
        info.key = scramble(owner + offset + 1);
        send_event(EVENT_FRAME, info.key, owner, offset);
    }
    /* An address outside every module may be in one later, without a new generation. */
    if (is_in_module) {
        frame_entry *set = frame_set(address);
        STORE(set[1].check, LOAD(set[0].check));
        for (size_t i = 0; i < 3; i++)
            STORE(set[1].words[i], LOAD(set[0].words[i]));
        write_entry(&set[0], address ^ generation, info);
    }
    errno = saved_errno;
    return info;
}
