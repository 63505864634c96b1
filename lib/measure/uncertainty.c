#include "measure/uncertainty.h"

/* A timeline of dumps is sampled as its last dump is. */
static hpa_metric sampled_metric(const hpa_measure *measure)
{
    return measure->snapshot ? HPA_END_BYTES : measure->metric;
}

uint64_t hpa_measure_period(const hpa_measure *measure)
{
    return hpa_sampling_period(measure->selection->profile, sampled_metric(measure));
}

double hpa_row_variance(const hpa_measure *measure, size_t row)
{
    const hpa_selection *selection = measure->selection;
    return hpa_sampling_variance(selection->profile, selection->rows.items[row].record,
                                 sampled_metric(measure), measure->values[row]);
}

double hpa_total_variance(const hpa_measure *measure)
{
    double variance = 0;
    if (hpa_measure_period(measure))
        for (size_t row = 0; row < measure->selection->rows.count; row++)
            variance += hpa_row_variance(measure, row);
    return variance;
}

double *hpa_symbol_variances(const hpa_measure *measure, bool inclusive)
{
    if (!hpa_measure_period(measure))
        return NULL;
    const hpa_selection *selection = measure->selection;
    double *variances = HPA_NEW(measure->pool, double, selection->symbols.count);
    /* A recursive function counts a row once. */
    size_t *last_row_plus_one = HPA_NEW(measure->pool, size_t, selection->symbols.count);
    for (size_t index = 0; index < selection->rows.count; index++) {
        const hpa_row *row = &selection->rows.items[index];
        double variance = hpa_row_variance(measure, index);
        for (uint32_t level = 0; variance > 0 && level < (inclusive ? row->depth : 1); level++) {
            hpa_symbol_id symbol = hpa_symbol_at(selection, row, level);
            if (last_row_plus_one[symbol] != index + 1)
                variances[symbol] += variance;
            last_row_plus_one[symbol] = index + 1;
        }
    }
    if (inclusive)
        variances[HPA_SYMBOL_ROOT] = hpa_total_variance(measure);
    return variances;
}
