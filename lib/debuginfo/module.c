#include "debuginfo/module.h"

#include "model/mapping.h"

typedef struct {
    hpa_pool *pool;
    hpa_interner keys;
    hpa_modules modules;
} listing;

static hpa_module *module_named(listing *self, const char *path, const char *build_id)
{
    const char *key[] = {path, build_id}; /* both are interned */
    uint32_t id = hpa_intern(self->pool, &self->keys, (hpa_text){(const char *)key, sizeof key});
    if (id == self->modules.count) {
        /* The kernel's mark on a file that was replaced while the process ran. */
        hpa_text name = hpa_text_of(path);
        if (hpa_ends(name, " (deleted)"))
            name.length -= strlen(" (deleted)");
        HPA_PUSH(self->pool, self->modules,
                 (hpa_module){.path = hpa_copy(self->pool, name), .build_id = build_id});
    }
    return &self->modules.items[id];
}

static void mark_outermost(listing *self, const hpa_profile *profile)
{
    bool *is_inner = HPA_NEW(self->pool, bool, profile->frames.count);
    HPA_EACH (record, profile->records)
        for (uint32_t i = 0; i < record->depth - (record->depth > 1); i++)
            is_inner[record->frames[i]] = true;
    HPA_EACH (module, self->modules)
        HPA_EACH (address, module->addresses)
            address->is_outermost = !is_inner[address->frame];
}

static void add_frame(listing *self, const hpa_profile *profile, hpa_frame_id id)
{
    const hpa_frame *frame = &profile->frames.items[id];
    const hpa_mapping *mapping = hpa_mapping_of(profile, frame->mapping);
    hpa_module *module = module_named(self, frame->module, mapping ? mapping->build_id : NULL);
    if (frame->file || frame->is_inlined) {
        module->has_debug_info = true;
        return;
    }
    module->has_nameless_frames = module->has_nameless_frames || !frame->function;
    HPA_PUSH(self->pool, module->addresses,
             (hpa_module_address){
                 .frame = id,
                 .address = frame->address - (mapping && mapping->has_return_addresses),
                 .mapping = mapping && (mapping->has_bias || mapping->end) ? mapping : NULL});
}

static int by_address(const void *left, const void *right)
{
    const hpa_module_address *a = left, *b = right;
    return a->address != b->address ? HPA_ORDER(a->address, b->address)
                                    : HPA_ORDER(a->frame, b->frame);
}

hpa_modules hpa_modules_of(hpa_pool *pool, const hpa_profile *profile, bool with_unmapped)
{
    listing self = {.pool = pool};
    for (hpa_frame_id id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        if (frame->kind == HPA_FRAME_CODE && frame->module && frame->address
            && (frame->mapping || with_unmapped))
            add_frame(&self, profile, id);
    }
    if (!self.modules.count)
        return self.modules;
    for (hpa_mapping_id id = 1; id <= profile->mappings.count; id++) {
        const hpa_mapping *mapping = hpa_mapping_of(profile, id);
        if (!mapping->path)
            continue;
        hpa_module *module = module_named(&self, mapping->path, mapping->build_id);
        HPA_PUSH(pool, module->mappings, id);
    }
    mark_outermost(&self, profile);
    /* Neighbours share their unit, function and file, which then stay in the processor's cache. */
    HPA_EACH (module, self.modules)
        HPA_SORT(module->addresses, by_address);
    return self.modules;
}
