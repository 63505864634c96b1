#include "analysis/history.h"

#include "analysis/diff.h"
#include "measure/uncertainty.h"

hpa_history *hpa_history_new(hpa_pool *pool, const char *metric)
{
    hpa_history *history = HPA_NEW(pool, hpa_history, 1);
    *history = (hpa_history){.pool = pool, .chosen_metric = metric};
    return history;
}

static const char *kept(const hpa_history *history, const char *text)
{
    return hpa_copy(history->pool, hpa_text_of(text));
}

/* ---- Metrics ---- */

static void choose_metrics(hpa_history *history, const hpa_profile *profile)
{
    static const hpa_metric USUAL[HPA_TREND_METRICS] = {HPA_PEAK_BYTES, HPA_END_BYTES,
                                                        HPA_TOTAL_BYTES, HPA_TOTAL_BLOCKS};
    hpa_metric main = hpa_shared_metric(history->pool, profile, profile, history->chosen_metric);
    if (main == HPA_SPACETIME)
        hpa_fail(history->pool, HPA_UNSUPPORTED,
                 "spacetime also changes with the length of a run, so it has no trend of its own; "
                 "compare two runs with `diff`");
    history->metrics[history->metric_count++] = main;
    for (size_t i = 0; !history->chosen_metric && i < HPA_COUNT(USUAL); i++)
        if (USUAL[i] != main && hpa_has(profile, USUAL[i])
            && history->metric_count < HPA_TREND_METRICS)
            history->metrics[history->metric_count++] = USUAL[i];

    history->units = hpa_profile_new(history->pool, &profile->limits);
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        hpa_set_property(history->units, property, profile->properties[property]);
    HPA_EACH_COLUMN (metric, profile)
        hpa_adopt_column(history->units, profile, metric);
}

static void keep_shared_metrics(hpa_history *history, hpa_pool *scratch, const char *name,
                                const hpa_profile *previous, const hpa_profile *profile)
{
    const char *reason = NULL, *lost = NULL;
    bool has_one = false;
    for (hpa_metric *metric = history->metrics; metric < history->metrics + history->metric_count;
         metric++) {
        if (*metric == HPA_NO_METRIC)
            continue;
        const char *own = hpa_why_not_comparable(scratch, previous, profile, *metric);
        lost = own && !lost ? hpa_metric_of(history->units, *metric)->name : lost;
        reason = reason ? reason : own;
        *metric = own ? HPA_NO_METRIC : *metric;
        has_one = has_one || !own;
    }
    if (!has_one)
        hpa_fail(history->pool, HPA_UNSUPPORTED, "cannot follow %s from %s to %s: %s", lost,
                 HPA_LAST(history->builds).name, name, reason);
    if (!hpa_same(profile->properties[HPA_PROPERTY_COMMAND],
                  history->units->properties[HPA_PROPERTY_COMMAND]))
        history->units->properties[HPA_PROPERTY_COMMAND] = NULL;
}

/* ---- The same site in each build ---- */

static uint32_t *site_with_key(hpa_history *history, const hpa_symbol *symbol)
{
    uint32_t key = hpa_intern(history->pool, &history->keys,
                              hpa_text_of(symbol->key ? symbol->key : symbol->name));
    if (key == history->site_of_key.count)
        HPA_PUSH(history->pool, history->site_of_key, HPA_NONE);
    return &history->site_of_key.items[key];
}

static void name_site(hpa_history *history, uint32_t site, const hpa_selection *selection,
                      hpa_symbol_id symbol)
{
    history->sites.items[site].name = kept(history, selection->symbols.items[symbol].name);
    history->sites.items[site].shown = kept(history, hpa_plain_name(selection, symbol));
    *site_with_key(history, &selection->symbols.items[symbol]) = site;
}

/* Gives each symbol the site of its match in the build before. */
static void carry_sites(hpa_history *history, hpa_pool *scratch, const hpa_selection *previous,
                        const hpa_selection *selection, uint32_t *sites)
{
    hpa_matching matching = hpa_match_functions(scratch, previous, selection);
    uint32_t *site_plus_one = HPA_NEW(scratch, uint32_t, matching.functions.count);
    for (hpa_symbol_id symbol = 0; symbol < previous->symbols.count; symbol++) {
        uint32_t *own = &site_plus_one[matching.function_of_symbol[HPA_OLD][symbol]];
        *own = *own ? *own : history->site_of_symbol.items[symbol] + 1;
    }
    for (hpa_symbol_id symbol = 0; symbol < selection->symbols.count; symbol++) {
        uint32_t function = matching.function_of_symbol[HPA_NEWER][symbol];
        uint32_t site = sites[symbol] = site_plus_one[function] - 1;
        const hpa_match *match = &matching.functions.items[function];
        if (site == HPA_NONE || match->relation == HPA_IN_PLACE
            || match->symbols[HPA_NEWER] != symbol)
            continue;
        const char *from = history->sites.items[site].shown;
        name_site(history, site, selection, symbol);
        if (match->relation == HPA_RENAMED)
            HPA_PUSH(history->pool, history->renamings,
                     (hpa_trend_rename){history->builds.count, site, from,
                                        history->sites.items[site].shown});
    }
}

