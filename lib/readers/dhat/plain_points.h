/*
 * The tuned path for program points in exactly the layout that Valgrind writes, which are nearly
 * all of a file. Anything else, and so every error of syntax, is left to yajl.
 *
 *      ,{"tb":72,"tbk":3
 *       ,"acc":[3,-23,0]
 *       ,"fs":[1,21,68]
 *       }
 */
#pragma once

#include "base/parse_ahead.h"
#include "model/profile.h"

/* One point, with the comma before it. */
typedef struct {
    hpa_stretch stretch;
    uint64_t values[HPA_STORED_METRICS];
    uint32_t metrics; /* those that have a value */
    uint32_t access_runs, depth, highest_frame_index;
    uint32_t numbers[]; /* the length and the count of each run of accesses, then the frame ids */
} hpa_dhat_point;

hpa_block_parser hpa_parse_plain_points;
