/* How a hook tells the program's calls from those that the allocator makes to serve them. */
#pragma once

#include "ring.h"
#include "startup.h"

SHARED PER_THREAD bool is_in_allocator;

#define CALLER ((uintptr_t)__builtin_return_address(0))

/*
 * jemalloc's operator new calls its aligned_alloc, and its malloc calls mmap. Those are not the
 * program's. A signal handler or a new-handler may also run inside the allocator, and their calls
 * are, so the caller decides. That also makes it harmless if an exception leaves the flag set.
 * A tail call from the allocator seems to come from the hook that called it.
 */
ALWAYS_INLINE bool is_allocators_call(uintptr_t caller)
{
    return UNLIKELY(is_in_allocator)
           && (is_within(allocator_code, caller) || is_within(recorder_code, caller));
}

/* The address of something that is the thread's own, and so is no block's or mapping's. */
ALWAYS_INLINE uintptr_t thread_token(void)
{
    return (uintptr_t)&is_in_allocator | UINT64_C(1) << 63;
}
