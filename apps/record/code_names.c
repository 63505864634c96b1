#include "record/code_names.h"

#include "model/mapping.h"

bool define_module(hpa_pool *pool, code_names *self, const ring_event *event)
{
    uint64_t key = event->words[0], id_bytes = event->words[1];
    if (id_bytes > event->payload.length)
        return false;
    uint32_t fresh = (uint32_t)self->modules.count;
    if (hpa_map_put(pool, &self->module_by_key, key, fresh) != fresh)
        return true;
    char *id = hpa_alloc(pool, 2 * id_bytes + 1, 1);
    for (size_t i = 0; i < 2 * id_bytes; i++)
        id[i] = "0123456789abcdef"[(uint8_t)event->payload.data[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    HPA_PUSH(pool, self->modules,
             (known_module){hpa_copy(pool, hpa_after(event->payload, id_bytes)), id});
    return true;
}

bool define_frame(hpa_pool *pool, code_names *self, const ring_event *event)
{
    uint64_t key = event->words[0], module_key = event->words[1];
    uint32_t fresh = (uint32_t)self->frames.count;
    if (hpa_map_put(pool, &self->frame_by_key, key, fresh) != fresh)
        return true;
    uint32_t module = hpa_map_get(&self->module_by_key, module_key);
    HPA_PUSH(pool, self->frames, (known_frame){module, event->words[2]});
    return module != HPA_NONE || !module_key;
}

hpa_frame_id add_known_frame(const code_names *self, uint32_t frame, hpa_profile *profile)
{
    known_frame known = self->frames.items[frame];
    if (known.module == HPA_NONE)
        return hpa_intern_frame(
            profile,
            (hpa_frame){.function = hpa_profile_string(profile, hpa_text_of("[generated code]"))});
    const known_module *module = &self->modules.items[known.module];
    hpa_mapping_id mapping =
        hpa_intern_mapping(profile, (hpa_mapping){.path = module->path,
                                                  .build_id = module->build_id,
                                                  .has_bias = true,
                                                  .has_return_addresses = true});
    return hpa_append_frame(profile, hpa_mapped_frame(profile, mapping, known.address));
}
