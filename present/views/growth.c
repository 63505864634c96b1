#include "views/growth.h"

#include "model/sampling.h"
#include "render/data.h"
#include "render/sparkline.h"
#include "transform/dump_series.h"
#include "views/estimates.h"
#include "views/findings.h"
#include "views/site_table.h"

enum { SPARKLINE_COLUMNS = 12 };

static hpa_cell size_cell(const hpa_growth_result *growth, uint64_t bytes)
{
    hpa_cell cell = hpa_integer_cell(growth->pool, bytes);
    cell.text =
        hpa_amount_text(growth->pool, growth->selection->profile, HPA_IN_BYTES, (double)bytes);
    return cell;
}

static hpa_cell sparkline_cell(const hpa_growth_result *growth, const hpa_growth_entry *site)
{
    hpa_data_point *points = HPA_NEW(growth->pool, hpa_data_point, growth->run.snapshots);
    for (size_t i = 0; i < growth->snapshots.count; i++)
        points[i] =
            (hpa_data_point){(double)growth->snapshots.items[i].time, (double)site->sizes[i]};
    hpa_cell cell = hpa_text_cell(
        hpa_sparkline(growth->pool, points, growth->snapshots.count, SPARKLINE_COLUMNS));
    hpa_curve *curve = HPA_NEW(growth->pool, hpa_curve, 1);
    *curve = (hpa_curve){growth->snapshots, site->sizes};
    cell.role = HPA_IS_CURVE;
    cell.curve = curve;
    return cell;
}

/* Sampling noise can hide a rise that the curve seems to show. */
static bool seems_to_rise(const hpa_growth_result *growth, const hpa_growth_entry *site)
{
    uint64_t before = site->sizes[site->since];
    return growth->run.noise && hpa_same(site->shape, "levelled")
           && site->site.value > before + before / 4;
}

static const char *shape_text(const hpa_growth_result *growth, const hpa_growth_entry *site)
{
    return site->whole_sizes             ? "part grows"
           : site->has_step              ? "jump, grows"
           : seems_to_rise(growth, site) ? "may be noise"
                                         : site->shape;
}

static void add_row(hpa_table *table, const hpa_growth_result *growth, const hpa_growth_entry *site)
{
    hpa_pool *pool = table->pool;
    const hpa_profile *profile = growth->selection->profile;
    bool is_site = site->site.function != NULL, rises = site->rises_steadily;
    hpa_tone tone = rises ? HPA_PLAIN : HPA_FAINT;
    hpa_cell shape = hpa_text_cell(site->shape);
    shape.text = is_site ? shape_text(growth, site) : NULL;
    hpa_begin_row(table);
    hpa_add_cell(table, "shape", "Shape", 0,
                 hpa_cell_if(is_site, hpa_toned(rises ? HPA_STRONG : HPA_FAINT, shape)));
    hpa_add_cell(
        table, "rate", hpa_format(pool, "Per %s", growth->run.rate_per), HPA_RIGHT,
        hpa_cell_if(is_site, hpa_toned(tone, hpa_real_cell(pool, site->rate,
                                                           site->rise ? site->rate_text : ""))));
    hpa_add_cell(table, "first", "First", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(is_site, size_cell(growth, site->first)));
    hpa_add_cell(table, "last", "Last", HPA_RIGHT, size_cell(growth, site->site.value));
    hpa_add_margin_cell(table, profile, "margin", "Margin", site->site.value,
                        hpa_sampling_variance(profile, HPA_NONE, HPA_END_BYTES, site->site.value));
    hpa_add_cell(
        table, "steadiness", "Steady", HPA_RIGHT | HPA_OPTIONAL,
        hpa_cell_if(is_site, hpa_toned(tone, hpa_real_cell(pool, site->steadiness,
                                                           hpa_format(pool, "%.0f%%",
                                                                      100 * site->steadiness)))));
    hpa_add_cell(table, NULL, "Over time", 0,
                 is_site ? hpa_toned(tone, sparkline_cell(growth, site)) : (hpa_cell){0});
    hpa_add_site_cells(table, growth->selection, &site->site);
    hpa_add_cell(table, "value", NULL, 0, hpa_integer_cell(pool, site->site.value));
    hpa_add_cell(table, "blocks", NULL, 0,
                 hpa_cell_if(site->has_blocks, hpa_integer_cell(pool, site->site.blocks)));
    hpa_add_cell(table, "highest", NULL, 0, hpa_cell_if(is_site, size_cell(growth, site->highest)));
    hpa_add_cell(table, "rise", NULL, 0, hpa_cell_if(is_site, size_cell(growth, site->rise)));
    hpa_add_cell(table, "since", NULL, 0,
                 hpa_cell_if(is_site, hpa_time_cell(pool, profile,
                                                    growth->snapshots.items[site->since].time)));
    hpa_add_cell(table, "whole-site", NULL, 0,
                 site->whole_sizes ? size_cell(growth, site->whole_sizes[site->until])
                                   : (hpa_cell){0});
    hpa_add_cell(table, "under", NULL, 0, hpa_text_cell(site->under ? site->under->name : NULL));
    hpa_add_cell(table, "sizes", NULL, HPA_JSON_ONLY,
                 is_site ? hpa_list_cell(pool, site->sizes, growth->snapshots.count)
                         : (hpa_cell){0});
}

