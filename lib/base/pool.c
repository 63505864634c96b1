#include "base/pool.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sanitizers see an overrun only where every allocation is a block of its own. */
#ifdef HPA_SANITIZED
enum { LARGEST_SHARED = 0 };
#else
enum { LARGEST_SHARED = 4096 };
#endif
enum { CHUNK_BYTES = 64 * 1024, ALIGNMENT = 8 };

typedef struct block {
    alignas(max_align_t) struct block *previous;
    struct block *next;
#ifdef HPA_SANITIZED
    /* In other builds most memory from hpa_alloc has no header, so giving it back would crash. */
    bool is_resizable;
#endif
} block;

static block *header_of_resizable(void *memory)
{
    block *header = (block *)memory - 1;
#ifdef HPA_SANITIZED
    if (!header->is_resizable)
        abort();
#endif
    return header;
}

typedef struct cleanup {
    struct cleanup *earlier;
    void (*close)(void *);
    void *resource;
} cleanup;

/* Where a failure goes. It belongs to the call and not to a pool, because a pool may outlive the
 * call that made it and be used by a later one. */
typedef struct {
    jmp_buf *landing;
    hpa_error error;
} trap;

/* That of this thread's innermost hpa_run; NULL between calls. */
static _Thread_local trap *current_trap;

struct hpa_pool {
    hpa_pool *parent, *newest_child, *older, *newer;
    block blocks; /* a ring */
    cleanup *cleanups;
    char *spare;
    size_t spare_bytes;
};

static void start_pool(hpa_pool *pool)
{
    *pool = (hpa_pool){0};
    pool->blocks.previous = pool->blocks.next = &pool->blocks;
}

/* Children go first: they may still write to what their parent owns. */
/* NOLINTNEXTLINE(misc-no-recursion): pools nest as deep as our calls do, not as the input does. */
static void empty_pool(hpa_pool *pool)
{
    for (hpa_pool *child = pool->newest_child, *older; child; child = older) {
        older = child->older;
        empty_pool(child);
        free(child);
    }
    for (const cleanup *entry = pool->cleanups; entry; entry = entry->earlier)
        entry->close(entry->resource);
    for (block *entry = pool->blocks.next, *next; entry != &pool->blocks; entry = next) {
        next = entry->next;
        free(entry);
    }
}

bool hpa_attempt(hpa_pool *pool, hpa_task *task, void *argument)
{
    jmp_buf landing;
    jmp_buf *outer = current_trap->landing;
    current_trap->landing = &landing;
    if (setjmp(landing)) {
        current_trap->landing = outer;
        return false;
    }
    task(pool, argument);
    current_trap->landing = outer;
    return true;
}

bool hpa_run(hpa_task *task, void *argument, hpa_error *error)
{
    trap root_trap = {0}, *outer = current_trap;
    current_trap = &root_trap;
    hpa_pool root;
    start_pool(&root);
    bool done = hpa_attempt(&root, task, argument);
    if (error)
        *error = done ? (hpa_error){0} : root_trap.error;
    empty_pool(&root);
    current_trap = outer;
    return done;
}

hpa_error *hpa_failure(hpa_pool *pool)
{
    (void)pool;
    return &current_trap->error;
}

void hpa_fail_again(hpa_pool *pool)
{
    (void)pool;
    longjmp(*current_trap->landing, 1);
}

void hpa_fail(hpa_pool *pool, hpa_status status, const char *format, ...)
{
    hpa_error error = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    current_trap->error = error;
    hpa_fail_again(pool);
}

void hpa_fail_for_memory(hpa_pool *pool)
{
    hpa_fail(pool, HPA_NO_MEMORY, "out of memory");
}

void hpa_fail_for_overflow(hpa_pool *pool)
{
    hpa_fail(pool, HPA_BAD_INPUT, "a sum overflows 64 bits");
}

hpa_pool *hpa_pool_new(hpa_pool *parent)
{
    hpa_pool *pool = malloc(sizeof *pool);
    if (!pool)
        hpa_fail_for_memory(parent);
    start_pool(pool);
    pool->parent = parent;
    pool->older = parent->newest_child;
    if (pool->older)
        pool->older->newer = pool;
    parent->newest_child = pool;
    return pool;
}

void hpa_pool_detach(hpa_pool *pool)
{
    if (pool->older)
        pool->older->newer = pool->newer;
    if (pool->newer)
        pool->newer->older = pool->older;
    else if (pool->parent)
        pool->parent->newest_child = pool->older;
    pool->parent = pool->older = pool->newer = NULL;
}

void hpa_pool_free(hpa_pool *pool)
{
    hpa_pool_detach(pool);
    empty_pool(pool);
    free(pool);
}

static size_t block_bytes(hpa_pool *pool, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - sizeof(block))
        hpa_fail_for_memory(pool);
    return bytes + sizeof(block);
}

static void *adopt_block(hpa_pool *pool, block *fresh)
{
    if (!fresh)
        hpa_fail_for_memory(pool);
    *fresh = (block){.previous = &pool->blocks, .next = pool->blocks.next};
    fresh->previous->next = fresh->next->previous = fresh;
    return fresh + 1;
}

void *hpa_alloc(hpa_pool *pool, size_t count, size_t size)
{
    size_t whole = block_bytes(pool, count, size);
    size_t bytes = (HPA_MAX(count * size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > LARGEST_SHARED)
        return adopt_block(pool, calloc(1, whole));
    if (bytes > pool->spare_bytes) {
        pool->spare = adopt_block(pool, malloc(sizeof(block) + CHUNK_BYTES));
        pool->spare_bytes = CHUNK_BYTES;
    }
    void *memory = memset(pool->spare, 0, bytes);
    pool->spare += bytes;
    pool->spare_bytes -= bytes;
    return memory;
}

void *hpa_resize(hpa_pool *pool, void *memory, size_t count, size_t size)
{
    size_t bytes = block_bytes(pool, count, size);
    if (!memory) {
        memory = adopt_block(pool, malloc(bytes));
#ifdef HPA_SANITIZED
        ((block *)memory - 1)->is_resizable = true;
#endif
        return memory;
    }
    block *moved = realloc(header_of_resizable(memory), bytes);
    if (!moved)
        hpa_fail_for_memory(pool);
    moved->previous->next = moved->next->previous = moved;
    return moved + 1;
}

void hpa_release(void *memory)
{
    if (!memory)
        return;
    block *entry = header_of_resizable(memory);
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
    free(entry);
}

void *hpa_own(hpa_pool *pool, void *resource, void (*close)(void *))
{
    if (!resource)
        hpa_fail_for_memory(pool);
    block *fresh = malloc(sizeof(block) + sizeof(cleanup));
    if (!fresh)
        close(resource);
    cleanup *entry = adopt_block(pool, fresh);
    *entry = (cleanup){pool->cleanups, close, resource};
    pool->cleanups = entry;
    return resource;
}
