#include "model/labels.h"

static hpa_label interned(hpa_profile *profile, hpa_label label)
{
    return (hpa_label){hpa_profile_string(profile, hpa_text_of(label.key)),
                       hpa_profile_string(profile, hpa_text_of(label.value))};
}

static int by_key_and_value(const void *left, const void *right)
{
    const hpa_label *a = left, *b = right;
    return a->key != b->key ? strcmp(a->key, b->key) : strcmp(a->value, b->value);
}

hpa_labels_id hpa_intern_labels(hpa_profile *profile, const hpa_label *labels, size_t count)
{
    hpa_labels set = {0};
    for (size_t i = 0; i < count; i++) {
        hpa_label label = interned(profile, labels[i]);
        if (label.key && label.value)
            HPA_PUSH(profile->pool, set, label);
    }
    if (!set.count)
        return 0;
    HPA_SORT(set, by_key_and_value);
    hpa_check_count(profile, profile->label_sets.keys.count + 1);
    uint32_t index =
        hpa_intern(profile->pool, &profile->label_sets, HPA_BYTES_OF(set.items, set.count));
    hpa_release(set.items);
    return index + 1;
}

hpa_label_set hpa_labels_of(const hpa_profile *profile, hpa_labels_id id)
{
    if (!id)
        return (hpa_label_set){0};
    hpa_text packed = profile->label_sets.keys.items[id - 1];
    return (hpa_label_set){(const void *)packed.data, packed.length / sizeof(hpa_label)};
}

static const char *value_of(hpa_label_set set, const char *key)
{
    HPA_EACH (label, set)
        if (hpa_same(label->key, key))
            return label->value;
    return NULL;
}

const char *hpa_label_value(const hpa_profile *profile, hpa_labels_id id, const char *key)
{
    hpa_label_set set = hpa_labels_of(profile, id);
    HPA_EACH (label, set)
        if (hpa_same(label->key, key))
            return label->value;
    return NULL;
}

hpa_labels_id hpa_adopted_labels(hpa_profile *profile, const hpa_profile *source, hpa_labels_id id)
{
    hpa_label_set set = hpa_labels_of(source, id);
    return hpa_intern_labels(profile, set.items, set.count);
}

size_t hpa_count_stacks(hpa_pool *pool, const hpa_profile *profile)
{
    if (!profile->label_sets.keys.count)
        return profile->records.count;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_map hashes = {0};
    HPA_EACH (record, profile->records)
        hpa_map_put(scratch, &hashes,
                    hpa_hash(record->frames, record->depth * sizeof *record->frames)
                        + (uintptr_t)record->type,
                    0);
    hpa_pool_free(scratch);
    return hashes.count;
}

void hpa_set_metadata(hpa_profile *profile, const char *key, const char *value)
{
    hpa_labels *all = &profile->metadata;
    hpa_label label = interned(profile, (hpa_label){key, value});
    size_t at = 0;
    while (at < all->count && all->items[at].key != label.key)
        at++;
    if (at < all->count && label.value)
        all->items[at] = label;
    else if (at < all->count)
        memmove(&all->items[at], &all->items[at + 1], (--all->count - at) * sizeof label);
    else if (label.key && label.value)
        HPA_PUSH(profile->pool, *all, label);
}

const char *hpa_metadata(const hpa_profile *profile, const char *key)
{
    return value_of((hpa_label_set){profile->metadata.items, profile->metadata.count}, key);
}
