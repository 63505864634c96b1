/* The wrappers that a selection folded. */
#pragma once

#include "transform/selection.h"

struct hpa_folds_result {
    hpa_pool *pool;
    HPA_VEC(hpa_fold_entry) entries;
};

hpa_folds_result *hpa_list_folds(hpa_pool *pool, const hpa_selection *selection);
