/* What an executable file tells about where its program keeps its memory. */
#pragma once

#include "model/profile.h"

typedef struct {
    const char *name;        /* without its folder */
    hpa_unseen_cause cause;  /* the likely one, should it have memory outside the recorded heap */
    bool uses_shared_malloc; /* it takes malloc from a library, where a recorder can replace it */
    bool has_own_malloc;
    bool has_own_allocator; /* it has one under other names than malloc, as Rust may */
} executable;

/* A file that cannot be read as ELF, such as a script, is judged by its name alone. */
executable inspect_executable(hpa_pool *pool, const char *path);

/* No recorder sees any of the heap of a static or a Go program. */
static inline bool hides_its_heap(hpa_unseen_cause cause)
{
    return cause == HPA_UNSEEN_STATIC || cause == HPA_UNSEEN_GO;
}
