/* The sections of an hpz payload, in the order in which they come. */
#pragma once

#include "readers/hpz/values.h"

typedef struct {
    const char *tag; /* NULL ends the table */
    void (*read)(hpz_reader *self);
    uint32_t since; /* the first version that has it */
} hpa_hpz_section;

extern const hpa_hpz_section hpa_hpz_sections[];
