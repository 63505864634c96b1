#include "transform/selected_surveys.h"

/* Returns false if no stack is left. */
static bool select_rows(hpa_pool *pool, const hpa_selection *selection, hpa_survey *survey)
{
    hpa_survey_row_writer kept = {0};
    uint64_t sums[HPA_SURVEYED_FIGURES] = {0};
    bool drops_any = false;
    hpa_text rest = survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);) {
        hpa_survey_row copy = row;
        copy.record = selection->row_of_record[row.record];
        drops_any |= copy.record == HPA_NONE;
        if (copy.record == HPA_NONE)
            continue;
        copy.between = row.between == HPA_NONE ? HPA_NONE : selection->row_of_record[row.between];
        hpa_write_survey_row(pool, &kept, &copy);
        for (size_t i = 0; i < HPA_SURVEYED_FIGURES; i++)
            sums[i] += row.figures[i];
    }
    survey->rows = hpa_buffer_text(&kept.packed);
    if (drops_any) {
        survey->is_partial = true;
        survey->heap = sums[HPA_SURVEYED_HEAP];
        survey->arena_ends = survey->holders.count = survey->cells.length = 0;
        for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++) {
            hpa_surveyed figure = hpa_figure_of_rss_part(part);
            survey->parts[part] = figure == HPA_SURVEYED_FIGURES ? 0 : sums[figure];
        }
    }
    return kept.packed.count || !selection->is_filtered;
}

hpa_surveys hpa_selected_surveys(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_surveys selected = {0};
    HPA_EACH (survey, selection->profile->surveys) {
        hpa_survey copy = *survey;
        if (select_rows(pool, selection, &copy))
            HPA_PUSH(pool, selected, copy);
    }
    return selected;
}
