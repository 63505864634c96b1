/* Which functions the blame table shows, and under which metrics. */
#include "report/sections.h"

#include <stdlib.h>

enum { USUAL_FUNCTIONS = 400, FAVOURED_SITES = 50 };

/* A count of blocks that already stands beside its bytes needs no column of its own. */
static bool is_shown_beside(const hpa_study *study, const hpa_lens *lens)
{
    for (const hpa_lens *other = study->lenses; other < lens; other++)
        if (other->measure.blocks
            && hpa_metric_table[other->measure.metric].blocks == lens->measure.metric)
            return true;
    return false;
}

static int by_share(const void *left, const void *right, void *argument)
{
    const double *shares = argument;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    return shares[a] != shares[b] ? HPA_ORDER(shares[b], shares[a]) : HPA_ORDER(a, b);
}

/* By share alone, one deep chain of callers could crowd out all the sites that tables link to. */
static void rank_candidates(const hpa_study *study, hpa_blame_plan *plan, hpa_ids others)
{
    bool *is_ranked = HPA_NEW(study->pool, bool, study->input->selection->symbols.count);
    hpa_ids wishes = {0};
    HPA_PUSH(study->pool, wishes, HPA_SYMBOL_ROOT);
    for (size_t rank = 0; rank < FAVOURED_SITES; rank++) {
        if (rank < study->drawn_bands)
            HPA_PUSH(study->pool, wishes, study->bands.sites.items[rank]);
        for (const hpa_lens *lens = study->lenses; lens < study->lenses + study->lens_count; lens++)
            if (rank < lens->sites.count)
                HPA_PUSH(study->pool, wishes, lens->sites.items[rank].symbol);
    }
    if (others.count)
        qsort_r(others.items, others.count, sizeof *others.items, by_share, plan->shares);
    HPA_EACH (id, others)
        HPA_PUSH(study->pool, wishes, *id);
    HPA_EACH (id, wishes) {
        if (!is_ranked[*id])
            HPA_PUSH(study->pool, plan->candidates, *id);
        is_ranked[*id] = true;
    }
}

hpa_blame_plan *hpa_plan_blame(const hpa_study *study)
{
    size_t symbols = study->input->selection->symbols.count;
    hpa_blame_plan *plan = HPA_NEW(study->pool, hpa_blame_plan, 1);
    plan->shares = HPA_NEW(study->pool, double, symbols);
    bool *is_listed = HPA_NEW(study->pool, bool, symbols);
    hpa_ids listed = {0};
    for (const hpa_lens *lens = study->lenses; lens < study->lenses + study->lens_count; lens++) {
        if (is_shown_beside(study, lens))
            continue;
        hpa_blame_column *column = &plan->columns[plan->column_count++];
        *column = (hpa_blame_column){.lens = lens, .blame = hpa_blame_of(&lens->measure)};
        if (lens->diff)
            column->old_blame = hpa_blame_of(lens->diff->measures[HPA_OLD]);
        HPA_EACH (id, column->blame.order) {
            hpa_amount total = column->blame.functions[*id].total;
            double share = HPA_MAX(hpa_ratio(total.value, lens->measure.total),
                                   hpa_ratio(total.blocks, lens->measure.total_blocks));
            plan->shares[*id] = HPA_MAX(plan->shares[*id], share);
            if (!is_listed[*id])
                HPA_PUSH(study->pool, listed, *id);
            is_listed[*id] = true;
        }
    }
    rank_candidates(study, plan, listed);
    return plan;
}

static int by_name(const void *left, const void *right, void *argument)
{
    const hpa_symbol *symbols = argument;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    int order = strcmp(symbols[a].shown, symbols[b].shown);
    return order ? order : HPA_ORDER(a, b);
}

hpa_ids hpa_blamed_functions(const hpa_page *page, const hpa_blame_plan *plan)
{
    const hpa_selection *selection = page->input->selection;
    hpa_cutoff cutoff =
        hpa_cutoff_of(page->options->limits, 0, hpa_allowance(page, USUAL_FUNCTIONS));
    bool *is_waiting = HPA_NEW(page->pool, bool, selection->symbols.count);
    size_t count = 0;
    HPA_EACH (id, plan->candidates)
        if (*id && (!cutoff.top || count < cutoff.top)
            && plan->shares[*id] >= cutoff.threshold / 100)
            count += is_waiting[*id] = true;

    hpa_ids functions = {0};
    HPA_PUSH(page->pool, functions, HPA_SYMBOL_ROOT);
    for (size_t i = 0; i <= plan->column_count; i++) {
        const hpa_blame *blame = i < plan->column_count ? &plan->columns[i].blame : NULL;
        HPA_EACH (id, *(blame ? &blame->order : &plan->candidates)) {
            if (!is_waiting[*id] || (blame && !blame->functions[*id].total.value))
                continue;
            HPA_PUSH(page->pool, functions, *id);
            is_waiting[*id] = false;
        }
    }
    if (page->options->sort_by_name)
        qsort_r(functions.items + 1, count, sizeof *functions.items, by_name,
                selection->symbols.items);
    return functions;
}