/* A site that the build before lacked may be an older one that has come back. */
static void find_other_sites(hpa_history *history, hpa_pool *scratch,
                             const hpa_selection *selection, uint32_t *sites)
{
    bool *is_taken = HPA_NEW(scratch, bool, history->sites.count + selection->symbols.count);
    for (hpa_symbol_id symbol = 0; symbol < selection->symbols.count; symbol++)
        if (sites[symbol] != HPA_NONE)
            is_taken[sites[symbol]] = true;
    HPA_EACH (row, selection->rows) {
        hpa_symbol_id symbol = hpa_symbol_at(selection, row, 0);
        if (sites[symbol] != HPA_NONE)
            continue;
        uint32_t site = *site_with_key(history, &selection->symbols.items[symbol]);
        if (site == HPA_NONE || is_taken[site]) {
            site = (uint32_t)history->sites.count;
            HPA_PUSH(history->pool, history->sites, (hpa_followed_site){0});
            name_site(history, site, selection, symbol);
        }
        sites[symbol] = site;
        is_taken[site] = true;
    }
}

/* ---- Values ---- */

static void extend(const hpa_history *history, hpa_sparse_series *series, uint64_t value)
{
    if (value == series->value)
        return;
    hpa_append_varint(history->pool, &series->changes, history->builds.count - series->build);
    hpa_append_varint(history->pool, &series->changes, hpa_step_between(series->value, value));
    series->build = history->builds.count;
    series->value = value;
    series->highest = HPA_MAX(series->highest, value);
}

static void add_metric(hpa_history *history, hpa_pool *scratch, const hpa_selection *selection,
                       size_t index, hpa_build_totals *build)
{
    hpa_measure measure = hpa_measure_metric(scratch, selection, history->metrics[index]);
    uint64_t *values = HPA_NEW(scratch, uint64_t, history->sites.count);
    for (size_t row = 0; row < selection->rows.count; row++) {
        hpa_symbol_id symbol = hpa_symbol_at(selection, &selection->rows.items[row], 0);
        values[history->site_of_symbol.items[symbol]] += measure.values[row];
        build->start_up[index] += symbol == HPA_SYMBOL_STARTUP ? (double)measure.values[row] : 0;
    }
    for (size_t site = 0; site < history->sites.count; site++)
        extend(history, &history->sites.items[site].values[index], values[site]);
    build->totals[index] = (double)measure.total;
    build->variances[index] = hpa_total_variance(&measure);
}

static void add_symbols(hpa_history *history, hpa_pool *scratch)
{
    hpa_symbol_id *symbols = HPA_NEW(scratch, hpa_symbol_id, history->sites.count);
    for (size_t symbol = history->site_of_symbol.count; symbol-- > 0;)
        if (history->site_of_symbol.items[symbol] != HPA_NONE)
            symbols[history->site_of_symbol.items[symbol]] = (hpa_symbol_id)symbol;
    for (size_t site = 0; site < history->sites.count; site++)
        extend(history, &history->sites.items[site].symbols, symbols[site]);
}

void hpa_add_build(hpa_history *history, const char *name, const hpa_selection *previous,
                   const hpa_selection *selection)
{
    hpa_pool *scratch = hpa_pool_new(history->pool);
    size_t symbols = selection->symbols.count;
    uint32_t *sites = memset(HPA_NEW(scratch, uint32_t, symbols), 0xff, symbols * sizeof *sites);
    if (previous) {
        keep_shared_metrics(history, scratch, name, previous->profile, selection->profile);
        carry_sites(history, scratch, previous, selection, sites);
    } else {
        choose_metrics(history, selection->profile);
    }
    find_other_sites(history, scratch, selection, sites);
    history->site_of_symbol.count = 0;
    for (size_t symbol = 0; symbol < symbols; symbol++)
        HPA_PUSH(history->pool, history->site_of_symbol, sites[symbol]);

    hpa_build_totals build = {.name = kept(history, name)};
    HPA_EACH (label, selection->profile->metadata)
        if (!hpa_starts(hpa_text_of(label->key), "hpanalyze."))
            HPA_PUSH(history->pool, build.labels,
                     (hpa_label){kept(history, label->key), kept(history, label->value)});
    for (size_t index = 0; index < history->metric_count; index++)
        if (history->metrics[index] != HPA_NO_METRIC)
            add_metric(history, scratch, selection, index, &build);
    add_symbols(history, scratch);
    HPA_PUSH(history->pool, history->builds, build);
    hpa_pool_free(scratch);
}

void hpa_unpack_series(const hpa_history *history, const hpa_sparse_series *series, double *values)
{
    hpa_text rest = hpa_buffer_text(&series->changes);
    uint64_t value = 0, builds, step;
    size_t build = 0;
    while (hpa_take_varint(&rest, &builds) && hpa_take_varint(&rest, &step)) {
        while (builds--)
            values[build++] = (double)value;
        value = hpa_after_step(value, step);
    }
    while (build < history->builds.count)
        values[build++] = (double)value;
}

hpa_symbol_id hpa_symbol_in_build(const hpa_history *history, uint32_t site, size_t build)
{
    double *symbols = hpa_resize(history->pool, NULL, history->builds.count, sizeof *symbols);
    hpa_unpack_series(history, &history->sites.items[site].symbols, symbols);
    hpa_symbol_id symbol = (hpa_symbol_id)symbols[build];
    hpa_release(symbols);
    return symbol;
}
