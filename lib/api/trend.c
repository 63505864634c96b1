#include "analysis/trend.h"

#include "api/entries.h"
#include "api/handle.h"

static void *make_trend(hpa_pool *pool, const void *arguments)
{
    static const double USUAL_THRESHOLD = 1;
    const hpa_options *options = arguments;
    const char *metric = options->choices[0].metric;
    hpa_trend *self = HPA_NEW(pool, hpa_trend, 1);
    self->pool = pool;
    self->threshold = hpa_setting_or(options->threshold, USUAL_THRESHOLD);
    self->history = hpa_history_new(pool, metric ? hpa_copy(pool, hpa_text_of(metric)) : NULL);
    return self;
}

hpa_trend_result *hpa_trend_new(const hpa_options *options, hpa_error *error)
{
    return hpa_make_handle(make_trend, hpa_options_or_defaults(options), error);
}

typedef struct {
    hpa_trend *trend;
    const char *name;
    size_t index;
    const hpa_selection *before, *after;
} trend_call;

static void add_build(hpa_pool *pool, void *argument)
{
    const trend_call *call = argument;
    hpa_history *history = call->trend->history;
    if (call->trend->is_finished)
        hpa_fail(pool, HPA_UNSUPPORTED, "the trend is finished, and takes no more builds");
    if (!call->before != !history->builds.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "each build but the first needs the selection of the one before it");
    if (call->before && call->before->symbols.count != history->site_of_symbol.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "the previous selection is not the one that was added last");
    hpa_add_build(history, call->name, call->before, call->after);
}

bool hpa_trend_add(hpa_trend_result *trend, const char *name, const hpa_selection *previous,
                   const hpa_selection *selection, hpa_error *error)
{
    return hpa_run(
        add_build,
        &(trend_call){.trend = trend, .name = name, .before = previous, .after = selection}, error);
}

static void finish(hpa_pool *pool, void *argument)
{
    hpa_trend *self = argument;
    if (!self->history->builds.count)
        hpa_fail(pool, HPA_UNSUPPORTED, "a trend needs at least one build");
    if (!self->is_finished)
        *self = hpa_trend_of(self->pool, self->history, self->threshold);
}

bool hpa_trend_finish(hpa_trend_result *trend, hpa_error *error)
{
    return hpa_run(finish, trend, error);
}

static void explain(hpa_pool *pool, void *argument)
{
    const trend_call *call = argument;
    hpa_trend_change *change = HPA_ITEM_AT(call->trend->changes, call->index);
    if (!change)
        hpa_fail(pool, HPA_UNSUPPORTED, "the trend has no change %zu", call->index);
    hpa_explain_change(call->trend->history, change, call->before, call->after);
}

bool hpa_trend_explain(hpa_trend_result *trend, size_t index, const hpa_selection *before,
                       const hpa_selection *after, hpa_error *error)
{
    return hpa_run(explain,
                   &(trend_call){.trend = trend, .index = index, .before = before, .after = after},
                   error);
}

const hpa_trend_change *hpa_trend_at(const hpa_trend_result *trend, size_t index)
{
    return HPA_ITEM_AT(trend->changes, index);
}

const hpa_trend_metric *hpa_trend_metric_at(const hpa_trend_result *trend, size_t index)
{
    return HPA_ITEM_AT(trend->metrics, index);
}

const hpa_trend_build *hpa_trend_build_at(const hpa_trend_result *trend, size_t index)
{
    return HPA_ITEM_AT(trend->builds, index);
}

const hpa_trend_site *hpa_trend_site_at(const hpa_trend_result *trend, size_t index)
{
    return HPA_ITEM_AT(trend->sites, index);
}

const hpa_trend_rename *hpa_trend_rename_at(const hpa_trend_result *trend, size_t index)
{
    return HPA_ITEM_AT(trend->renames, index);
}

bool hpa_trend_site_values(const hpa_trend_result *trend, size_t site, size_t metric,
                           double *values)
{
    if (site >= trend->sites.count || metric >= trend->metrics.count
        || !trend->metrics.items[metric].totals)
        return false;
    hpa_unpack_series(trend->history, &trend->history->sites.items[site].values[metric], values);
    return true;
}

void hpa_trend_free(hpa_trend_result *trend)
{
    if (trend)
        hpa_pool_free(trend->pool);
}
