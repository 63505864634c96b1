/* Reads from a module's .eh_frame how to get from a frame to its caller's. */
#pragma once

#include "basics.h"

/* The CFA, or canonical frame address, is the stack pointer as it was before the call. */
typedef enum {
    RULE_CFA_FROM_SP,
    RULE_CFA_FROM_FP,
    RULE_CFA_STORED, /* a realigned frame: the CFA is stored at the frame pointer plus the offset */
    RULE_SIGNAL,     /* the kernel has saved all registers on the stack */
    RULE_OUTERMOST,
    RULE_UNKNOWN
} rule_kind;

typedef struct {
    int32_t cfa_offset;
    int32_t fp_offset; /* where the caller's frame pointer is, from the CFA; 0 if it is unchanged */
    int32_t ra_offset; /* likewise the return address; 0 if it is still in the link register */
    uint32_t kind;     /* a rule_kind */
} unwind_rule;

/* `index` is the module's .eh_frame_hdr, or NULL. `address` lies within an instruction. */
unwind_rule find_unwind_rule(const uint8_t *index, uintptr_t address);
