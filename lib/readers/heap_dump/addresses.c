#include "readers/heap_dump/addresses.h"

#include "base/digits.h"

void hpa_read_symbol_table(hpa_reader *reader, hpa_addresses *addresses)
{
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        uint64_t address;
        hpa_text rest = hpa_trim(line);
        if (hpa_equals(rest, "---"))
            return;
        if (!rest.length || hpa_take_any_case(&rest, "binary="))
            continue;
        if (!hpa_take_any_case(&rest, "0x") || !hpa_take_hex(&rest, &address))
            hpa_malformed(reader, "expected '0xADDRESS NAME' in the symbol table, found '%.*s'",
                          HPA_QUOTE(line));
        hpa_check_count(reader->profile, addresses->names.count + 1);
        hpa_map_put(reader->pool, &addresses->names_by_address, address,
                    (uint32_t)addresses->names.count);
        HPA_PUSH(reader->pool, addresses->names, hpa_copy(reader->pool, hpa_trim(rest)));
    }
    hpa_report_cut(reader, 0, "stack");
}

/* Consumes the innermost name, which is the last. Two dashes divide names, except those of
 * "operator--"; of a longer run, as in "operator---next", the last two do. */
static hpa_text take_last_name(hpa_text *names)
{
    const char *end = hpa_end(*names);
    for (const char *at = end; at - names->data >= 2; at--) {
        hpa_text before = hpa_between(names->data, at - 2);
        if (at == end || at[-1] != '-' || at[-2] != '-' || *at == '-'
            || hpa_ends(before, "operator"))
            continue;
        *names = before;
        return hpa_between(at, end);
    }
    names->length = 0;
    return hpa_between(names->data, end);
}

/* jeprof appends a symbol's version and its address: "free@@GLIBC_2.2.5<0000000000098ef0>". */
static const char *function_name(hpa_profile *profile, hpa_text name)
{
    enum { ADDRESS_SUFFIX = 18 };
    uint64_t address;
    if (name.length > ADDRESS_SUFFIX) {
        hpa_text suffix = hpa_after(name, name.length - ADDRESS_SUFFIX);
        if (hpa_take(&suffix, "<") && hpa_take_hex(&suffix, &address) && hpa_equals(suffix, ">"))
            name.length -= ADDRESS_SUFFIX;
    }
    const char *version = hpa_find(name, "@@");
    if (version)
        name = hpa_between(name.data, version);
    return hpa_starts(name, "0x") || hpa_equals(name, "??") ? NULL
                                                            : hpa_profile_string(profile, name);
}

/* The table has the address before a return address, except for the first of a stack. */
static hpa_text names_at(const hpa_addresses *addresses, uint64_t address)
{
    uint32_t id = hpa_map_get(&addresses->names_by_address, address - 1);
    if (id == HPA_NONE)
        id = hpa_map_get(&addresses->names_by_address, address);
    return hpa_text_of(id == HPA_NONE ? NULL : addresses->names.items[id]);
}

static hpa_frame_span frames_at(hpa_reader *reader, hpa_addresses *addresses, uint64_t address)
{
    hpa_profile *profile = reader->profile;
    uint32_t id = hpa_map_put(reader->pool, &addresses->span_by_address, address,
                              (uint32_t)addresses->spans.count);
    if (id < addresses->spans.count)
        return addresses->spans.items[id];
    hpa_frame_id first = (hpa_frame_id)profile->frames.count;
    hpa_text names = names_at(addresses, address);
    do {
        const char *function = function_name(profile, take_last_name(&names));
        hpa_append_frame(
            profile,
            (hpa_frame){.function = function, .address = address, .is_inlined = names.length > 0});
    } while (names.length);
    HPA_PUSH(reader->pool, addresses->spans,
             (hpa_frame_span){first, (hpa_frame_id)profile->frames.count});
    return HPA_LAST(addresses->spans);
}

static inline uint64_t take_address(hpa_reader *reader, hpa_text *list)
{
    uint64_t address;
    hpa_text word = *list;
    if (!(hpa_take(list, "0x") || hpa_take(list, "0X")) || !hpa_take_lower_hex(list, &address))
        hpa_malformed(reader, "expected an address, found '%.*s'", HPA_QUOTE(word));
    while (list->length && hpa_is_blank(list->data[0]))
        *list = hpa_after(*list, 1);
    return address;
}

void hpa_read_addresses(hpa_reader *reader, hpa_addresses *addresses, hpa_text list, hpa_ids *stack)
{
    /* Most lookups miss the cache. In a loop of their own, the processor overlaps them. */
    enum { BATCH = 32 };
    uint64_t batch[BATCH];
    uint32_t known[BATCH];
    stack->count = 0;
    for (list = hpa_trim(list); list.length;) {
        size_t count = 0;
        while (count < BATCH && list.length)
            batch[count++] = take_address(reader, &list);
        for (size_t i = 0; i < count; i++)
            known[i] = hpa_map_get(&addresses->span_by_address, batch[i]);
        for (size_t i = 0; i < count; i++) {
            hpa_frame_span span = known[i] == HPA_NONE ? frames_at(reader, addresses, batch[i])
                                                       : addresses->spans.items[known[i]];
            for (hpa_frame_id frame = span.first; frame < span.end; frame++)
                hpa_extend_stack(reader->pool, reader->profile, stack, frame);
        }
    }
}
