#include "api/sites.h"

#include "api/entries.h"
#include "api/handle.h"
#include "measure/uncertainty.h"

enum { USUAL_SITES = 10 };
static const double USUAL_THRESHOLD = 0.5;

typedef struct {
    hpa_sites_result *result;
    const hpa_measured *measured;
    hpa_functions functions;
} lister;

static void list_site(const lister *self, hpa_site site, size_t folded, double variance)
{
    hpa_pool *pool = self->functions.pool;
    hpa_site_entry entry = {.measured = self->measured,
                            .function =
                                folded ? NULL : hpa_function_of(&self->functions, site.symbol),
                            .cause = hpa_public_cause(pool, &site.cause),
                            .count = folded,
                            .value = site.value,
                            .blocks = site.blocks,
                            .margin = hpa_margin(variance)};
    HPA_PUSH(pool, self->result->entries, entry);
}

/* The program's own sites come first. Rows that are not code follow, however small they are, so
 * that the entries add up to the total. */
hpa_sites_result *hpa_list_sites(const hpa_measure *measure, hpa_sites all, hpa_row_limits limits)
{
    hpa_pool *pool = measure->pool;
    const hpa_symbol *symbols = measure->selection->symbols.items;
    const double *variances = hpa_symbol_variances(measure, false);
    hpa_cutoff cutoff = hpa_cutoff_of(hpa_never_complete(limits), USUAL_THRESHOLD, USUAL_SITES);
    hpa_sites shown = {0};
    hpa_site rest = {0};
    size_t folded = 0;
    double rest_variance = 0;
    HPA_EACH (site, all) {
        if (symbols[site->symbol].kind != HPA_SYMBOL_CODE)
            continue;
        if (hpa_makes_the_cut(cutoff, shown.count, site->value, measure->total)
            || (!shown.count && !limits.threshold.is_given)) {
            HPA_PUSH(pool, shown, *site);
            continue;
        }
        rest.value += site->value;
        rest.blocks += site->blocks;
        rest_variance += variances ? variances[site->symbol] : 0;
        folded++;
    }
    size_t named = shown.count;
    HPA_EACH (site, all)
        if (symbols[site->symbol].kind != HPA_SYMBOL_CODE)
            HPA_PUSH(pool, shown, *site);
    hpa_describe_sites(measure, shown.items, shown.count);

    lister self = {HPA_NEW(pool, hpa_sites_result, 1), hpa_measured_by(measure),
                   hpa_functions_of(pool, measure->selection)};
    *self.result = (hpa_sites_result){.measure = measure, .all = all};
    for (size_t i = 0; i <= shown.count; i++) {
        if (i == named && folded)
            list_site(&self, rest, folded, rest_variance);
        if (i < shown.count)
            list_site(&self, shown.items[i], 0, variances ? variances[shown.items[i].symbol] : 0);
    }
    return self.result;
}

hpa_sites_result *hpa_list_chosen_sites(hpa_pool *pool, const hpa_selection *selection,
                                        const hpa_measure_choice *choice, hpa_row_limits limits)
{
    const hpa_selection_peak *own_peak = hpa_selection_peak_of(pool, selection);
    hpa_measure *measure = HPA_NEW(pool, hpa_measure, 1);
    *measure = hpa_measure_highest(pool, selection, choice, own_peak);
    hpa_sites_result *result = hpa_list_sites(measure, hpa_sites_of(measure), limits);
    result->own_peak = own_peak;
    return result;
}

static void *make_sites(hpa_pool *pool, const void *arguments)
{
    const hpa_analysis_call *call = arguments;
    return hpa_list_chosen_sites(pool, call->selection, call->options->choices,
                                 hpa_limits_of(call->options));
}

hpa_sites_result *hpa_sites_new(const hpa_selection *selection, const hpa_options *options,
                                hpa_error *error)
{
    return hpa_make_handle(
        make_sites, &(hpa_analysis_call){selection, hpa_options_or_defaults(options)}, error);
}

const hpa_site_entry *hpa_sites_at(const hpa_sites_result *sites, size_t index)
{
    return HPA_ITEM_AT(sites->entries, index);
}

void hpa_sites_free(hpa_sites_result *sites)
{
    if (sites)
        hpa_pool_free(sites->measure->pool);
}
