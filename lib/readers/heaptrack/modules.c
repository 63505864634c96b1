#include "readers/heaptrack/modules.h"

#include "model/mapping.h"

typedef hpa_loaded_module module;

static uint64_t read_number(hpa_reader *reader, hpa_text *text)
{
    uint64_t number;
    if (!hpa_take(text, " ") || !hpa_take_hex(text, &number))
        hpa_malformed(reader, "expected a module's bias, and each segment's address and size");
    return number;
}

void hpa_load_module(hpa_reader *reader, hpa_modules *modules, hpa_text path, hpa_text segments)
{
    if (hpa_equals(path, "-")) {
        modules->loaded.count = 0;
        modules->is_sorted = false;
        return;
    }
    if (modules->is_sorted)
        hpa_malformed(reader, "a module is listed after its list has been used");
    hpa_mapping mapping = {.path = hpa_equals(path, "x")
                                       ? modules->program
                                       : hpa_profile_string(reader->profile, path),
                           .start = UINT64_MAX,
                           .bias = read_number(reader, &segments),
                           .has_bias = true,
                           .has_return_addresses = modules->has_return_addresses};
    while (segments.length) {
        /* A prelinked library that is loaded below its own addresses has a bias that wraps. */
        uint64_t start = mapping.bias + read_number(reader, &segments);
        uint64_t end = hpa_add(reader->pool, start, read_number(reader, &segments));
        mapping.start = HPA_MIN(mapping.start, start);
        mapping.end = HPA_MAX(mapping.end, end);
    }
    if (mapping.start >= mapping.end)
        return;
    hpa_check_count(reader->profile, modules->loaded.count + 1);
    HPA_PUSH(reader->pool, modules->loaded,
             (module){mapping.start, mapping.end, hpa_intern_mapping(reader->profile, mapping)});
}

static int by_start(const void *left, const void *right)
{
    const module *a = left, *b = right;
    return a->start != b->start ? HPA_ORDER(a->start, b->start) : HPA_ORDER(a->mapping, b->mapping);
}

hpa_frame hpa_frame_in_modules(const hpa_profile *profile, hpa_modules *modules, uint64_t address)
{
    if (!modules->is_sorted)
        HPA_SORT(modules->loaded, by_start);
    modules->is_sorted = true;
    const module *all = modules->loaded.items;
    size_t before = 0; /* how many start at the address or below it */
    for (size_t end = modules->loaded.count; before < end;) {
        size_t middle = before + (end - before) / 2;
        if (all[middle].start <= address)
            before = middle + 1;
        else
            end = middle;
    }
    bool is_inside = before && address < all[before - 1].end;
    return hpa_mapped_frame(profile, is_inside ? all[before - 1].mapping : 0, address);
}
