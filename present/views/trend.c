#include "views/trend.h"

#include "base/shell.h"
#include "render/data.h"
#include "render/sparkline.h"
#include "views/cause_cells.h"
#include "views/change.h"
#include "views/estimates.h"

#include <math.h>

enum { SPARKLINE_COLUMNS = 30, USUAL_BUILDS = 20 };

const char *hpa_trend_amount(hpa_pool *pool, const hpa_trend *trend, size_t metric, double value,
                             bool is_signed)
{
    hpa_dimension dimension = trend->dimensions[metric];
    value = round(value);
    return hpa_format(pool, "%s%s",
                      !is_signed  ? ""
                      : value < 0 ? "-"
                                  : "+",
                      dimension == HPA_IN_BLOCKS
                          ? hpa_rounded(pool, fabs(value))
                          : hpa_amount_text(pool, trend->units, dimension, fabs(value)));
}

static hpa_cell amount_cell(hpa_pool *pool, const hpa_trend *trend, size_t metric, double value,
                            bool is_signed)
{
    /* Adding 0 turns a negative zero into a plain one. */
    return (hpa_cell){.kind = HPA_CELL_NUMBER,
                      .text = hpa_trend_amount(pool, trend, metric, value, is_signed),
                      .data = hpa_format(pool, "%.0f", round(value) + 0.0)};
}

/* ---- Builds ---- */

/* Without the folder, unless that is what tells the builds apart. */
static const char *short_name(const hpa_trend *trend, size_t build)
{
    const hpa_trend_build *all = trend->builds.items;
    const char *name = hpa_base_name(all[build].name);
    size_t neighbour = build ? build - 1 : 1;
    bool is_shared =
        neighbour < trend->builds.count && hpa_same(name, hpa_base_name(all[neighbour].name));
    return is_shared ? all[build].name : name;
}

