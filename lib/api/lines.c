#include "api/lines.h"

#include "analysis/lines.h"
#include "api/entries.h"

struct hpa_lines_result {
    hpa_pool *pool;
    HPA_VEC(hpa_line_entry) entries;
};

const hpa_function_lines *hpa_list_lines(const hpa_measure *measure)
{
    return hpa_lines_of(measure);
}

static void *make_lines(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    hpa_lines_result *self = HPA_NEW(pool, hpa_lines_result, 1);
    self->pool = pool;
    const hpa_function_lines *functions =
        hpa_list_lines(hpa_kept_measure(pool, call->selection, call->options->choices));
    /* The lines of all functions are one array, in the order of their symbols. */
    for (size_t id = 0; id < call->selection->symbols.count; id++) {
        if (!self->entries.count)
            self->entries.items = functions[id].items;
        self->entries.count += functions[id].count;
    }
    return self;
}

HPA_DEFINE_RESULT(lines, hpa_line_entry)
