#include "transform/label_filter.h"

#include "base/option_value.h"
#include "model/labels.h"

enum { MOST_LISTED = 8 };

typedef struct {
    const char *key, *values;
    bool is_negated;
} label_condition;

static label_condition parsed(hpa_pool *pool, const char *text)
{
    const char *equals = strchr(text, '=');
    bool is_negated = equals && equals > text && equals[-1] == '!';
    hpa_text key = hpa_trim(hpa_between(text, equals ? equals - is_negated : text));
    if (!key.length)
        hpa_reject_option(pool, (hpa_named_option){"where", text}, "KEY=VALUE or KEY!=VALUE");
    return (label_condition){hpa_copy(pool, key), hpa_copy(pool, hpa_trim(hpa_text_of(equals + 1))),
                             is_negated};
}

void hpa_check_label_condition(hpa_pool *pool, const char *condition)
{
    parsed(pool, condition);
}

/* The empty set counts too. */
static size_t set_count(const hpa_profile *profile)
{
    return profile->label_sets.keys.count + 1;
}

/* The values of a key, or with NULL the keys, each once. */
static hpa_interner words_of(hpa_pool *pool, const hpa_profile *profile, const char *key)
{
    hpa_interner words = {0};
    for (hpa_labels_id id = 0; id < set_count(profile); id++) {
        hpa_label_set set = hpa_labels_of(profile, id);
        HPA_EACH (label, set)
            if (!key || hpa_same(label->key, key))
                hpa_intern(pool, &words, hpa_text_of(key ? label->value : label->key));
    }
    return words;
}

static const char *listed(hpa_pool *pool, const hpa_interner *words)
{
    hpa_buffer list = {0};
    for (size_t i = 0; i < HPA_MIN(words->keys.count, MOST_LISTED); i++)
        hpa_append_item(pool, &list, ", ",
                        hpa_format(pool, "%.*s", HPA_QUOTE(words->keys.items[i])));
    if (words->keys.count > MOST_LISTED)
        hpa_append_format(pool, &list, " and %zu more", words->keys.count - MOST_LISTED);
    return hpa_buffer_string(pool, &list);
}

/* With NULL, any key will do. A profile without stacks lacks nothing. */
static void require_key(hpa_pool *pool, const hpa_profile *profile, const char *key)
{
    const char *profiler = profile->properties[HPA_PROPERTY_PROFILER];
    hpa_interner keys = words_of(pool, profile, NULL);
    if (!profile->records.count)
        return;
    if (!keys.keys.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile records no threads or labels; record with jemalloc or mpatrol's "
                 "trace for threads",
                 profiler);
    if (key && hpa_interner_find(&keys, hpa_text_of(key)) == HPA_NONE)
        hpa_fail(pool, HPA_UNSUPPORTED, "this %s profile has no label '%s'; it has %s", profiler,
                 key, listed(pool, &keys));
}

static bool has_value(hpa_label_set set, label_condition condition)
{
    bool has_key = false;
    HPA_EACH (label, set) {
        if (!hpa_same(label->key, condition.key))
            continue;
        has_key = true;
        if (hpa_same(condition.values, label->value)
            || hpa_matches_any(condition.values, label->value))
            return true;
    }
    return !has_key && !*condition.values;
}

const bool *hpa_labels_meeting(hpa_pool *pool, const hpa_profile *profile,
                               const hpa_strings *conditions)
{
    bool *meets = memset(HPA_NEW(pool, bool, set_count(profile)), true, set_count(profile));
    HPA_EACH (text, *conditions) {
        label_condition condition = parsed(pool, *text);
        require_key(pool, profile, condition.key);
        for (hpa_labels_id id = 0; id < set_count(profile); id++)
            meets[id] = meets[id]
                        && has_value(hpa_labels_of(profile, id), condition) != condition.is_negated;
    }
    return meets;
}

const char *hpa_unmatched_condition(hpa_pool *pool, const hpa_profile *profile,
                                    const char *condition)
{
    label_condition wanted = parsed(pool, condition);
    for (hpa_labels_id id = 0; id < set_count(profile); id++)
        if (has_value(hpa_labels_of(profile, id), wanted))
            return NULL;
    hpa_interner values = words_of(pool, profile, wanted.key);
    return hpa_format(pool, "%s '%s' matches no %s%s%s", hpa_option_name(pool, "where"), condition,
                      wanted.key, values.keys.count ? "; there are " : "", listed(pool, &values));
}

const char *const *hpa_label_groups(hpa_pool *pool, const hpa_profile *profile, const char *key)
{
    require_key(pool, profile, key);
    const char **groups = HPA_NEW(pool, const char *, set_count(profile));
    hpa_interner names = {0};
    hpa_buffer name = {0};
    for (hpa_labels_id id = 0; id < set_count(profile); id++) {
        hpa_label_set set = hpa_labels_of(profile, id);
        name.count = 0;
        HPA_EACH (label, set) {
            if (!key)
                hpa_append_format(pool, &name, "%s%s=%s", name.count ? ", " : "", label->key,
                                  label->value);
            else if (hpa_same(label->key, key))
                hpa_append_item(pool, &name, ", ", label->value);
        }
        if (!name.count)
            hpa_append_format(pool, &name, "(no %s)", key ? key : "labels");
        uint32_t index = hpa_intern(pool, &names, hpa_buffer_text(&name));
        groups[id] = names.keys.items[index].data;
    }
    return groups;
}
