#include "base/wildcards.h"

enum { GRAM_LENGTH = 4 };

static uint32_t gram_at(const char *bytes)
{
    uint32_t gram;
    memcpy(&gram, bytes, GRAM_LENGTH);
    return gram;
}

/* One of the filter's 4,096 bits, by Fibonacci hashing. */
static uint32_t filter_bit(uint32_t gram)
{
    return (uint32_t)((uint64_t)gram * 0x9E3779B1U) >> 20;
}

/* The head of the shortest chain among the pattern's grams, so that patterns which differ in a
 * few bytes, such as lib_1_alloc and lib_2_alloc, are filed under those bytes. */
static uint32_t *chain_for(hpa_pool *pool, hpa_wildcards *set, hpa_text pattern)
{
    uint32_t best = 0, shortest = HPA_NONE;
    for (size_t at = 0; shortest && at + GRAM_LENGTH <= pattern.length; at++) {
        if (memchr(pattern.data + at, '*', GRAM_LENGTH))
            continue;
        uint32_t gram = gram_at(pattern.data + at), chain = hpa_map_get(&set->chain_of_gram, gram);
        uint32_t length =
            chain == HPA_NONE ? 0 : set->patterns.items[set->chains.items[chain] - 1].chain_length;
        if (length < shortest) {
            best = gram;
            shortest = length;
        }
    }
    if (shortest == HPA_NONE)
        return &set->gramless_plus_one;
    set->possible_grams[filter_bit(best) / 64] |= 1ULL << filter_bit(best) % 64;
    uint32_t chain = hpa_map_put(pool, &set->chain_of_gram, best, (uint32_t)set->chains.count);
    if (chain == set->chains.count)
        HPA_PUSH(pool, set->chains, 0);
    return &set->chains.items[chain];
}

void hpa_add_wildcard(hpa_pool *pool, hpa_wildcards *set, hpa_text pattern, uint64_t tags)
{
    uint32_t *head = chain_for(pool, set, pattern);
    hpa_wildcard added = {.pattern = hpa_copy(pool, pattern),
                          .tags = tags,
                          .next_plus_one = *head,
                          .chain_length =
                              1 + (*head ? set->patterns.items[*head - 1].chain_length : 0)};
    HPA_PUSH(pool, set->patterns, added);
    *head = (uint32_t)set->patterns.count;
}

void hpa_add_wildcards(hpa_pool *pool, hpa_wildcards *set, const char *patterns, uint64_t tags)
{
    for (hpa_text rest = hpa_text_of(patterns), pattern; hpa_take_field(&rest, "|", &pattern);)
        hpa_add_wildcard(pool, set, pattern, tags);
}

static uint64_t try_chain(hpa_wildcards *set, uint32_t head, const char *string, uint64_t tags)
{
    while (head) {
        hpa_wildcard *wildcard = &set->patterns.items[head - 1];
        if (wildcard->last_search == set->searches) /* the string has this gram twice */
            break;
        wildcard->last_search = set->searches;
        if ((wildcard->tags & ~tags) && (*wildcard->pattern == '*' || *wildcard->pattern == *string)
            && hpa_wildcard_match(wildcard->pattern, string))
            tags |= wildcard->tags;
        head = wildcard->next_plus_one;
    }
    return tags;
}

uint64_t hpa_matching_tags(hpa_wildcards *set, const char *string)
{
    if (!string || !set->patterns.count)
        return 0;
    set->searches++;
    uint64_t tags = try_chain(set, set->gramless_plus_one, string, 0);
    for (size_t at = 0, length = strlen(string); at + GRAM_LENGTH <= length; at++) {
        uint32_t gram = gram_at(string + at), bit = filter_bit(gram);
        if (!(set->possible_grams[bit / 64] >> bit % 64 & 1))
            continue;
        uint32_t chain = hpa_map_get(&set->chain_of_gram, gram);
        if (chain != HPA_NONE)
            tags = try_chain(set, set->chains.items[chain], string, tags);
    }
    return tags;
}
