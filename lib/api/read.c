/* The public calls that read a profile. */
#include "readers/read.h"

#include "analysis/budget.h"
#include "api/options.h"
#include "base/option_name.h"
#include "debuginfo/resolve.h"
#include "model/column.h"
#include "model/copy.h"
#include "model/rss_metric.h"
#include "transform/redact.h"

/* The input is `path`, or else `descriptor`. */
typedef struct {
    const char *path, *name;
    int descriptor;
    const hpa_options *options;
    hpa_profile *profile;
} read_call;

/* Applies the options that choose a part of the run, or a metric that has to be worked out. */
static void apply_choices(hpa_pool *pool, hpa_profile *profile, const hpa_options *options)
{
    const char *metric = options->choices[0].metric;
    if (metric && !hpa_find_rss_metric(metric, &(hpa_rss_metric){0}))
        hpa_column_named(pool, profile, hpa_text_of(metric));
    if (options->has_span)
        hpa_narrow_to_span(pool, profile, options->span);
    hpa_add_rss_column(pool, profile, metric);
    hpa_take_moments(pool, profile, options->reading.moments, options->reading.moment_count);
}

static void read_task(hpa_pool *pool, void *argument)
{
    read_call *call = argument;
    hpa_read_options own = call->options->reading;
    HPA_EACH (budget, call->options->budgets)
        own.keeps_events |= hpa_budget_needs_events(budget, &call->options->selecting);
    const hpa_read_options *reading = &own;
    call->profile = call->path ? hpa_read(pool, call->path, reading)
                               : hpa_read_descriptor(pool, call->name, call->descriptor, reading);
    apply_choices(pool, call->profile, call->options);
    hpa_resolve_addresses(pool, call->profile, &call->options->debuginfo);
    if (call->options->redacts)
        hpa_redact(pool, call->profile);
    hpa_pool_detach(call->profile->pool);
}

static hpa_profile *read_profile(read_call call, hpa_error *error)
{
    return hpa_run(read_task, &call, error) ? call.profile : NULL;
}

hpa_profile *hpa_profile_read_path(const char *path, const hpa_options *options, hpa_error *error)
{
    return read_profile((read_call){.path = path, .options = hpa_options_or_defaults(options)},
                        error);
}

hpa_profile *hpa_profile_read_descriptor(int descriptor, const char *name,
                                         const hpa_options *options, hpa_error *error)
{
    return read_profile((read_call){.name = name,
                                    .descriptor = descriptor,
                                    .options = hpa_options_or_defaults(options)},
                        error);
}

hpa_profile *hpa_profile_read_events(const char *path, hpa_event_callback *callback, void *context,
                                     hpa_error *error)
{
    hpa_options options = {.reading.listener = {callback, context}};
    return read_profile((read_call){.path = path, .options = &options}, error);
}

hpa_profile *hpa_profile_read(const char *path, hpa_error *error)
{
    return hpa_profile_read_path(path, NULL, error);
}

typedef struct {
    const hpa_profile *whole;
    const hpa_options *options;
    hpa_profile *span;
} span_call;

static void span_task(hpa_pool *pool, void *argument)
{
    span_call *call = argument;
    if (!call->options->has_span)
        hpa_fail(pool, HPA_UNSUPPORTED, "a span needs %s", hpa_option_name(pool, "between"));
    call->span = hpa_copy_of_figures(pool, call->whole);
    apply_choices(pool, call->span, call->options);
    hpa_pool_detach(call->span->pool);
}

hpa_profile *hpa_profile_span(const hpa_profile *profile, const hpa_options *options,
                              hpa_error *error)
{
    span_call call = {profile, hpa_options_or_defaults(options), NULL};
    return hpa_run(span_task, &call, error) ? call.span : NULL;
}
