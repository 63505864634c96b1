#include "measure/entry_parts.h"

#include "base/platform.h"
#include "measure/uncertainty.h"
#include "model/units.h"

const hpa_measure *hpa_kept_measure(hpa_pool *pool, const hpa_selection *selection,
                                    const hpa_measure_choice *choice)
{
    hpa_measure *measure = HPA_NEW(pool, hpa_measure, 1);
    *measure = hpa_measure_chosen(pool, selection, choice);
    return measure;
}

const hpa_measured *hpa_measured_by(const hpa_measure *measure)
{
    hpa_measured *measured = HPA_NEW(measure->pool, hpa_measured, 1);
    *measured = (hpa_measured){
        .metric = measure->name,
        .unit = hpa_unit_name(measure->pool, measure->selection->profile, measure->dimension),
        .scale = measure->scale,
        .total = measure->total,
        .has_blocks = measure->blocks != NULL,
        .is_estimate = hpa_measure_period(measure) > 0};
    return measured;
}

hpa_functions hpa_functions_of(hpa_pool *pool, const hpa_selection *selection)
{
    return (hpa_functions){pool, selection,
                           HPA_NEW(pool, const hpa_function *, selection->symbols.count)};
}

const hpa_function *hpa_function_of(const hpa_functions *functions, hpa_symbol_id id)
{
    if (functions->by_symbol[id])
        return functions->by_symbol[id];
    const hpa_symbol *symbol = &functions->selection->symbols.items[id];
    hpa_function *function = HPA_NEW(functions->pool, hpa_function, 1);
    *function = (hpa_function){.id = id,
                               .name = symbol->name,
                               .short_name = hpa_plain_name(functions->selection, id),
                               .kind = hpa_symbol_kind_name(symbol->kind),
                               .file = symbol->file,
                               .module = symbol->module,
                               .line = symbol->line};
    return functions->by_symbol[id] = function;
}

static int by_name(const void *left, const void *right, void *argument)
{
    const hpa_symbol *symbols = argument;
    hpa_symbol_id a = *(const hpa_symbol_id *)left, b = *(const hpa_symbol_id *)right;
    int order = strcmp(symbols[a].shown, symbols[b].shown);
    return order ? order : HPA_ORDER(a, b);
}

void hpa_sort_by_name(const hpa_selection *selection, hpa_symbol_id *ids, size_t count)
{
    hpa_sort_with(ids, count, sizeof *ids, by_name, selection->symbols.items);
}