hpa_table *hpa_growth_table(const hpa_growth_result *growth)
{
    hpa_table *table = hpa_table_new(growth->pool);
    /* A row that is dropped again gives an empty table its columns. */
    add_row(table, growth,
            &(hpa_growth_entry){.site = {.cause = &(hpa_site_cause){0}, .count = 1}});
    hpa_drop_rows(table);
    const hpa_growth_entry *entry;
    for (size_t i = 0; (entry = hpa_growth_at(growth, i)); i++)
        add_row(table, growth, entry);
    hpa_shorten_lone_names(table, growth->selection);
    return table;
}

static const char *title_of(const hpa_growth_result *growth)
{
    hpa_pool *pool = growth->pool;
    const hpa_profile *profile = growth->selection->profile;
    const hpa_snapshots *all = &growth->snapshots;
    bool is_of_dumps = hpa_is_dump_series(profile);
    hpa_buffer title = {0};
    hpa_append_format(pool, &title, "growth over %s",
                      hpa_counted(pool, growth->spanned, is_of_dumps ? "dump" : "snapshot"));
    if (!hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], HPA_UNIT_DUMPS))
        hpa_append_format(
            pool, &title, " in %s",
            hpa_time_text(pool, profile, (double)(HPA_LAST(*all).time - all->items->time)));
    if (growth->run.skips_idle)
        hpa_append_string(pool, &title, ", until the program falls idle");
    else if (growth->run.skips_exit)
        hpa_append_string(pool, &title, ", without the frees at the exit");
    return hpa_buffer_string(pool, &title);
}

static void add_remarks(hpa_document *document, const hpa_input *input,
                        const hpa_growth_result *growth)
{
    if (!growth->run.steady_risers)
        hpa_add_paragraph(document, HPA_PLAIN, "No %s rises steadily.",
                          input->selection->is_filtered ? "selected site" : "site");
    uint64_t period = hpa_sampling_period(input->profile, HPA_END_BYTES);
    if (period)
        hpa_add_paragraph(document, HPA_FAINT,
                          "The profiler took a sample every %s, so a rise below %s may be noise.",
                          hpa_size(input->pool, (double)period),
                          hpa_size(input->pool, (double)growth->run.noise));
}

typedef struct {
    const hpa_growth_result *growth;
    const hpa_table *findings;
} growth_data;

static void write_json(hpa_json *json, const void *context)
{
    const hpa_growth_result *growth = ((const growth_data *)context)->growth;
    hpa_json_table(json, "findings", ((const growth_data *)context)->findings);
    hpa_json_array(json, "times");
    HPA_EACH (snapshot, growth->snapshots)
        hpa_json_cell(json, NULL,
                      hpa_time_cell(growth->pool, growth->selection->profile, snapshot->time));
    hpa_json_end_array(json);
}

hpa_document *hpa_growth_view(const hpa_input *input, const hpa_growth_result *growth)
{
    hpa_pool *pool = input->pool;
    hpa_document *document = hpa_start_document(input, title_of(growth));
    hpa_add_field(document->fields, "rate-unit", hpa_text_cell(growth->run.rate_unit));
    hpa_add_field(document->fields, "steady-risers",
                  hpa_integer_cell(pool, growth->run.steady_risers));
    document->data = hpa_growth_table(growth);
    document->data_key = "sites";
    hpa_add_table(document, document->data);
    growth_data *data = HPA_NEW(pool, growth_data, 1);
    *data = (growth_data){growth, hpa_add_findings(document, input, growth->findings, SIZE_MAX)};
    add_remarks(document, input, growth);
    document->write_json = write_json;
    document->context = data;
    return document;
}
