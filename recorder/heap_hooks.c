/*
 * The hooks on the heap. A free is sent before the real call and an allocation after it. So when
 * one thread gets an address that another has just freed, the ring has the two in that order.
 */
#include "frames.h"
#include "hook.h"
#include "sampler.h"
#include "sites.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

PER_THREAD bool is_in_allocator;

__attribute__((noinline)) static void send_allocation(void *block, size_t size, uintptr_t pc,
                                                      uintptr_t sp, uintptr_t fp)
{
    if (!own_ring())
        return;
    if (mode == SAMPLING)
        remember_sample((uintptr_t)block);
    send_event(EVENT_ALLOCATE, (uintptr_t)block, size, site_at(pc, sp, fp));
}

ALWAYS_INLINE void note_allocation(void *block, size_t size)
{
    if (block && (mode == SAMPLING ? is_chosen(size) : mode == RECORDING)) {
        registers start = hook_registers();
        send_allocation(block, size, start.pc, start.sp, start.fp);
        __asm__ volatile(""); /* no tail call, which would give up the frame to be walked */
    }
}

/* Whether the collector may know the block, which is about to be freed or moved. */
ALWAYS_INLINE bool give_up(const void *block)
{
    uintptr_t address = (uintptr_t)block;
    return mode == SAMPLING ? may_be_sample(address) && block && forget_sample(address)
                            : mode == RECORDING && block;
}

__attribute__((noinline)) static void send_free(uintptr_t address)
{
    send_event(EVENT_FREE, address, 0, 0);
}

/*
 * realloc frees its block only if it succeeds, and by then another thread may have been given the
 * address. So the collector first sets the block aside, under a name that is this thread's.
 * Returns the block's name, or 0 if the collector does not know it.
 */
ALWAYS_INLINE uintptr_t begin_resize(const void *block)
{
    if (!give_up(block))
        return 0;
    if (__libc_single_threaded)
        return (uintptr_t)block;
    send_event(EVENT_RENAME, (uintptr_t)block, thread_token(), 0);
    return thread_token();
}

static void end_resize(uintptr_t name, uintptr_t address, bool is_freed)
{
    if (is_freed) {
        send_free(name);
        return;
    }
    if (mode == SAMPLING)
        remember_sample(address);
    if (name != address)
        send_event(EVENT_RENAME, name, address, 0);
}

/* In these macros `call` is the real call. A parameter for a block to be freed is named `block`. */
// NOLINTBEGIN(bugprone-macro-parentheses)

#define ALLOCATE(call, bytes)                                                                      \
    if (!is_ready())                                                                               \
        return NULL;                                                                               \
    if (is_allocators_call(CALLER))                                                                \
        return call;                                                                               \
    is_in_allocator = true;                                                                        \
    void *result = call;                                                                           \
    is_in_allocator = false;                                                                       \
    note_allocation(result, bytes);                                                                \
    return result

/* A size of 0 frees the block, and may return NULL. */
#define RESIZE(call, bytes)                                                                        \
    if (!is_ready())                                                                               \
        return NULL;                                                                               \
    if (is_allocators_call(CALLER))                                                                \
        return call;                                                                               \
    uintptr_t address = (uintptr_t)block, known_as = begin_resize(block);                          \
    is_in_allocator = true;                                                                        \
    void *result = call;                                                                           \
    is_in_allocator = false;                                                                       \
    if (known_as)                                                                                  \
        end_resize(known_as, address, result || !(bytes));                                         \
    note_allocation(result, bytes);                                                                \
    return result

/* If the allocator passes the block on to another hook, the collector ignores the second free. */
#define RELEASE(call)                                                                              \
    if (!is_ready())                                                                               \
        return;                                                                                    \
    if (give_up(block))                                                                            \
        send_free((uintptr_t)block);                                                               \
    call

