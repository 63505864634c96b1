#include "sites.h"

#include "frames.h"
#include "ring.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* ---- The walk ---- */

typedef struct {
    uint64_t key; /* a hash of the frames' keys */
    uint32_t depth;
    stack_end end;
} stack_summary;

/* A frame that claims to be larger than this has a wrong rule or a wrong frame pointer. */
#define LARGEST_FRAME ((uintptr_t)64 << 20)

ALWAYS_INLINE uintptr_t word_at(uintptr_t base, int32_t offset)
{
    return *(const uintptr_t *)(base + (uintptr_t)(intptr_t)offset);
}

ALWAYS_INLINE uintptr_t without_signature(uintptr_t address)
{
#if defined(__aarch64__)
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors ignore */
    return link;
#else
    return address;
#endif
}

/* The registers of the code that a signal interrupted. Its pc is moved on by one, so that it can
 * be looked up like a return address. */
ALWAYS_INLINE registers interrupted_registers(uintptr_t sp, uintptr_t *link)
{
#if defined(__x86_64__)
    const greg_t *saved = ((const ucontext_t *)sp)->uc_mcontext.gregs;
    *link = 0;
    return (registers){(uintptr_t)saved[REG_RIP] + 1, (uintptr_t)saved[REG_RSP],
                       (uintptr_t)saved[REG_RBP]};
#else
    const mcontext_t *saved = &((const ucontext_t *)(sp + sizeof(siginfo_t)))->uc_mcontext;
    *link = saved->regs[30];
    return (registers){saved->pc + 1, saved->sp, saved->regs[29]};
#endif
}

/* Moves to the caller's frame, or returns false. `link` is the link register, if it is known. */
ALWAYS_INLINE bool step_out(registers *at, unwind_rule rule, uintptr_t *link)
{
    uintptr_t cfa = at->sp + (uintptr_t)(intptr_t)rule.cfa_offset;
    if (rule.kind != RULE_CFA_FROM_SP) {
        if (UNLIKELY(rule.kind == RULE_SIGNAL)) {
            *at = interrupted_registers(at->sp, link);
            return true;
        }
        if (rule.kind > RULE_SIGNAL || UNLIKELY(at->fp - at->sp > LARGEST_FRAME))
            return false;
        cfa = at->fp + (uintptr_t)(intptr_t)rule.cfa_offset;
        if (UNLIKELY(rule.kind == RULE_CFA_STORED)) {
            cfa = word_at(cfa, 0);
            at->fp = word_at(at->fp, 0);
            rule.fp_offset = 0;
        }
    }
    if (UNLIKELY(cfa - at->sp > LARGEST_FRAME))
        return false;
    if (rule.fp_offset)
        at->fp = word_at(cfa, rule.fp_offset);
    at->pc = without_signature(LIKELY(rule.ra_offset) ? word_at(cfa, rule.ra_offset) : *link);
    at->sp = cfa;
    *link = 0;
    return true;
}

/* It keeps no list of the frames, since the stack may be small. With `event`, it adds them there.
 */
ALWAYS_INLINE stack_summary walk(registers at, long_event *event)
{
    uint64_t generation = LOAD(frame_generation);
    stack_summary stack = {.end = STACK_TOO_DEEP};
    uintptr_t link = 0;
    for (int steps = 0; steps < MOST_FRAMES; steps++) {
        frame_info frame = frame_at(at.pc, generation);
        if (LIKELY(frame.key)) {
            stack.key = (stack.key ^ stack.key >> 32) * GOLDEN_RATIO + frame.key;
            stack.depth++;
            if (event)
                add_payload(event, &frame.key, sizeof frame.key);
        }
        if (!step_out(&at, frame.rule, &link) || UNLIKELY(!at.pc)) {
            stack.end = frame.rule.kind == RULE_OUTERMOST ? STACK_WHOLE : STACK_BROKEN;
            break;
        }
    }
    return stack;
}

/* ---- Threads ---- */

static _Atomic uint32_t renamings;

static PER_THREAD struct {
    uint64_t key;
    uint32_t image, renamings; /* for which the rest was worked out */
    uint32_t number;           /* 0 for the main thread, then in the order of their first blocks */
    char name[THREAD_NAME_BYTES];
} thread;

void note_thread_renamed(void)
{
    atomic_fetch_add(&renamings, 1);
}

SLOW_PATH static void identify_thread(void)
{
    int saved_errno = errno;
    if (thread.image != this_image->number) {
        uint32_t number = gettid() == getpid() ? 0 : atomic_fetch_add(&this_image->threads, 1) + 1;
        thread.number = number <= NUMBERED_THREADS ? number : NUMBERED_THREADS + 1;
    }
    thread.renamings = atomic_load(&renamings);
    /* Until some thread is renamed, all have the program's name, which tells nothing. */
    if (thread.renamings)
        syscall(SYS_prctl, PR_GET_NAME, thread.name);
    /* The image is part of the key, so that a forked child announces its sites anew. */
    thread.key = hash_bytes((uint64_t)this_image->number << 32 | thread.number, thread.name,
                            strnlen(thread.name, sizeof thread.name));
    thread.image = this_image->number;
    errno = saved_errno;
}

/* ---- Sites ---- */

enum { SITE_SET_BITS = 15 };

/* The sites that the collector knows. One that has dropped out is simply announced again. */
static _Atomic uint64_t announced_sites[1 << SITE_SET_BITS][2];

__attribute__((noinline)) static void announce_site(uint64_t site, stack_summary stack,
                                                    registers start)
{
    long_event event = begin_event(sizeof thread.name + stack.depth * sizeof stack.key);
    add_payload(&event, thread.name, sizeof thread.name);
    walk(start, &event);
    end_event(&event, EVENT_SITE, site, stack.end, thread.number);
}

uint64_t site_at(uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
    if (UNLIKELY(thread.image != this_image->number || thread.renamings != LOAD(renamings)))
        identify_thread();
    stack_summary stack = walk((registers){pc, sp, fp}, NULL);
    uint64_t site = (stack.key ^ thread.key) | 1;
    _Atomic uint64_t *set = announced_sites[place_of(site, SITE_SET_BITS)];
    if (UNLIKELY(atomic_load(&set[0]) != site && atomic_load(&set[1]) != site)) {
        announce_site(site, stack, (registers){pc, sp, fp});
        atomic_store_explicit(&set[1], atomic_load(&set[0]), memory_order_release);
        atomic_store_explicit(&set[0], site, memory_order_release);
    }
    return site;
}
