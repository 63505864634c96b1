/* Walks the calling thread's stack, and names it by a key. A site is a stack in one thread. */
#pragma once

#include "basics.h"

/* A frame from which to walk. It must stay on the stack until the walk has ended. */
typedef struct {
    uintptr_t pc, sp, fp;
} registers;

/* For use in a hook itself. On x86-64 the walk starts at the hook's caller, which saves a step. */
ALWAYS_INLINE registers hook_registers(void)
{
#if defined(__x86_64__)
    const uintptr_t *frame = __builtin_frame_address(0);
    return (registers){frame[1], (uintptr_t)(frame + 2), frame[0]};
#else
    registers now;
    __asm__ volatile("mov %1, sp\n mov %2, x29\n adr %0, 1f\n1:"
                     : "=&r"(now.pc), "=&r"(now.sp), "=&r"(now.fp));
    return now;
#endif
}

/* The collector has been told what the key stands for. It is never 0. */
uint64_t site_at(uintptr_t pc, uintptr_t sp, uintptr_t fp);

ALWAYS_INLINE uint64_t current_site(void)
{
    registers start = hook_registers();
    return site_at(start.pc, start.sp, start.fp);
}

/* Makes every thread look up its name again. */
void note_thread_renamed(void);
