#include "api/folds.h"

#include "analysis/folds.h"
#include "api/entries.h"

hpa_folds_result *hpa_list_folds(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_folds_result *self = HPA_NEW(pool, hpa_folds_result, 1);
    self->pool = pool;
    hpa_wrapper_list wrappers = hpa_folded_wrappers(pool, selection);
    HPA_EACH (wrapper, wrappers) {
        const char **reasons = HPA_NEW(pool, const char *, (*wrapper)->reasons.count + 1);
        for (size_t i = 0; i < (*wrapper)->reasons.count; i++)
            reasons[i] = (*wrapper)->reasons.items[i];
        HPA_PUSH(pool, self->entries, (hpa_fold_entry){(*wrapper)->name, reasons});
    }
    return self;
}

static void *make_folds(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_folds(pool, call->selection);
}

HPA_DEFINE_RESULT(folds, hpa_fold_entry)
