#include "views/spread_cells.h"

hpa_cell hpa_quantity_cell(hpa_pool *pool, const hpa_measure *unit, double value)
{
    hpa_cell cell = unit->dimension == HPA_IN_BYTE_TIME || value < 0
                        ? hpa_real_cell(pool, value, NULL)
                        : hpa_integer_cell(pool, value < 0x1p64 ? (uint64_t)value : UINT64_MAX);
    cell.text = hpa_amount_text(pool, unit->selection->profile, unit->dimension, value);
    return cell;
}

void hpa_add_spread_cells(hpa_table *table, const hpa_measure *unit, const char *side,
                          hpa_run_values spread)
{
    hpa_pool *pool = table->pool;
    bool varies = spread.runs > 1;
    double half = (spread.most - spread.least) / 2;
    const char *text = spread.median > 0 ? hpa_percent(pool, half / spread.median)
                                         : hpa_quantity_cell(pool, unit, half).text;
    hpa_add_cell(
        table, NULL, "Spread", HPA_RIGHT,
        hpa_cell_if(varies, hpa_toned(HPA_FAINT, hpa_text_cell(hpa_format(pool, "±%s", text)))));
    hpa_add_cell(table, hpa_format(pool, "%s-runs", side), NULL, HPA_JSON_ONLY,
                 hpa_cell_if(varies, hpa_integer_cell(pool, spread.runs)));
    hpa_add_cell(table, hpa_format(pool, "%s-least", side), NULL, HPA_JSON_ONLY,
                 hpa_cell_if(varies, hpa_quantity_cell(pool, unit, spread.least)));
    hpa_add_cell(table, hpa_format(pool, "%s-most", side), NULL, HPA_JSON_ONLY,
                 hpa_cell_if(varies, hpa_quantity_cell(pool, unit, spread.most)));
}

const char *hpa_runs_text(hpa_pool *pool, size_t old, size_t newer)
{
    return hpa_format(pool, "Medians of %s%s, ± half the gap between the lowest and the highest",
                      old ? hpa_format(pool, "%zu old and ", old) : "",
                      hpa_counted(pool, newer, old ? "new run" : "run"));
}

hpa_selections hpa_selections_of(hpa_pool *pool, const hpa_runs *runs)
{
    hpa_selections selections = {0};
    HPA_EACH (run, *runs)
        HPA_PUSH(pool, selections, run->selection);
    return selections;
}
