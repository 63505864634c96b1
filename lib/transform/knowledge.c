#include "transform/knowledge.h"

#include "transform/call_shape.h"
#include "transform/inlined_library.h"

#include <pthread.h>
#include <stdatomic.h>

/* The start of every result that is kept. Results of one kind form a list, newest first. */
typedef struct entry {
    struct entry *older;
    uint64_t key; /* a hash of what the result depends on */
    hpa_pool *pool;
} entry;

struct hpa_frame_knowledge {
    entry entry;
    const hpa_classifier *classifier;
    entry *foldings;
};

typedef struct {
    entry entry;
    hpa_kept_folding folding;
} folding_entry;

/* Guards the lists, and the profile's pool while it takes a result. It is never held while a
 * result is worked out, so one lock is enough for all profiles. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static entry *find(entry *list, uint64_t key)
{
    while (list && list->key != key)
        list = list->older;
    return list;
}

static void free_pool(void *pool)
{
    hpa_pool_free(pool);
}

static void take_pool(hpa_pool *owner, void *pool)
{
    hpa_pool_detach(pool);
    hpa_own(owner, pool, free_pool);
}

/* Gives `fresh` to the profile and puts it in front of `list`, unless another thread was faster.
 * Returns the list's new head. The caller holds the lock, which a failure releases. */
static entry *attach(const hpa_profile *profile, entry *list, entry *fresh)
{
    if (find(list, fresh->key)) {
        hpa_pool_free(fresh->pool);
        return list;
    }
    if (!hpa_attempt(profile->pool, take_pool, fresh->pool)) {
        pthread_mutex_unlock(&lock);
        hpa_fail_again(profile->pool);
    }
    fresh->older = list;
    return fresh;
}

static uint64_t hash_of(const void *items, size_t count, size_t size)
{
    return items ? hpa_hash(items, count * size) : 0;
}

/* Covers what classifying and weighing read, so that code which changes a profile need not know of
 * this file. Strings and the frames of a record are replaced and never edited in place, so their
 * addresses stand for them. */
static uint64_t fingerprint(const hpa_profile *profile)
{
    uint64_t parts[3 + HPA_COLUMNS] = {
        hash_of(profile->frames.items, profile->frames.count, sizeof(hpa_frame)),
        hash_of(profile->records.items, profile->records.count, sizeof(hpa_record)),
        profile->format_traits.starts_in_interceptor};
    for (const hpa_metric *bytes = hpa_size_metrics; *bytes != HPA_NO_METRIC; bytes++) {
        hpa_metric pair[] = {*bytes, hpa_metric_table[*bytes].blocks};
        for (size_t i = 0; i < HPA_COUNT(pair) && pair[i] != HPA_NO_METRIC; i++)
            parts[3 + pair[i]] =
                hash_of(profile->columns[pair[i]], profile->records.count, sizeof(uint64_t));
    }
    return hpa_hash(parts, sizeof parts);
}

hpa_frame_knowledge *hpa_knowledge_of(hpa_pool *pool, const hpa_profile *profile)
{
    uint64_t key = fingerprint(profile);
    pthread_mutex_lock(&lock);
    entry *found = find((entry *)profile->knowledge, key);
    pthread_mutex_unlock(&lock);
    if (found)
        return (hpa_frame_knowledge *)found;

    hpa_pool *own = hpa_pool_new(pool);
    hpa_frame_knowledge *fresh = HPA_NEW(own, hpa_frame_knowledge, 1);
    fresh->entry = (entry){.key = key, .pool = own};
    hpa_classifier *classifier = hpa_classify_profile(own, profile);
    hpa_tag_inlined_library(classifier, profile);
    fresh->classifier = classifier;

    pthread_mutex_lock(&lock);
    entry *list = attach(profile, (entry *)profile->knowledge, &fresh->entry);
    /* This field is a cache, and no part of what the profile says. */
    ((hpa_profile *)profile)->knowledge = (hpa_frame_knowledge *)list;
    pthread_mutex_unlock(&lock);
    return (hpa_frame_knowledge *)find(list, key);
}

hpa_folding hpa_folding_by_rules(hpa_pool *pool, const hpa_profile *profile,
                                 const hpa_frame_knowledge *knowledge)
{
    hpa_frame_flags *flags = HPA_NEW(pool, hpa_frame_flags, profile->frames.count);
    for (size_t id = 0; id < profile->frames.count; id++) {
        flags[id] = knowledge->classifier->frames[id].flags & HPA_LANDMARKS;
        /* A frame without a name still says where to look if it has a line. */
        if ((flags[id] & HPA_IS_NAMELESS) && profile->frames.items[id].line)
            flags[id] &= ~(hpa_frame_flags)HPA_IS_NAMELESS;
    }
    return (hpa_folding){.profile = profile,
                         .traits = hpa_traits_new(pool, profile, knowledge->classifier),
                         .flags = flags};
}

static uint64_t hash_of_named_allocators(const hpa_folding *folding)
{
    uint64_t hash = 0;
    for (size_t id = 0; id < folding->profile->frames.count; id++)
        if (folding->flags[id] & HPA_IS_NAMED_ALLOCATOR)
            hash = hpa_hash((uint64_t[]){hash, id}, 2 * sizeof(uint64_t));
    return hash;
}

const hpa_kept_folding *hpa_kept_folding_for(hpa_pool *pool, hpa_frame_knowledge *knowledge,
                                             const hpa_folding *folding)
{
    const hpa_profile *profile = folding->profile;
    uint64_t key = hash_of_named_allocators(folding);
    pthread_mutex_lock(&lock);
    entry *found = find(knowledge->foldings, key);
    pthread_mutex_unlock(&lock);
    if (found)
        return &((folding_entry *)found)->folding;

    hpa_pool *own = hpa_pool_new(pool);
    hpa_folding plain = hpa_folding_by_rules(own, profile, knowledge);
    for (size_t id = 0; id < profile->frames.count; id++)
        plain.flags[id] |= folding->flags[id] & HPA_IS_NAMED_ALLOCATOR;
    const hpa_wrappers *wrappers = hpa_weigh_wrappers(own, &plain);
    hpa_flag_wrappers(wrappers, &plain);
    folding_entry *fresh = HPA_NEW(own, folding_entry, 1);
    fresh->entry = (entry){.key = key, .pool = own};
    fresh->folding = (hpa_kept_folding){wrappers, plain.flags,
                                        HPA_NEW(own, _Atomic uint32_t, profile->records.count)};

    pthread_mutex_lock(&lock);
    entry *list = knowledge->foldings = attach(profile, knowledge->foldings, &fresh->entry);
    pthread_mutex_unlock(&lock);
    return &((folding_entry *)find(list, key))->folding;
}

uint32_t hpa_kept_depth(const hpa_kept_folding *kept, hpa_stack_id record,
                        const hpa_folding *folding, const hpa_record *stack, hpa_frame_flags flags)
{
    uint32_t plus_one = atomic_load_explicit(&kept->depth_plus_one[record], memory_order_relaxed);
    if (!plus_one) {
        plus_one = hpa_count_folded(folding, stack, flags) + 1;
        atomic_store_explicit(&kept->depth_plus_one[record], plus_one, memory_order_relaxed);
    }
    return plus_one - 1;
}
