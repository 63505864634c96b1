#include "api/blame.h"

#include "api/handle.h"
#include "measure/uncertainty.h"

static const hpa_call *const *calls_of(const hpa_functions *functions, hpa_neighbours neighbours)
{
    const hpa_call **pointers = HPA_NEW(functions->pool, const hpa_call *, neighbours.count + 1);
    hpa_call *calls = HPA_NEW(functions->pool, hpa_call, neighbours.count);
    for (size_t i = 0; i < neighbours.count; i++) {
        const hpa_neighbour *neighbour = &neighbours.items[i];
        calls[i] = (hpa_call){hpa_function_of(functions, neighbour->symbol),
                              neighbour->amount.value, neighbour->amount.blocks};
        pointers[i] = &calls[i];
    }
    return pointers;
}

hpa_blame_result *hpa_list_blame(const hpa_measure *measure, bool by_name)
{
    hpa_pool *pool = measure->pool;
    hpa_blame_result *self = HPA_NEW(pool, hpa_blame_result, 1);
    *self = (hpa_blame_result){.blame = hpa_blame_of(measure),
                               .self_variances = hpa_symbol_variances(measure, false),
                               .total_variances = hpa_symbol_variances(measure, true)};
    /* The blame itself stays in the order of size, by which a view picks its rows. */
    hpa_blame ordered = self->blame;
    ordered.order = (hpa_ids){0};
    HPA_EACH (id, self->blame.order)
        HPA_PUSH(pool, ordered.order, *id);
    if (by_name)
        hpa_sort_blame_by_name(&ordered);

    const hpa_measured *measured = hpa_measured_by(measure);
    hpa_functions functions = hpa_functions_of(pool, measure->selection);
    HPA_EACH (id, ordered.order) {
        const hpa_blamed *blamed = &self->blame.functions[*id];
        hpa_blame_entry entry = {
            .measured = measured,
            .function = hpa_function_of(&functions, *id),
            .self = blamed->self.value,
            .self_blocks = blamed->self.blocks,
            .total = blamed->total.value,
            .total_blocks = blamed->total.blocks,
            .self_margin = self->self_variances ? hpa_margin(self->self_variances[*id]) : 0,
            .total_margin = self->total_variances ? hpa_margin(self->total_variances[*id]) : 0,
            .callers = calls_of(&functions, blamed->ancestors),
            .callees = calls_of(&functions, blamed->descendants)};
        HPA_PUSH(pool, self->entries, entry);
    }
    return self;
}

static void *make_blame(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_blame(hpa_kept_measure(pool, call->selection, call->options->choices),
                          call->options->sorts_by_name);
}

hpa_blame_result *hpa_blame_new(const hpa_selection *selection, const hpa_options *options,
                                hpa_error *error)
{
    return hpa_make_handle(
        make_blame, &(hpa_analysis_call){selection, hpa_options_or_defaults(options)}, error);
}

const hpa_blame_entry *hpa_blame_at(const hpa_blame_result *blame, size_t index)
{
    return HPA_ITEM_AT(blame->entries, index);
}

void hpa_blame_free(hpa_blame_result *blame)
{
    if (blame)
        hpa_pool_free(blame->blame.measure->pool);
}
