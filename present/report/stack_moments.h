/* The snapshots whose stacks a page holds. Each can be shown alone, and most can end a span. */
#pragma once

#include "transform/selection.h"

typedef struct {
    const hpa_snapshot *snapshot; /* may be hpa_empty_start */
    const char *name;             /* as `between` takes it, such as "peak"; NULL if it has none */
    bool is_exiting; /* it is no earlier than the last one before the frees at the exit */
} hpa_held_moment;

typedef struct {
    HPA_VEC(hpa_held_moment) all; /* in order of time; empty without a detailed snapshot */
    const hpa_snapshot
        *before_exit;     /* among them; NULL if the profile shows no frees at its exit */
    bool has_allocations; /* what each stack allocated between them is known */
} hpa_held_moments;

hpa_held_moments hpa_choose_moments(hpa_pool *pool, const hpa_selection *selection);
