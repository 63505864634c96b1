#include "model/copy.h"

#include "model/labels.h"
#include "model/mapping.h"

static const char *adopted(hpa_profile *profile, const char *string)
{
    return hpa_profile_string(profile, hpa_text_of(string));
}

void hpa_adopt_description(hpa_profile *profile, const hpa_profile *source, uint32_t facts)
{
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        hpa_set_property(profile, property, source->properties[property]);
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
        if (source->known_facts & facts & HPA_BIT(fact))
            hpa_set_fact(profile, fact, source->facts[fact]);
    hpa_set_coverage(profile, source->coverage);
    profile->format_traits = source->format_traits;
    profile->whole_command = adopted(profile, source->whole_command);
}

hpa_frame hpa_adopted_frame(hpa_profile *profile, const hpa_profile *source, hpa_frame frame)
{
    if (frame.mapping)
        frame.mapping = hpa_intern_mapping(profile, *hpa_mapping_of(source, frame.mapping));
    frame.function = adopted(profile, frame.function);
    frame.file = adopted(profile, frame.file);
    frame.module = adopted(profile, frame.module);
    frame.label = adopted(profile, frame.label);
    return frame;
}

static hpa_frame_id copied_frame(hpa_record_copier *self, hpa_frame_id id)
{
    while (self->frame_plus_one.count <= id)
        HPA_PUSH(self->pool, self->frame_plus_one, 0);
    uint32_t *plus_one = &self->frame_plus_one.items[id];
    if (*plus_one)
        return *plus_one - 1;
    hpa_frame_id copy =
        self->copy_frame
            ? self->copy_frame(self->target, self->context, id)
            : hpa_intern_frame(self->target, hpa_adopted_frame(self->target, self->source,
                                                               self->source->frames.items[id]));
    *plus_one = copy + 1;
    return copy;
}

hpa_record hpa_copied_record(hpa_record_copier *copier, hpa_record record)
{
    copier->stack.count = 0;
    for (uint32_t level = 0; level < record.depth; level++)
        HPA_PUSH(copier->pool, copier->stack, copied_frame(copier, record.frames[level]));
    record.frames = copier->stack.items;
    record.type = adopted(copier->target, record.type);
    record.labels = hpa_adopted_labels(copier->target, copier->source, record.labels);
    return record;
}

/* An array that `pool` owns, with room for `capacity` items, of which `count` are copied. */
static void *own_array(hpa_pool *pool, const void *items, size_t count, size_t capacity,
                       size_t size)
{
    return items ? memcpy(hpa_resize(pool, NULL, capacity, size), items, count * size) : NULL;
}

#define OWN_VEC(pool, vec)                                                                         \
    ((vec).capacity = (vec).count,                                                                 \
     (vec).items = own_array(pool, (vec).items, (vec).count, (vec).count, sizeof *(vec).items))

hpa_profile *hpa_copy_of_figures(hpa_pool *parent, const hpa_profile *source)
{
    hpa_pool *pool = hpa_pool_new(parent);
    hpa_profile *copy = HPA_NEW(pool, hpa_profile, 1);
    /* Another thread may be attaching its knowledge to the source, so that field is not read. */
    memcpy(copy, source, offsetof(hpa_profile, knowledge));
    copy->whole_command = source->whole_command;
    copy->pool = pool;
    copy->strings = (hpa_interner){0};
    HPA_EACH_COLUMN (metric, source)
        copy->columns[metric] = own_array(pool, source->columns[metric], source->records.count,
                                          source->records.capacity, sizeof(uint64_t));
    OWN_VEC(pool, copy->metadata);
    OWN_VEC(pool, copy->sizes);
    OWN_VEC(pool, copy->bins);
    OWN_VEC(pool, copy->snapshots);
    OWN_VEC(pool, copy->surveys);
    OWN_VEC(pool, copy->moments);
    OWN_VEC(pool, copy->warnings);
    return copy;
}