#define ALLOCATE_INTO(call)                                                                        \
    if (!is_ready())                                                                               \
        return ENOMEM;                                                                             \
    if (is_allocators_call(CALLER))                                                                \
        return call;                                                                               \
    is_in_allocator = true;                                                                        \
    int failure = call;                                                                            \
    is_in_allocator = false;                                                                       \
    note_allocation(failure ? NULL : *result, size);                                               \
    return failure

#define HOOK(type, name, parameters, ...)                                                          \
    EXPORT type name parameters;                                                                   \
    type name parameters                                                                           \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

/* A weak reference to an extension may have been bound to us before we could withdraw the hook.
 * Then `otherwise` does the same with the C library. */
#define EITHER(name, arguments, otherwise) (NEXT(name) ? NEXT(name) arguments : otherwise)

#define NEW(name, parameters, arguments)                                                           \
    HOOK(void *, name, parameters,                                                                 \
         if (is_ready() && !allocator_has_operators) return EITHER(name, arguments, malloc(size)); \
         ALLOCATE(NEXT(name) arguments, size))

#define DELETE(name, parameters, arguments)                                                        \
    HOOK(void, name, parameters,                                                                   \
         if (is_ready() && allocator_has_operators && give_up(block)) send_free((uintptr_t)block); \
         EITHER(name, arguments, free(block)))

#define FREE(name, parameters, arguments)                                                          \
    HOOK(void, name, parameters, RELEASE(EITHER(name, arguments, NEXT(free)(block))))

/* ---- C ---- */

