#include "debuginfo/match.h"

#include "model/mapping.h"

enum {
    SMALLEST_PAGE = 4096,
    /* A frame that a signal interrupted follows no call, so one in this many may miss. */
    ADDRESSES_FOR_EACH_MISS = 50,
    /* In a wrong file, fewer than one address in this many follows a call by chance. */
    CHANCE_OF_A_CALL = 10,
    /* Evidence is counted in addresses that follow a call. */
    WORTH_OF_EQUAL_SIZE = 2,
    CERTAIN_EVIDENCE = 4,
};

/* ---- Calls ---- */

/* The length of "call *operand" (FF /2), from its ModR/M and SIB bytes; 0 for anything else. */
static size_t x86_indirect_call_length(const uint8_t *code, size_t available)
{
    if (code[0] != 0xFF || (code[1] >> 3 & 7) != 2)
        return 0;
    unsigned mode = code[1] >> 6, base = code[1] & 7;
    bool has_sib = mode != 3 && base == 4;
    if (has_sib && available > 2)
        base = code[2] & 7;
    size_t displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    return 2 + (size_t)has_sib + displacement;
}

static bool ends_x86_call(const uint8_t *code, size_t last)
{
    enum { DIRECT_LENGTH = 5, LONGEST = 7 };
    for (size_t length = 2; length <= LONGEST && length <= last + 1; length++) {
        const uint8_t *start = code + last + 1 - length;
        if ((length == DIRECT_LENGTH && *start == 0xE8)
            || x86_indirect_call_length(start, length) == length)
            return true;
    }
    return false;
}

/* BL, or BLR with or without pointer authentication. */
static bool is_arm64_call(const uint8_t *code)
{
    uint32_t word = (uint32_t)code[3] << 24 | (uint32_t)code[2] << 16 | (uint32_t)code[1] << 8;
    return (word & 0xFC000000) == 0x94000000 || (word & 0xFEFFF000) == 0xD63F0000;
}

static bool can_see_calls(const hpa_elf_file *file)
{
    return file->has_code
           && (file->machine == EM_X86_64 || file->machine == EM_386
               || file->machine == EM_AARCH64);
}

static bool is_in_call(const hpa_elf_file *file, const hpa_segment *segment, uint64_t own)
{
    const uint8_t *code = (const uint8_t *)file->content.data + segment->file_offset;
    size_t offset = own - segment->address;
    if (file->machine != EM_AARCH64)
        return ends_x86_call(code, offset);
    offset -= offset % 4;
    return offset + 4 <= segment->size && is_arm64_call(code + offset);
}

/* ---- Mappings ---- */

static uint64_t page_end(uint64_t address, uint64_t page)
{
    return (address + page - 1) / page * page;
}

/* The page size with which the loader would have made this mapping of the segment, or 0. */
static uint64_t fitting_page(const hpa_elf_file *file, const hpa_segment *segment,
                             const hpa_mapping *mapping)
{
    uint64_t largest = file->machine == EM_X86_64 || file->machine == EM_386 ? 4096 : 65536;
    uint64_t size = mapping->end - mapping->start;
    for (uint64_t page = SMALLEST_PAGE; page <= largest; page *= 4)
        /* Only the end is compared, since pprof moves the start and huge pages replace it. */
        if (file->has_code ? mapping->file_offset + size
                                 == page_end(segment->file_offset + segment->size, page)
                           : size == page_end(segment->address % page + segment->size, page))
            return page;
    return 0;
}

static uint64_t own_address(const hpa_match *match, const hpa_module_address *address)
{
    const hpa_mapping *mapping = address->mapping;
    if (!mapping || mapping->has_bias)
        return address->address - (mapping ? mapping->bias : 0) - match->bias;
    uint64_t into_mapping = address->address - mapping->start;
    uint64_t file_offset = mapping->file_offset + into_mapping;
    HPA_EACH (segment, match->file->segments) {
        if (match->file->has_code && file_offset - segment->file_offset < segment->size)
            return file_offset - segment->file_offset + segment->address;
        /* A debug file's offsets are not the binary's. Its segment is known by its size. */
        uint64_t page = match->file->has_code ? 0 : fitting_page(match->file, segment, mapping);
        if (page)
            return segment->address / page * page + into_mapping;
    }
    return UINT64_MAX;
}

bool hpa_locate_address(const hpa_match *match, const hpa_module_address *address, uint64_t *own)
{
    *own = own_address(match, address);
    const hpa_segment *segment = hpa_segment_at(match->file, *own);
    return segment
           && (match->has_build_id || !can_see_calls(match->file)
               || is_in_call(match->file, segment, *own));
}

