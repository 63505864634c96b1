#include "model/mapping.h"

static bool is_same(const hpa_mapping *a, const hpa_mapping *b)
{
    return a->path == b->path && a->build_id == b->build_id && a->start == b->start
           && a->end == b->end && a->file_offset == b->file_offset && a->bias == b->bias
           && a->has_bias == b->has_bias && a->has_return_addresses == b->has_return_addresses;
}

hpa_mapping_id hpa_intern_mapping(hpa_profile *profile, hpa_mapping mapping)
{
    mapping.path = hpa_profile_string(profile, hpa_text_of(mapping.path));
    mapping.build_id = hpa_profile_string(profile, hpa_text_of(mapping.build_id));
    uint64_t key[] = {(uintptr_t)mapping.path, (uintptr_t)mapping.build_id,
                      mapping.start,           mapping.end,
                      mapping.file_offset,     mapping.bias};
    uint64_t hash = hpa_hash(key, sizeof key);
    hpa_probe probe = hpa_index_probe(&profile->mapping_index, hash);
    uint32_t index;
    while ((index = hpa_probe_next(&probe)) != HPA_NONE)
        if (is_same(&profile->mappings.items[index], &mapping))
            return index + 1;
    index = (uint32_t)profile->mappings.count;
    hpa_check_count(profile, index + 1);
    HPA_PUSH(profile->pool, profile->mappings, mapping);
    hpa_index_add(profile->pool, &profile->mapping_index, hash, index);
    return index + 1;
}

hpa_frame hpa_mapped_frame(const hpa_profile *profile, hpa_mapping_id id, uint64_t address)
{
    const hpa_mapping *mapping = hpa_mapping_of(profile, id);
    hpa_frame frame = {.address = address, .mapping = id};
    if (!mapping || !mapping->path)
        return frame;
    frame.module = mapping->path;
    frame.has_offset = mapping->has_bias || mapping->end;
    if (frame.has_offset)
        frame.offset = mapping->has_bias ? address - mapping->bias
                                         : address - mapping->start + mapping->file_offset;
    return frame;
}

bool hpa_is_system_library(const char *path)
{
    return hpa_matches_any("/lib*|/usr/lib*", path)
           && hpa_matches_any("*.so|*.so.*", hpa_base_name(path));
}
