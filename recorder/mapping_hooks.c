/* The hooks on the program's own mappings. They are few, so --sample records them all. As on the
 * heap, what gives up addresses is sent before the real call, and what gains them after it. */
#include "hook.h"
#include "sites.h"

#include <stdarg.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_recorded(uintptr_t caller)
{
    return is_ready() && mode >= SAMPLING && !is_allocators_call(caller) && own_ring();
}

static size_t in_whole_pages(size_t size)
{
    size_t page = getauxval(AT_PAGESZ);
    return (size + page - 1) & -page;
}

EXPORT void *mmap(void *wanted, size_t size, int protection, int flags, int file, off_t offset)
{
    bool records = is_recorded(CALLER);
    void *start = NEXT(mmap)(wanted, size, protection, flags, file, offset);
    if (records && start != MAP_FAILED && flags & (MAP_ANONYMOUS | MAP_FIXED))
        send_event(EVENT_MAP, (uintptr_t)start, in_whole_pages(size),
                   flags & MAP_ANONYMOUS ? current_site() : 0);
    return start;
}

EXPORT __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

EXPORT int munmap(void *start, size_t size)
{
    /* The call fails for an address within a page. */
    if (is_ready() && mode >= SAMPLING && in_whole_pages((uintptr_t)start) == (uintptr_t)start)
        send_event(EVENT_UNMAP, (uintptr_t)start, in_whole_pages(size), 0);
    return NEXT(munmap)(start, size);
}

EXPORT void *mremap(void *old_start, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    if (!is_recorded(CALLER))
        return NEXT(mremap)(old_start, old_size, size, flags, wanted);
    uint64_t token = thread_token();
    size_t given_up = flags & MREMAP_DONTUNMAP ? 0 : in_whole_pages(old_size);
    send_event(EVENT_BEGIN_REMAP, (uintptr_t)old_start, given_up, token);
    void *start = NEXT(mremap)(old_start, old_size, size, flags, wanted);
    uint64_t site = start == MAP_FAILED ? 0 : current_site();
    long_event event = begin_event(sizeof token);
    add_payload(&event, &token, sizeof token);
    end_event(&event, EVENT_END_REMAP, (uintptr_t)start, in_whole_pages(size), site);
    return start;
}

EXPORT void *sbrk(intptr_t change)
{
    bool records = is_recorded(CALLER);
    void *old_end = NEXT(sbrk)(change);
    if (!records || (intptr_t)old_end == -1)
        return old_end;
    if (change > 0)
        send_event(EVENT_MAP, (uintptr_t)old_end, (size_t)change, current_site());
    else if (change < 0)
        send_event(EVENT_UNMAP, (uintptr_t)old_end + (size_t)change, -(size_t)change, 0);
    return old_end;
}