typedef enum { SIZE_UNKNOWN, SIZE_EQUAL, SIZE_DIFFERS } size_verdict;

static size_verdict compare_sizes(const hpa_profile *profile, const hpa_module *module,
                                  const hpa_elf_file *file)
{
    size_verdict verdict = SIZE_UNKNOWN;
    HPA_EACH (id, module->mappings) {
        const hpa_mapping *mapping = hpa_mapping_of(profile, *id);
        if (mapping->has_bias || !mapping->end)
            continue;
        verdict = SIZE_DIFFERS;
        HPA_EACH (segment, file->segments)
            if (fitting_page(file, segment, mapping))
                return SIZE_EQUAL;
    }
    return verdict;
}

/* ---- Weighing ---- */

typedef struct {
    size_t hits, misses;
} tally;

/* Stops counting past `most_misses`. */
static tally try_addresses(const hpa_match *match, const hpa_module *module, size_t most_misses)
{
    tally result = {0};
    HPA_EACH (address, module->addresses) {
        uint64_t own;
        if (hpa_locate_address(match, address, &own))
            result.hits++;
        else if (!address->is_outermost && ++result.misses > most_misses)
            break;
    }
    return result;
}

static bool is_convincing(tally tried)
{
    return tried.hits && tried.misses <= (tried.hits + tried.misses) / ADDRESSES_FOR_EACH_MISS;
}

/* Valgrind and heaptrack do not say where a binary was loaded. It was at a page boundary, and with
 * enough addresses only one boundary puts them all after calls. */
static bool infer_bias(hpa_match *match, const hpa_module *module)
{
    if (!can_see_calls(match->file))
        return false;
    const hpa_module_address *anchor = module->addresses.items;
    HPA_EACH (address, module->addresses)
        anchor = address->is_outermost ? anchor : address;
    size_t fits = 0, hits = 0;
    double lucky_fits = 0;
    hpa_match trial = *match;
    HPA_EACH (segment, match->file->segments)
        for (uint64_t offset = (anchor->address - segment->address) % SMALLEST_PAGE;
             offset < segment->size; offset += SMALLEST_PAGE) {
            trial.bias = anchor->address - segment->address - offset;
            tally tried = try_addresses(&trial, module, 0);
            lucky_fits++;
            if (tried.misses || !tried.hits)
                continue;
            fits++;
            hits = tried.hits;
            match->bias = trial.bias;
        }
    while (hits--)
        lucky_fits /= CHANCE_OF_A_CALL;
    return fits == 1 && lucky_fits < 0.01;
}

static hpa_match refuted(hpa_match match, const char *objection)
{
    match.level = HPA_MATCH_REFUTED;
    match.objection = objection;
    return match;
}

hpa_match hpa_match_file(hpa_pool *pool, const hpa_profile *profile, const hpa_module *module,
                         const hpa_elf_file *file)
{
    hpa_match match = {.level = HPA_MATCH_CERTAIN, .file = file};
    if (module->build_id && !hpa_same(module->build_id, file->build_id))
        return refuted(match,
                       hpa_format(pool, "its build id is %s, not %s",
                                  file->build_id ? file->build_id : "missing", module->build_id));
    if (!module->addresses.items[0].mapping && file->is_position_independent
        && !infer_bias(&match, module))
        return refuted(match, "the profile does not say where it was loaded, and its calls do not "
                              "single out a place");
    match.has_build_id = module->build_id != NULL;
    if (match.has_build_id)
        return match;

    size_verdict sizes = compare_sizes(profile, module, file);
    if (sizes == SIZE_DIFFERS)
        return refuted(match, "its code has another size");
    tally tried = try_addresses(&match, module, SIZE_MAX);
    if (!is_convincing(tried) && !file->is_position_independent) {
        /* mtrace counts from a program's first byte, even where that has a fixed address. */
        match.bias = -file->first_address;
        tally relative = try_addresses(&match, module, SIZE_MAX);
        tried = relative.hits > tried.hits ? relative : tried;
    }
    if (!is_convincing(tried))
        return refuted(
            match, hpa_format(pool, "%zu of %zu addresses %s", tried.hits, module->addresses.count,
                              can_see_calls(file) ? "follow a call" : "are in its code"));
    if (!can_see_calls(file))
        match.level = HPA_MATCH_UNCHECKED;
    else if (tried.hits + (sizes == SIZE_EQUAL ? WORTH_OF_EQUAL_SIZE : 0) < CERTAIN_EVIDENCE)
        match.level = HPA_MATCH_PLAUSIBLE;
    return match;
}
