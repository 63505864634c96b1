/* What the words of a function's name, and of its file's, say about its job. The word lists are in
 * rules.c; wrappers.c weighs the result. */
#pragma once

#include "transform/traits.h"

typedef enum {
    HPA_NAMES_NOTHING,              /* grab, internshrstr */
    HPA_NAMES_A_CONSTRUCTOR,        /* luaH_new, make_node, alloc_node, Order::Order */
    HPA_NAMES_A_METHOD,             /* State::GetNode; list_resize in list.c */
    HPA_NAMES_MEMORY,               /* pool_get, luaC_newobj */
    HPA_NAMES_A_POSSIBLE_ALLOCATOR, /* tuple_alloc, Layout::reallocate */
    HPA_NAMES_A_GROWING_BUFFER,     /* stack_extend, strbuf_grow, GrowArray */
    HPA_NAMES_A_LIKELY_ALLOCATOR,   /* ngx_alloc, alloc_buffer, json_malloc */
    HPA_NAMES_AN_ALLOCATOR,         /* xzalloc, sqlite3MemMalloc, Arena::Allocate */
    HPA_NAME_MEANINGS
} hpa_name_meaning;

enum { HPA_LONGEST_WORD = 31 };

/* One word of a name, in lower case. */
typedef struct {
    char text[HPA_LONGEST_WORD + 1];
    size_t length;
} hpa_word;

/* Takes the next word, which has letters alone: "_PyObject_GCNew2" is py, object, gc, new. */
bool hpa_take_name_word(hpa_text *text, hpa_word *taken);

typedef struct hpa_word_reader hpa_word_reader;

/* Learns the prefixes of the profile's projects, such as "sqlite3" and "ngx". */
hpa_word_reader *hpa_word_reader_new(hpa_pool *pool, hpa_traits *traits);

/* `file` may be NULL. */
hpa_name_meaning hpa_meaning_of_name(const hpa_word_reader *reader, const char *bare_name,
                                     const char *file);

/* Whether a function belongs to a class such as "RegionAllocator" or "Arena". If the function
 * `may_be_constructor`, its own name may be that of the class. */
bool hpa_is_of_allocator_class(const char *bare_name, bool may_be_constructor);

/* What a name has before the word that says "allocate": "Tclp" for "TclpRealloc", and "Pool::" for
 * "Pool::allocate". It is empty if there is no such word. */
hpa_text hpa_words_before_alloc(const char *bare_name);

/* Whether a file is named for memory management, as lmem.c and obmalloc.c are. */
bool hpa_is_memory_file(const char *file);
