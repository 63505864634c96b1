/* Finds a program's own allocator wrappers, such as sqlite3Malloc, by their names and shape. */
#pragma once

#include "transform/folding.h"

/* In order of increasing evidence. */
typedef enum {
    HPA_NO_WRAPPER,
    HPA_POSSIBLE_WRAPPER, /* the evidence falls short */
    HPA_WRAPPER,
    HPA_WRAPPER_WITH_HELPERS
} hpa_wrapper_verdict;

typedef struct {
    uint64_t key;     /* hpa_function_key */
    const char *name; /* as the screen shows it */
    hpa_wrapper_verdict verdict;
    hpa_strings reasons; /* clauses, such as "it has 4 callers" */
} hpa_wrapper;

/* A decision over any number of profiles: a wrapper of one is a wrapper in all. It keeps nothing
 * of the profiles, so each can be freed once it has been weighed. */
typedef struct {
    hpa_pool *pool;
    hpa_map index_of_function;
    HPA_VEC(hpa_wrapper) all;
} hpa_wrappers;

hpa_wrappers *hpa_wrappers_new(hpa_pool *pool);

hpa_wrappers *hpa_copy_wrappers(hpa_pool *pool, const hpa_wrappers *wrappers);

/* Adds copies of `others`. A function that is in both keeps the stronger verdict. */
void hpa_add_wrappers(hpa_wrappers *wrappers, const hpa_wrappers *others);

/* Finds the wrappers of one profile. Filters, hidden frames and the metric have no say in it. */
const hpa_wrappers *hpa_weigh_wrappers(hpa_pool *pool, const hpa_folding *folding);

/* Sets HPA_IS_WRAPPER and HPA_IS_WRAPPER_WITH_HELPERS in the folding's flags. */
void hpa_flag_wrappers(const hpa_wrappers *wrappers, const hpa_folding *folding);

/* NULL if nothing suggests that the frame's function is one. */
const hpa_wrapper *hpa_wrapper_of(const hpa_wrappers *wrappers, hpa_traits *traits,
                                  const hpa_frame *frame);
