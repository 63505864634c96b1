#include "report/study.h"

enum { LISTED_BANDS = 24, USUAL_BAND_PERCENT = 1 };

static const bool *shared_functions(hpa_pool *pool, const hpa_diff *diff)
{
    bool *is_shared = HPA_NEW(pool, bool, diff->functions.count);
    for (int side = 0; side < HPA_SIDES; side++) {
        const uint32_t *function_of = diff->function_of_symbol[side];
        for (hpa_symbol_id id = 0; id < diff->measures[side]->selection->symbols.count; id++)
            if (diff->functions.items[function_of[id]].symbols[side] != id)
                is_shared[function_of[id]] = true;
    }
    return is_shared;
}

void hpa_focus_lens(const hpa_study *study, hpa_lens *lens, hpa_measure measure)
{
    *lens = (hpa_lens){.measure = measure};
    lens->sites = hpa_sites_of(&lens->measure);
    if (!study->baseline || measure.snapshot
        || hpa_why_not_comparable(study->pool, study->baseline->profile, study->input->profile,
                                  measure.metric))
        return;
    hpa_measure *old = HPA_NEW(study->pool, hpa_measure, 1);
    *old = hpa_measure_metric(study->baseline->selection->pool, study->baseline->selection,
                              measure.metric);
    hpa_diff *diff = HPA_NEW(study->pool, hpa_diff, 1);
    *diff = hpa_diff_of(old, &lens->measure);
    lens->diff = diff;
    lens->is_shared = shared_functions(study->pool, diff);
}

static void choose_bands(hpa_study *study)
{
    const hpa_selection *selection = study->input->selection;
    hpa_cutoff cutoff = hpa_cutoff_of(study->limits, USUAL_BAND_PERCENT, HPA_SITE_HUES);
    study->bands = hpa_largest_bands(selection->pool, selection, LISTED_BANDS, 0);
    uint64_t peak = hpa_largest_snapshot(&study->series, false)->heap;
    for (size_t band = 0; band < HPA_MIN(study->bands.sites.count, HPA_SITE_PAINTS); band++) {
        uint64_t highest = 0;
        for (size_t i = 0; i < study->bands.snapshots.count; i++)
            highest = HPA_MAX(highest, hpa_band_value(&study->bands, i, band));
        if (!hpa_makes_the_cut(cutoff, band, highest, peak))
            break;
        study->paint_plus_one[study->bands.sites.items[band]] = (uint8_t)++study->drawn_bands;
    }
}

/* The chart's bands come first, so that a function has the same colour in every picture. */
static void choose_paints(hpa_study *study)
{
    const hpa_selection *selection = study->input->selection;
    study->paint_plus_one = HPA_NEW(study->pool, uint8_t, selection->symbols.count);
    if (hpa_largest_snapshot(&study->series, true))
        choose_bands(study);
    size_t used = study->drawn_bands;
    HPA_EACH (site, study->lenses[0].sites)
        if (used < HPA_SITE_HUES && !study->paint_plus_one[site->symbol]
            && selection->symbols.items[site->symbol].kind == HPA_SYMBOL_CODE)
            study->paint_plus_one[site->symbol] = (uint8_t)++used;
}

hpa_study *hpa_study_of(const hpa_input *input, const hpa_input *baseline,
                        hpa_measure_choice choice, hpa_row_limits limits)
{
    hpa_study *study = HPA_NEW(input->pool, hpa_study, 1);
    *study = (hpa_study){.pool = input->pool,
                         .input = input,
                         .baseline = baseline,
                         .limits = limits,
                         .lens_count = 1,
                         .series = hpa_series_of(input->pool, input->selection)};
    if (baseline) {
        hpa_metric shared =
            hpa_shared_metric(input->pool, baseline->profile, input->profile, choice.metric);
        choice.metric = hpa_metric_table[shared].name;
    }
    hpa_focus_lens(study, study->lenses,
                   hpa_measure_chosen(input->pool, input->selection, &choice));
    choose_paints(study);
    return study;
}

const hpa_lens *hpa_find_lens(const hpa_study *study, hpa_metric metric)
{
    for (size_t i = 0; i < study->lens_count; i++)
        if (study->lenses[i].measure.metric == metric)
            return &study->lenses[i];
    return NULL;
}

void hpa_add_usual_lenses(hpa_study *study)
{
    static const hpa_metric USUAL[HPA_MOST_LENSES - 1] = {
        HPA_PEAK_BYTES, HPA_TOTAL_BYTES,      HPA_TOTAL_BLOCKS, HPA_END_BYTES,
        HPA_LAST_BYTES, HPA_TEMPORARY_BLOCKS, HPA_SPACETIME};
    const hpa_selection *selection = study->input->selection;
    for (size_t i = 0; i < HPA_COUNT(USUAL); i++) {
        hpa_metric metric = USUAL[i];
        if (!hpa_has(selection->profile, metric) || hpa_find_lens(study, metric))
            continue;
        hpa_measure measure = hpa_measure_metric(selection->pool, selection, metric);
        bool has_stacks =
            metric == HPA_SPACETIME || selection->unattributed[metric] < measure.total;
        bool had_any = study->baseline && metric != HPA_SPACETIME && metric != HPA_LAST_BYTES
                       && study->baseline->selection->totals[metric];
        if ((measure.total && has_stacks) || had_any)
            hpa_focus_lens(study, &study->lenses[study->lens_count++], measure);
        else
            hpa_measure_release(&measure);
    }
}

bool hpa_paint_of(const hpa_study *study, hpa_symbol_id symbol, hpa_paint *paint)
{
    if (!study || !study->paint_plus_one[symbol])
        return false;
    *paint = hpa_site_paint(study->paint_plus_one[symbol] - 1U);
    return true;
}
