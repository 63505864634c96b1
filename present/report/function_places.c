#include "report/function_places.h"

#include "measure/callers.h"

/* `line_of` has, for each frame, the first frame on the same line. This only ranks lines, so
 * one that recurs may count twice. */
static void find_heaviest(hpa_pool *pool, const hpa_analyses *analyses, size_t breakdown,
                          const hpa_frame_id *line_of, hpa_function_places *all)
{
    const hpa_measure *measure = &analyses->breakdowns[breakdown].measure;
    const hpa_selection *selection = measure->selection;
    double *weights = HPA_NEW(pool, double, selection->frames.count);
    for (size_t id = 0; id < selection->rows.count; id++) {
        const hpa_row *row = &selection->rows.items[id];
        for (uint32_t level = 0; measure->values[id] && level < row->depth; level++) {
            level = hpa_end_of_recursion(row, level);
            weights[line_of[row->frames[level]]] += (double)measure->values[id];
        }
    }
    for (size_t symbol = 0; symbol < selection->symbols.count; symbol++) {
        double most = 0;
        HPA_EACH (line, all[symbol].places) {
            if (weights[*line] > most)
                all[symbol].heaviest[breakdown] = &selection->frames.items[*line];
            most = HPA_MAX(most, weights[*line]);
        }
    }
}

const hpa_function_places *hpa_function_places_of(hpa_pool *pool, const hpa_analyses *analyses,
                                                  const bool *wanted)
{
    const hpa_selection *selection = analyses->input->selection;
    const hpa_frame *frames = selection->frames.items;
    hpa_function_places *all = HPA_NEW(pool, hpa_function_places, selection->symbols.count);
    if (selection->options.by != HPA_BY_FUNCTION)
        return all;
    hpa_frame_id *line_of = HPA_NEW(pool, hpa_frame_id, selection->frames.count);
    hpa_map first_on_line = {0};
    for (hpa_frame_id id = 0; id < selection->frames.count; id++) {
        hpa_symbol_id symbol = selection->symbol_of_frame[id];
        line_of[id] = id;
        if (symbol == HPA_NONE || !wanted[symbol] || !frames[id].file || !frames[id].line)
            continue;
        line_of[id] = hpa_map_put(pool, &first_on_line, hpa_pair(symbol, frames[id].line), id);
        if (line_of[id] == id)
            HPA_PUSH(pool, all[symbol].places, id);
    }
    for (size_t i = 0; first_on_line.count && i < analyses->breakdown_count; i++)
        find_heaviest(pool, analyses, i, line_of, all);
    return all;
}
