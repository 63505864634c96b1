#include "report/analyses.h"

enum { LISTED_BANDS = 24, USUAL_BAND_PERCENT = 1 };

static const bool *shared_functions(hpa_pool *pool, const hpa_diff_result *diff)
{
    bool *is_shared = HPA_NEW(pool, bool, diff->function_ids);
    for (int side = 0; side < HPA_SIDES; side++) {
        for (hpa_symbol_id id = 0; id < diff->measures[side]->selection->symbols.count; id++) {
            const hpa_diff_entry *entry = hpa_entry_of_symbol(diff, side, id);
            is_shared[entry->id] |= hpa_symbol_of_entry(entry, side) != id;
        }
    }
    return is_shared;
}

bool hpa_is_wall_clock(const hpa_measure *measure)
{
    return (measure->dimension == HPA_IN_TIME || measure->dimension == HPA_IN_BYTE_TIME)
           && hpa_seconds_per_unit(measure->selection->profile) > 0;
}

void hpa_fill_breakdown(const hpa_analyses *analyses, hpa_breakdown *breakdown, hpa_measure measure)
{
    *breakdown = (hpa_breakdown){.measure = measure};
    breakdown->sites = hpa_rank_sites(&breakdown->measure);
    bool is_chosen = breakdown == analyses->breakdowns;
    if (!analyses->baseline || measure.snapshot || (hpa_is_wall_clock(&measure) && !is_chosen)
        || hpa_why_not_comparable(analyses->pool, analyses->baseline->profile,
                                  analyses->input->profile, measure.metric))
        return;
    hpa_measure *old = HPA_NEW(analyses->pool, hpa_measure, 1);
    *old = hpa_measure_metric(analyses->baseline->selection->pool, analyses->baseline->selection,
                              measure.metric);
    breakdown->diff = hpa_compare_measures(old, &breakdown->measure, analyses->matchings);
    breakdown->is_shared = shared_functions(analyses->pool, breakdown->diff);
}

void hpa_give_paint(hpa_analyses *analyses, hpa_symbol_id site)
{
    if (!analyses->paint_plus_one[site])
        analyses->paint_plus_one[site] = (uint8_t)(analyses->paints_used++ % HPA_SITE_PAINTS + 1);
}

static void choose_bands(hpa_analyses *analyses)
{
    const hpa_selection *selection = analyses->input->selection;
    hpa_cutoff cutoff = hpa_cutoff_of(analyses->limits, USUAL_BAND_PERCENT, HPA_SITE_HUES);
    analyses->bands = hpa_largest_bands(selection->pool, selection, LISTED_BANDS, 0);
    uint64_t peak = hpa_largest_snapshot(&analyses->series, false)->heap;
    for (size_t band = 0; band < HPA_MIN(analyses->bands.sites.count, HPA_SITE_PAINTS); band++) {
        uint64_t highest = 0;
        for (size_t i = 0; i < analyses->bands.snapshots.count; i++)
            highest = HPA_MAX(highest, hpa_band_value(&analyses->bands, i, band));
        if (!hpa_makes_the_cut(cutoff, band, highest, peak))
            break;
        hpa_give_paint(analyses, analyses->bands.sites.items[analyses->drawn_bands++]);
    }
}

/* The chart's bands come first, so that a function has the same colour in every picture. */
static void choose_paints(hpa_analyses *analyses)
{
    const hpa_selection *selection = analyses->input->selection;
    analyses->paint_plus_one = HPA_NEW(analyses->pool, uint8_t, selection->symbols.count);
    if (hpa_largest_snapshot(&analyses->series, true))
        choose_bands(analyses);
    HPA_EACH (site, analyses->breakdowns[0].sites)
        if (analyses->paints_used < HPA_SITE_HUES
            && selection->symbols.items[site->id].kind == HPA_SYMBOL_CODE)
            hpa_give_paint(analyses, site->id);
}

hpa_analyses *hpa_analyses_of(const hpa_input *input, const hpa_input *baseline,
                              hpa_measure_choice choice, hpa_row_limits limits)
{
    hpa_analyses *analyses = HPA_NEW(input->pool, hpa_analyses, 1);
    *analyses =
        (hpa_analyses){.pool = input->pool,
                       .input = input,
                       .baseline = baseline,
                       .matchings = hpa_matchings_new(input->pool),
                       .outer_symbols = hpa_outer_symbols_new(input->pool, input->selection),
                       .limits = limits,
                       .breakdown_count = 1,
                       .own_peak = hpa_selection_peak_of(input->pool, input->selection),
                       .spacetime = hpa_spacetime_of(input->pool, input->selection),
                       .series = hpa_series_of(input->pool, input->selection)};
    if (baseline) {
        hpa_metric shared =
            hpa_shared_metric(input->pool, baseline->profile, input->profile, choice.metric);
        choice.metric = hpa_metric_of(input->profile, shared)->name;
    }
    hpa_fill_breakdown(
        analyses, analyses->breakdowns,
        hpa_measure_highest(input->pool, input->selection, &choice, analyses->own_peak));
    choose_paints(analyses);
    return analyses;
}

const hpa_breakdown *hpa_find_breakdown(const hpa_analyses *analyses, hpa_metric metric)
{
    for (size_t i = 0; i < analyses->breakdown_count; i++)
        if (analyses->breakdowns[i].measure.metric == metric)
            return &analyses->breakdowns[i];
    return NULL;
}

const hpa_breakdown *hpa_breakdown_named(const hpa_analyses *analyses, const char *metric)
{
    for (size_t i = 0; i < analyses->breakdown_count; i++)
        if (!metric || hpa_same(analyses->breakdowns[i].measure.name, metric))
            return &analyses->breakdowns[i];
    return NULL;
}

void hpa_add_usual_breakdowns(hpa_analyses *analyses)
{
    static const hpa_metric USUAL[HPA_MOST_BREAKDOWNS - 1] = {
        HPA_PEAK_BYTES, HPA_TOTAL_BYTES,      HPA_TOTAL_BLOCKS, HPA_END_BYTES,
        HPA_LAST_BYTES, HPA_TEMPORARY_BLOCKS, HPA_SPACETIME};
    const hpa_selection *selection = analyses->input->selection;
    for (size_t i = 0; i < HPA_COUNT(USUAL); i++) {
        hpa_metric metric = USUAL[i];
        if (!hpa_has(selection->profile, metric) || hpa_find_breakdown(analyses, metric))
            continue;
        hpa_measure measure = hpa_measure_metric(selection->pool, selection, metric);
        bool has_stacks =
            metric == HPA_SPACETIME || selection->unattributed[metric] < measure.total;
        bool had_any = analyses->baseline && metric != HPA_SPACETIME && metric != HPA_LAST_BYTES
                       && analyses->baseline->selection->totals[metric];
        if ((measure.total && has_stacks) || had_any)
            hpa_fill_breakdown(analyses, &analyses->breakdowns[analyses->breakdown_count++],
                               measure);
        else
            hpa_measure_release(&measure);
    }
}

bool hpa_paint_of(const hpa_analyses *analyses, hpa_symbol_id symbol, hpa_paint *paint)
{
    if (!analyses || !analyses->paint_plus_one[symbol])
        return false;
    *paint = hpa_site_paint(analyses->paint_plus_one[symbol] - 1U);
    return true;
}