EXPORT void *malloc(size_t size)
{
    ALLOCATE(NEXT(malloc)(size), size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    ALLOCATE(NEXT(calloc)(count, size), count * size);
}

EXPORT void *realloc(void *block, size_t size)
{
    RESIZE(NEXT(realloc)(block, size), size);
}

EXPORT void free(void *block)
{
    if (UNLIKELY(is_within(loader_code, CALLER)))
        note_free_by_loader(block);
    RELEASE(NEXT(free)(block));
}

/* It calls whichever realloc comes first, as the C library's does. */
EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(block, bytes);
    errno = ENOMEM;
    return NULL;
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size)
{
    ALLOCATE_INTO(NEXT(posix_memalign)(result, alignment, size));
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    ALLOCATE(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    ALLOCATE(NEXT(memalign)(alignment, size), size);
}

EXPORT void *valloc(size_t size)
{
    ALLOCATE(NEXT(valloc)(size), size);
}

EXPORT void *pvalloc(size_t size)
{
    ALLOCATE(NEXT(pvalloc)(size), size);
}

// clang-format off
FREE(cfree, (void *block), (block))
FREE(free_sized, (void *block, size_t size), (block, size))
FREE(free_aligned_sized, (void *block, size_t alignment, size_t size), (block, alignment, size))

/* A program's own wrapper of malloc may call the C library's by these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
HOOK(void *, __libc_malloc, (size_t size), ALLOCATE(NEXT(__libc_malloc)(size), size))
HOOK(void *, __libc_calloc, (size_t count, size_t size),
     ALLOCATE(NEXT(__libc_calloc)(count, size), count * size))
HOOK(void *, __libc_realloc, (void *block, size_t size),
     RESIZE(NEXT(__libc_realloc)(block, size), size))
HOOK(void *, __libc_memalign, (size_t alignment, size_t size),
     ALLOCATE(NEXT(__libc_memalign)(alignment, size), size))
FREE(__libc_free, (void *block), (block))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* ---- C++ ---- */

#define NEW_FORMS(name) \
    NEW(name, (size_t size), (size)) \
    NEW(name##RKSt9nothrow_t, (size_t size, void *tag), (size, tag)) \
    NEW(name##St11align_val_t, (size_t size, size_t alignment), (size, alignment)) \
    NEW(name##St11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, void *tag), \
        (size, alignment, tag))

#define DELETE_FORMS(name) \
    DELETE(name, (void *block), (block)) \
    DELETE(name##m, (void *block, size_t size), (block, size)) \
    DELETE(name##RKSt9nothrow_t, (void *block, void *tag), (block, tag)) \
    DELETE(name##St11align_val_t, (void *block, size_t alignment), (block, alignment)) \
    DELETE(name##mSt11align_val_t, (void *block, size_t size, size_t alignment), \
           (block, size, alignment)) \
    DELETE(name##St11align_val_tRKSt9nothrow_t, (void *block, size_t alignment, void *tag), \
           (block, alignment, tag))

NEW_FORMS(_Znwm)
NEW_FORMS(_Znam)
DELETE_FORMS(_ZdlPv)
DELETE_FORMS(_ZdaPv)

/* ---- The allocators' own interfaces ---- */

/* Without the allocator, these fail as they do when memory has run out. */
#define EXTENSION(kind, name, parameters, arguments, bytes) \
    HOOK(void *, name, parameters, kind(EITHER(name, arguments, NULL), bytes))

EXTENSION(ALLOCATE, mallocx, (size_t size, int flags), (size, flags), size)
EXTENSION(RESIZE, rallocx, (void *block, size_t size, int flags), (block, size, flags), size)
FREE(dallocx, (void *block, int flags), (block, flags))
FREE(sdallocx, (void *block, size_t size, int flags), (block, size, flags))

EXTENSION(ALLOCATE, tc_malloc, (size_t size), (size), size)
EXTENSION(ALLOCATE, tc_calloc, (size_t count, size_t size), (count, size), count * size)
EXTENSION(RESIZE, tc_realloc, (void *block, size_t size), (block, size), size)
EXTENSION(ALLOCATE, tc_memalign, (size_t alignment, size_t size), (alignment, size), size)
EXTENSION(ALLOCATE, tc_valloc, (size_t size), (size), size)
EXTENSION(ALLOCATE, tc_pvalloc, (size_t size), (size), size)
EXTENSION(ALLOCATE, tc_new, (size_t size), (size), size)
EXTENSION(ALLOCATE, tc_newarray, (size_t size), (size), size)
HOOK(int, tc_posix_memalign, (void **result, size_t alignment, size_t size),
     ALLOCATE_INTO(EITHER(tc_posix_memalign, (result, alignment, size), ENOMEM)))
FREE(tc_free, (void *block), (block))
FREE(tc_free_sized, (void *block, size_t size), (block, size))
FREE(tc_cfree, (void *block), (block))
FREE(tc_delete, (void *block), (block))
FREE(tc_deletearray, (void *block), (block))

EXTENSION(ALLOCATE, mi_malloc, (size_t size), (size), size)
EXTENSION(ALLOCATE, mi_zalloc, (size_t size), (size), size)
EXTENSION(ALLOCATE, mi_calloc, (size_t count, size_t size), (count, size), count * size)
EXTENSION(RESIZE, mi_realloc, (void *block, size_t size), (block, size), size)
EXTENSION(ALLOCATE, mi_malloc_aligned, (size_t size, size_t alignment), (size, alignment), size)
EXTENSION(ALLOCATE, mi_zalloc_aligned, (size_t size, size_t alignment), (size, alignment), size)
EXTENSION(RESIZE, mi_realloc_aligned, (void *block, size_t size, size_t alignment),
          (block, size, alignment), size)
FREE(mi_free, (void *block), (block))
FREE(mi_free_size, (void *block, size_t size), (block, size))
FREE(mi_free_aligned, (void *block, size_t alignment), (block, alignment))
FREE(mi_free_size_aligned, (void *block, size_t size, size_t alignment), (block, size, alignment))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

/* jemalloc's resize in place. It has succeeded if the size that it returns is large enough. */
EXPORT size_t xallocx(void *block, size_t size, size_t extra, int flags);
size_t xallocx(void *block, size_t size, size_t extra, int flags)
{
    if (!is_ready() || !NEXT(xallocx))
        return malloc_usable_size(block);
    size_t usable = NEXT(xallocx)(block, size, extra, flags);
    if (usable >= size && !is_allocators_call(CALLER)) {
        if (give_up(block))
            send_free((uintptr_t)block);
        note_allocation(block, usable - size < extra ? usable : size + extra);
    }
    return usable;
}