/* NULL for none. */
static const char *labels_text(hpa_pool *pool, const hpa_trend_build *build)
{
    hpa_buffer text = {0};
    for (const hpa_trend_label *label = build->labels;
         label && label < build->labels + build->label_count; label++)
        hpa_append_item(pool, &text, " ", hpa_format(pool, "%s=%s", label->key, label->value));
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

const char *hpa_build_text(hpa_pool *pool, const hpa_trend *trend, size_t build)
{
    const char *labels = labels_text(pool, hpa_trend_build_at(trend, build));
    return labels ? hpa_format(pool, "%s (%s)", short_name(trend, build), labels)
                  : short_name(trend, build);
}

static hpa_cell run_cell(const hpa_trend *trend, size_t build)
{
    hpa_cell cell = hpa_text_cell(trend->builds.items[build].name);
    cell.text = short_name(trend, build);
    return cell;
}

static void add_label_columns(hpa_table *table, const hpa_trend_build *build,
                              const hpa_interner *keys)
{
    HPA_EACH (key, keys->keys) {
        const char *value = NULL;
        for (const hpa_trend_label *label = build->labels;
             label && label < build->labels + build->label_count; label++)
            value = hpa_same(label->key, key->data) ? label->value : value;
        hpa_add_cell(table, hpa_format(table->pool, "label:%s", key->data), NULL, HPA_CSV_ONLY,
                     hpa_text_cell(value));
    }
}

/* "step in peak-bytes: Cache::insert", for the changes that begin at a build. NULL for none. */
static const char *changes_at(hpa_pool *pool, const hpa_trend *trend, size_t build,
                              bool names_metrics)
{
    hpa_buffer text = {0};
    hpa_interner listed = {0};
    HPA_EACH (change, trend->changes) {
        if (change->shift.first != build)
            continue;
        const char *item = hpa_format(
            pool, "%s%s%s%s%s", change->shift.last > build ? "drift" : "step",
            names_metrics ? " of " : "",
            names_metrics ? hpa_trend_metric_at(trend, change->metric)->name : "",
            change->short_name ? " in " : "", change->short_name ? change->short_name : "");
        size_t known = listed.keys.count;
        if (hpa_intern(pool, &listed, hpa_text_of(item)) == known)
            hpa_append_item(pool, &text, "; ", item);
    }
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}

hpa_table *hpa_trend_builds_table(hpa_pool *pool, const hpa_trend *trend, bool is_for_programs)
{
    hpa_interner keys = {0};
    HPA_EACH (build, trend->builds)
        for (const hpa_trend_label *label = build->labels;
             label && label < build->labels + build->label_count; label++)
            if (is_for_programs)
                hpa_intern(pool, &keys, hpa_text_of(label->key));
    hpa_table *table = hpa_table_new(pool);
    for (size_t i = 0; i < trend->builds.count; i++) {
        hpa_begin_row(table);
        hpa_add_cell(table, "build", "#", HPA_RIGHT, hpa_integer_cell(pool, i + 1));
        hpa_add_cell(table, "run", "Build", HPA_NAMES, run_cell(trend, i));
        hpa_add_cell(table, NULL, "Labels", HPA_CLIPPABLE,
                     hpa_text_cell(labels_text(pool, hpa_trend_build_at(trend, i))));
        add_label_columns(table, hpa_trend_build_at(trend, i), &keys);
        for (size_t metric = 0; metric < trend->metrics.count; metric++)
            if (hpa_trend_metric_at(trend, metric)->totals)
                hpa_add_cell(table, hpa_trend_metric_at(trend, metric)->name,
                             hpa_trend_metric_at(trend, metric)->name,
                             HPA_RIGHT | (metric ? HPA_OPTIONAL : 0),
                             amount_cell(pool, trend, metric,
                                         hpa_trend_metric_at(trend, metric)->totals[i], false));
        hpa_add_cell(table, "changes", "Begins here", HPA_CLIPPABLE | HPA_CSV_ONLY,
                     hpa_text_cell(changes_at(pool, trend, i, is_for_programs)));
    }
    return table;
}

/* ---- Metrics ---- */

/* The line starts at the lowest value, but spans at least a tenth of the highest, so that a change
 * of a few percent shows and noise stays flat. */
static const char *sparkline_of(hpa_pool *pool, const double *values, size_t count)
{
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = fmin(lowest, values[i]);
        highest = fmax(highest, values[i]);
    }
    hpa_data_point *points = HPA_NEW(pool, hpa_data_point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = (hpa_data_point){(double)i, values[i] - fmin(lowest, highest * 0.9)};
    return hpa_sparkline(pool, points, count, SPARKLINE_COLUMNS);
}

hpa_table *hpa_trend_metrics_table(hpa_pool *pool, const hpa_trend *trend)
{
    size_t count = trend->builds.count;
    hpa_table *table = hpa_table_new(pool);
    for (size_t metric = 0; metric < trend->metrics.count; metric++) {
        const double *totals = hpa_trend_metric_at(trend, metric)->totals;
        if (!totals)
            continue;
        double mean = 0, noise = hpa_trend_metric_at(trend, metric)->noise;
        for (size_t i = 0; i < count; i++)
            mean += totals[i] / (double)count;
        hpa_begin_row(table);
        hpa_add_cell(table, "metric", "Metric", 0,
                     hpa_text_cell(hpa_trend_metric_at(trend, metric)->name));
        hpa_add_cell(table, "unit", NULL, 0,
                     hpa_text_cell(hpa_trend_metric_at(trend, metric)->unit));
        hpa_add_cell(table, "first", "First", HPA_RIGHT,
                     amount_cell(pool, trend, metric, totals[0], false));
        hpa_add_cell(table, "last", "Last", HPA_RIGHT,
                     amount_cell(pool, trend, metric, totals[count - 1], false));
        hpa_cell noise_cell = amount_cell(pool, trend, metric, noise, false);
        noise_cell.text =
            round(noise) > 0 ? hpa_format(pool, "±%s", hpa_percent(pool, noise / mean)) : "none";
        hpa_add_cell(table, "noise", "Noise", HPA_RIGHT,
                     count < HPA_FEWEST_BUILDS_FOR_NOISE ? (hpa_cell){0} : noise_cell);
        hpa_add_cell(table, "flips", NULL, 0, hpa_flag_cell(trend->has_flips[metric], NULL));
        hpa_add_cell(table, NULL, "Over the builds", HPA_OPTIONAL,
                     hpa_text_cell(sparkline_of(pool, totals, count)));
    }
    return table;
}

/* ---- Changes ---- */

static void add_change_row(hpa_table *table, const hpa_trend *trend, const hpa_trend_change *change)
{
    hpa_pool *pool = table->pool;
    const hpa_shift *shift = &change->shift;
    bool is_drift = shift->last > shift->first;
    hpa_tone tone = shift->size > 0 ? HPA_BAD : HPA_GOOD;
    hpa_begin_row(table);
    hpa_cell build = hpa_integer_cell(pool, shift->first + 1), site = hpa_text_cell(change->name);
    build.text =
        is_drift ? hpa_format(pool, "%zu–%zu", shift->first + 1, shift->last + 1) : build.text;
    hpa_add_cell(table, "build", "#", HPA_RIGHT, build);
    hpa_add_cell(table, "run", "Began at", HPA_NAMES, run_cell(trend, shift->first));
    hpa_add_cell(table, NULL, "Labels", HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_text_cell(labels_text(pool, hpa_trend_build_at(trend, shift->first))));
    hpa_add_cell(table, "last-build", NULL, 0, hpa_integer_cell(pool, shift->last + 1));
    hpa_add_cell(table, "kind", "Kind", 0, hpa_text_cell(is_drift ? "drift" : "step"));
    hpa_add_cell(table, "metric", "Metric", 0,
                 hpa_text_cell(hpa_trend_metric_at(trend, change->metric)->name));
    hpa_add_cell(table, "size", "Size", HPA_RIGHT,
                 hpa_toned(tone, amount_cell(pool, trend, change->metric, shift->size, true)));
    hpa_add_cell(
        table, NULL, "Change", HPA_RIGHT | HPA_OPTIONAL,
        hpa_toned(tone, hpa_text_cell(hpa_change_percent(pool, fmax(round(change->before), 0),
                                                         change->before + shift->size))));
    hpa_add_cell(table, "before", NULL, 0,
                 amount_cell(pool, trend, change->metric, change->before, false));
    site.text = change->other_site_count
                    ? hpa_format(pool, "%s and %s", change->short_name,
                                 hpa_counted(pool, change->other_site_count, "other"))
                    : change->short_name;
    hpa_add_cell(table, "site", "Site", HPA_NAMES, site);
    hpa_add_cell(table, "site-size", NULL, 0,
                 hpa_cell_if(change->name,
                             amount_cell(pool, trend, change->metric, change->site_size, true)));
    hpa_add_line_cells(table, hpa_cause_or_none(change->cause));
    hpa_add_cell(table, "caller", NULL, 0, hpa_text_cell(hpa_cause_or_none(change->cause)->caller));
    hpa_add_caller_cells(table, hpa_cause_or_none(change->cause), "Called from");
}

hpa_table *hpa_trend_changes_table(hpa_pool *pool, const hpa_trend *trend)
{
    hpa_table *table = hpa_table_new(pool);
    HPA_EACH (change, trend->changes)
        add_change_row(table, trend, change);
    return table;
}

/* The largest rise in the first metric that has one; else the first change. */
static const hpa_trend_change *main_change(const hpa_trend *trend)
{
    const hpa_trend_change *main = trend->changes.items;
    HPA_EACH (change, trend->changes)
        if (change->shift.size > 0
            && (main->shift.size < 0 || change->metric < main->metric
                || (change->metric == main->metric && change->shift.size > main->shift.size)))
            main = change;
    return main;
}

const char *hpa_trend_headline(hpa_pool *pool, const hpa_trend *trend)
{
    if (trend->builds.count == 1)
        return "The history has one build so far. `growth` follows memory within one run.";
    if (!trend->changes.count)
        return trend->threshold > 0
                   ? hpa_format(pool, "No step or drift of %s%% or more stands out from the noise.",
                                hpa_decimal(pool, trend->threshold))
                   : "No step or drift stands out from the noise.";
    const hpa_trend_change *change = main_change(trend);
    const hpa_shift *shift = &change->shift;
    const char *when = hpa_build_text(pool, trend, shift->first);
    return hpa_format(
        pool, "%s %s by %s %s%s.", hpa_trend_metric_at(trend, change->metric)->name,
        shift->size > 0 ? "rose" : "fell",
        hpa_trend_amount(pool, trend, change->metric, shift->size, false),
        shift->last > shift->first
            ? hpa_format(pool, "over %zu builds from %s", shift->last + 1 - shift->first, when)
            : hpa_format(pool, "at %s", when),
        !change->short_name
            ? ""
            : hpa_format(
                pool, ", %s %s", change->site_size / shift->size > 0.5 ? "in" : "most in",
                hpa_cause_phrase(pool, change->short_name, hpa_cause_or_none(change->cause))));
}

const char *hpa_trend_title(const hpa_trend *trend)
{
    const char *command = trend->units->properties[HPA_PROPERTY_COMMAND];
    return command ? command : "Trend";
}

const char *hpa_trend_extent(hpa_pool *pool, const hpa_trend *trend)
{
    size_t count = trend->builds.count;
    return count == 1 ? hpa_format(pool, "1 build, %s", short_name(trend, 0))
                      : hpa_format(pool, "%s, from %s to %s", hpa_counted(pool, count, "build"),
                                   short_name(trend, 0), short_name(trend, count - 1));
}

/* ---- The document ---- */

typedef struct {
    hpa_pool *pool;
    const hpa_trend *trend;
} trend_context;

static void write_labels(hpa_json *json, const hpa_trend_build *build)
{
    hpa_json_object(json, "labels");
    for (const hpa_trend_label *label = build->labels;
         label && label < build->labels + build->label_count; label++)
        hpa_json_string(json, label->key, label->value);
    hpa_json_end_object(json);
}

static void write_changes(hpa_json *json, hpa_pool *pool, const hpa_trend *trend)
{
    const hpa_table *table = hpa_trend_changes_table(pool, trend);
    hpa_json_array(json, "changes");
    for (size_t i = 0; i < trend->changes.count; i++) {
        const hpa_trend_change *change = &trend->changes.items[i];
        hpa_json_object(json, NULL);
        hpa_json_row(json, table, i);
        write_labels(json, hpa_trend_build_at(trend, change->shift.first));
        hpa_json_array(json, "other-sites");
        for (size_t other = 0; other < change->other_site_count; other++)
            hpa_json_string(json, NULL, hpa_trend_site_at(trend, change->other_sites[other])->name);
        hpa_json_end_array(json);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

static void write_json(hpa_json *json, const void *context)
{
    const trend_context *self = context;
    const hpa_trend *trend = self->trend;
    hpa_json_table(json, "metrics", hpa_trend_metrics_table(self->pool, self->trend));
    write_changes(json, self->pool, self->trend);
    hpa_json_array(json, "renames");
    HPA_EACH (renaming, trend->renames) {
        hpa_json_object(json, NULL);
        hpa_json_integer(json, "build", renaming->build + 1);
        hpa_json_string(json, "run", trend->builds.items[renaming->build].name);
        hpa_json_string(json, "from", renaming->from);
        hpa_json_string(json, "to", renaming->to);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
    const hpa_table *builds = hpa_trend_builds_table(self->pool, self->trend, true);
    hpa_json_array(json, "builds");
    for (size_t i = 0; i < trend->builds.count; i++) {
        hpa_json_object(json, NULL);
        hpa_json_row(json, builds, i);
        write_labels(json, hpa_trend_build_at(trend, i));
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

static const hpa_table *make_data(const void *context)
{
    const trend_context *self = context;
    return hpa_trend_builds_table(self->pool, self->trend, true);
}

static const char *diff_command(hpa_pool *pool, const hpa_trend *trend,
                                const hpa_named_options *repeated)
{
    const hpa_trend_change *change = main_change(trend);
    const hpa_trend_build *builds = trend->builds.items;
    hpa_input pair = {.pool = pool,
                      .repeated = *repeated,
                      .operands = hpa_format(
                          pool, "%s %s", hpa_shell_path(pool, builds[change->shift.first - 1].name),
                          hpa_shell_path(pool, builds[change->shift.last].name))};
    return hpa_command_line(
        &pair, "diff",
        (hpa_named_option){change->metric || trend->has_chosen_metric ? "metric" : NULL,
                           hpa_trend_metric_at(trend, change->metric)->name});
}

/* Says what was taken for noise, so that "no step" is not read as "no difference". */
static void add_noise_remarks(hpa_document *document, const hpa_trend *trend, size_t metric)
{
    static const double NOTABLE_SHARE = 0.05;
    const hpa_trend_metric *entry = hpa_trend_metric_at(trend, metric);
    const char *site = trend->flipping_sites[metric];
    if (trend->has_flips[metric]) {
        hpa_add_paragraph(document, HPA_PLAIN,
                          "%s keeps flipping between levels%s%s, which is treated as noise.",
                          entry->name, site ? " in " : "", site ? site : "");
        return;
    }
    HPA_EACH (change, trend->changes)
        if (change->metric == metric)
            return;
    double first = entry->totals[0], last = entry->totals[trend->builds.count - 1];
    if (entry->noise > 0 && first > 0
        && fabs(last - first) >= first * fmax(NOTABLE_SHARE, trend->threshold / 100))
        hpa_add_paragraph(document, HPA_PLAIN,
                          "%s changed by %s from the first build to the last, but these builds are "
                          "too few or too noisy to show whether that is real.",
                          entry->name, hpa_change_percent(document->pool, first, last));
}

void hpa_add_trend_remarks(hpa_document *document, const hpa_trend *trend)
{
    enum { MOST_RENAMINGS = 3 };
    for (size_t metric = 0; metric < trend->metrics.count; metric++)
        if (hpa_trend_metric_at(trend, metric)->totals)
            add_noise_remarks(document, trend, metric);
    for (size_t i = 0; i < HPA_MIN(trend->renames.count, MOST_RENAMINGS); i++) {
        const hpa_trend_rename *renaming = hpa_trend_rename_at(trend, i);
        hpa_add_paragraph(document, HPA_FAINT, "%s is called %s from %s on; that is no change.",
                          renaming->from, renaming->to, short_name(trend, renaming->build));
    }
    if (trend->renames.count > MOST_RENAMINGS)
        hpa_add_paragraph(
            document, HPA_FAINT, "JSON lists %s.",
            hpa_counted(document->pool, trend->renames.count - MOST_RENAMINGS, "more rename"));
    if (trend->builds.count > 1 && trend->builds.count < HPA_FEWEST_BUILDS_FOR_NOISE)
        hpa_add_paragraph(document, HPA_FAINT,
                          "With fewer than %d builds, noise cannot be told from a change.",
                          HPA_FEWEST_BUILDS_FOR_NOISE);
}

hpa_document *hpa_trend_view(hpa_pool *pool, const hpa_trend *trend, hpa_row_limits limits,
                             const hpa_named_options *repeated)
{
    size_t count = trend->builds.count;
    hpa_document *document = hpa_document_new(pool);
    hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_TITLE,
                                        .text = hpa_trend_title(trend),
                                        .detail = hpa_trend_extent(pool, trend)});
    hpa_mark_estimates(document, trend->units);
    hpa_add_table(document, hpa_trend_metrics_table(pool, trend));
    size_t most = (size_t)hpa_setting_or(limits.top, USUAL_BUILDS);
    if (!most || count <= most)
        hpa_add_table(document, hpa_trend_builds_table(pool, trend, false));
    if (trend->changes.count) {
        hpa_add_table(document, hpa_trend_changes_table(pool, trend));
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_FINDING,
                                  .tone = main_change(trend)->shift.size > 0 ? HPA_BAD : HPA_PLAIN,
                                  .text = hpa_trend_headline(pool, trend),
                                  .detail = diff_command(pool, trend, repeated)});
    } else {
        hpa_add_paragraph(document, HPA_PLAIN, "%s", hpa_trend_headline(pool, trend));
    }
    hpa_add_trend_remarks(document, trend);

    trend_context *context = HPA_NEW(pool, trend_context, 1);
    *context = (trend_context){pool, trend};
    document->write_json = write_json;
    document->make_data = make_data;
    document->context = context;
    return document;
}
