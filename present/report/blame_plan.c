#include "report/blame_plan.h"

#include "base/platform.h"
#include "measure/entry_parts.h"

#include <stdlib.h>

enum { USUAL_FUNCTIONS = 400, FAVOURED_SITES = 50 };

/* A count of blocks that already stands beside its bytes needs no column of its own. */
static bool is_shown_beside(const hpa_analyses *analyses, const hpa_breakdown *breakdown)
{
    for (const hpa_breakdown *other = analyses->breakdowns; other < breakdown; other++)
        if (other->measure.blocks
            && hpa_metric_of(analyses->input->profile, other->measure.metric)->blocks
                   == breakdown->measure.metric)
            return true;
    return false;
}

static int by_share(const void *left, const void *right, void *argument)
{
    const double *shares = argument;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    return shares[a] != shares[b] ? HPA_ORDER(shares[b], shares[a]) : HPA_ORDER(a, b);
}

/* The largest sites go first. Ranked by share alone, one deep chain of callers could crowd out the
 * functions that the other tables link to. */
static void rank_candidates(const hpa_analyses *analyses, hpa_blame_plan *plan, hpa_ids others)
{
    bool *is_ranked = HPA_NEW(analyses->pool, bool, analyses->input->selection->symbols.count);
    hpa_ids preferred = {0};
    HPA_PUSH(analyses->pool, preferred, HPA_SYMBOL_ROOT);
    for (size_t rank = 0; rank < FAVOURED_SITES; rank++) {
        if (rank < analyses->drawn_bands)
            HPA_PUSH(analyses->pool, preferred, analyses->bands.sites.items[rank]);
        if (rank < analyses->singled_out.count)
            HPA_PUSH(analyses->pool, preferred, analyses->singled_out.items[rank]);
        for (const hpa_breakdown *breakdown = analyses->breakdowns;
             breakdown < analyses->breakdowns + analyses->breakdown_count; breakdown++)
            if (rank < breakdown->sites.count)
                HPA_PUSH(analyses->pool, preferred, breakdown->sites.items[rank].id);
    }
    hpa_sort_with(others.items, others.count, sizeof *others.items, by_share, plan->shares);
    HPA_EACH (id, others)
        HPA_PUSH(analyses->pool, preferred, *id);
    HPA_EACH (id, preferred) {
        if (!is_ranked[*id])
            HPA_PUSH(analyses->pool, plan->candidates, *id);
        is_ranked[*id] = true;
    }
}

hpa_blame_plan *hpa_plan_blame(const hpa_analyses *analyses)
{
    size_t symbols = analyses->input->selection->symbols.count;
    hpa_blame_plan *plan = HPA_NEW(analyses->pool, hpa_blame_plan, 1);
    plan->shares = HPA_NEW(analyses->pool, double, symbols);
    bool *is_listed = HPA_NEW(analyses->pool, bool, symbols);
    hpa_ids listed = {0};
    const hpa_measure *measures[HPA_MOST_BREAKDOWNS];
    for (const hpa_breakdown *breakdown = analyses->breakdowns;
         breakdown < analyses->breakdowns + analyses->breakdown_count; breakdown++) {
        if (is_shown_beside(analyses, breakdown))
            continue;
        measures[plan->column_count] = &breakdown->measure;
        plan->breakdowns[plan->column_count++] = breakdown;
    }
    hpa_list_blames(measures, plan->column_count, plan->blames);
    for (size_t column = 0; column < plan->column_count; column++) {
        const hpa_breakdown *breakdown = plan->breakdowns[column];
        if (breakdown->diff)
            plan->old_blames[column] = hpa_list_blame(breakdown->diff->measures[HPA_OLD], false);
        const hpa_blame_entry *entry;
        for (size_t i = 0; (entry = hpa_blame_at(plan->blames[column], i)); i++) {
            const hpa_symbol_id *id = &entry->function->id;
            double share = HPA_MAX(hpa_ratio(entry->total, breakdown->measure.total),
                                   hpa_ratio(entry->total_blocks, breakdown->measure.total_blocks));
            plan->shares[*id] = HPA_MAX(plan->shares[*id], share);
            if (!is_listed[*id])
                HPA_PUSH(analyses->pool, listed, *id);
            is_listed[*id] = true;
        }
    }
    rank_candidates(analyses, plan, listed);
    return plan;
}

hpa_ids hpa_blamed_functions(const hpa_page *page, const hpa_blame_plan *plan)
{
    const hpa_selection *selection = page->input->selection;
    hpa_cutoff cutoff =
        hpa_cutoff_of(page->options->limits, 0, hpa_page_limit(page, USUAL_FUNCTIONS));
    bool *is_waiting = HPA_NEW(page->pool, bool, selection->symbols.count);
    size_t count = 0;
    HPA_EACH (id, plan->candidates)
        if (*id && (!cutoff.top || count < cutoff.top)
            && plan->shares[*id] >= cutoff.threshold / 100)
            count += is_waiting[*id] = true;

    hpa_ids functions = {0};
    HPA_PUSH(page->pool, functions, HPA_SYMBOL_ROOT);
    for (size_t column = 0; column < plan->column_count; column++) {
        const hpa_blame_entry *entry;
        for (size_t i = 0; (entry = hpa_blame_at(plan->blames[column], i)); i++) {
            if (!is_waiting[entry->function->id] || !entry->total)
                continue;
            HPA_PUSH(page->pool, functions, entry->function->id);
            is_waiting[entry->function->id] = false;
        }
    }
    HPA_EACH (id, plan->candidates)
        if (is_waiting[*id])
            HPA_PUSH(page->pool, functions, *id);
    if (page->options->sort_by_name)
        hpa_sort_by_name(selection, functions.items + 1, count);
    return functions;
}
