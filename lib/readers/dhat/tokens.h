/* Program points as tokens, so that yajl can work on several blocks of a file at once. */
#pragma once

#include "base/parse_ahead.h"

enum { HPA_DHAT_NUMBER, HPA_DHAT_KEY };

typedef struct {
    uint32_t end; /* from the start of the stretch */
    uint16_t length;
    uint8_t kind; /* one of the above, or a bracket */
} hpa_dhat_token;

/* Whole points, each with the comma before it. */
typedef struct {
    hpa_stretch stretch;
    size_t count;
    hpa_dhat_token tokens[];
} hpa_dhat_points;

hpa_block_parser hpa_tokenise_points;
