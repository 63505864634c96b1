/* Many wildcard patterns, tested against a string at a cost that hardly grows with their number.
 * A zeroed set is empty. */
#pragma once

#include "base/hash.h"

typedef struct {
    const char *pattern;
    uint64_t tags;
    uint64_t last_search; /* in which it was tried */
    uint32_t next_plus_one, chain_length;
} hpa_wildcard;

typedef struct {
    HPA_VEC(hpa_wildcard) patterns;
    hpa_map chain_of_gram;       /* a gram is four bytes that a pattern needs in a row */
    hpa_ids chains;              /* the latest pattern with each gram, plus one */
    uint32_t gramless_plus_one;  /* the chain of patterns that are always tried */
    uint64_t possible_grams[64]; /* a Bloom filter, which spares most look-ups */
    uint64_t searches;
} hpa_wildcards;

/* Only `*` is special. `tags` are bits of the caller's choice. */
void hpa_add_wildcard(hpa_pool *pool, hpa_wildcards *set, hpa_text pattern, uint64_t tags);

/* The same for each of the patterns, which are separated by `|`. NULL holds none. */
void hpa_add_wildcards(hpa_pool *pool, hpa_wildcards *set, const char *patterns, uint64_t tags);

/* The union of the tags of the patterns that match the whole string. 0 for NULL. */
uint64_t hpa_matching_tags(hpa_wildcards *set, const char *string);
