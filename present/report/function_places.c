#include "report/function_places.h"

/* By frame. It only ranks lines, so a frame that recurs may count twice. */
static double *frame_weights(hpa_pool *pool, const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    double *weights = HPA_NEW(pool, double, selection->frames.count);
    for (size_t id = 0; id < selection->rows.count; id++) {
        const hpa_row *row = &selection->rows.items[id];
        for (uint32_t level = 0; measure->values[id] && level < row->depth; level++)
            weights[row->frames[level]] += (double)measure->values[id];
    }
    return weights;
}

const hpa_function_places *hpa_function_places_of(hpa_pool *pool, const hpa_analyses *analyses,
                                                  const bool *wanted)
{
    const hpa_selection *selection = analyses->input->selection;
    const hpa_frame *frames = selection->frames.items;
    hpa_function_places *all = HPA_NEW(pool, hpa_function_places, selection->symbols.count);
    if (selection->options.by != HPA_BY_FUNCTION)
        return all;
    double *weights = NULL;
    hpa_map first_on_line = {0};
    for (hpa_frame_id id = 0; id < selection->frames.count; id++) {
        hpa_symbol_id symbol = selection->symbol_of_frame[id];
        if (symbol == HPA_NONE || !wanted[symbol] || !frames[id].file || !frames[id].line)
            continue;
        weights = weights ? weights : frame_weights(pool, &analyses->breakdowns[0].measure);
        hpa_function_places *lines = &all[symbol];
        hpa_frame_id first =
            hpa_map_put(pool, &first_on_line, hpa_pair(symbol, frames[id].line), id);
        if (first == id)
            HPA_PUSH(pool, lines->places, id);
        else
            weights[first] += weights[id];
        if (!lines->heaviest || weights[first] > weights[lines->heaviest - frames])
            lines->heaviest = &frames[first];
    }
    return all;
}
