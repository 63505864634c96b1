#include "views/growth.h"

#include "analysis/findings_growth.h"
#include "model/sampling.h"
#include "render/data.h"
#include "render/sparkline.h"
#include "transform/dump_series.h"
#include "views/estimates.h"
#include "views/site_table.h"

enum { USUAL_SITES = 12, SPARKLINE_COLUMNS = 12 };

static hpa_cell size_cell(const hpa_heap_growth *growth, uint64_t bytes)
{
    hpa_cell cell = hpa_integer_cell(growth->pool, bytes);
    cell.text =
        hpa_amount_text(growth->pool, growth->selection->profile, HPA_IN_BYTES, (double)bytes);
    return cell;
}

static hpa_cell sparkline_cell(const hpa_heap_growth *growth, const hpa_site_growth *site)
{
    hpa_data_point points[HPA_MOST_SHAPE_POINTS];
    for (size_t i = 0; i < growth->snapshots.count; i++)
        points[i] =
            (hpa_data_point){(double)growth->snapshots.items[i].time, (double)site->values[i]};
    hpa_cell cell = hpa_text_cell(
        hpa_sparkline(growth->pool, points, growth->snapshots.count, SPARKLINE_COLUMNS));
    hpa_curve *curve = HPA_NEW(growth->pool, hpa_curve, 1);
    *curve = (hpa_curve){growth->snapshots, site->values};
    cell.role = HPA_IS_CURVE;
    cell.curve = curve;
    return cell;
}

/* With a `folded` count, the row is the remainder. */
static void add_row(hpa_table *table, const hpa_heap_growth *growth, const hpa_site_growth *site,
                    size_t folded)
{
    hpa_pool *pool = table->pool;
    const hpa_profile *profile = growth->selection->profile;
    bool is_site = !folded, rises = is_site && hpa_rises_steadily(site->shape);
    hpa_tone tone = rises ? HPA_PLAIN : HPA_FAINT;
    hpa_rate_words rate = hpa_rate_in_words(pool, profile, site->rate);
    hpa_cell shape = hpa_text_cell(hpa_shape_names[site->shape]);
    shape.text = site->whole ? "part grows" : shape.text;
    hpa_begin_row(table);
    hpa_add_cell(table, "shape", "Shape", 0,
                 hpa_cell_if(is_site, hpa_toned(rises ? HPA_STRONG : HPA_FAINT, shape)));
    hpa_add_cell(
        table, "rate", hpa_format(pool, "Per %s", rate.per), HPA_RIGHT,
        hpa_cell_if(is_site,
                    hpa_toned(tone, hpa_real_cell(pool, hpa_rate_per_unit(profile, site->rate),
                                                  rate.amount))));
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
    hpa_add_site_cells(table, growth->selection, &site->site, folded);
    hpa_add_cell(table, "value", NULL, 0, hpa_integer_cell(pool, site->site.value));
    hpa_add_cell(table, "blocks", NULL, 0,
                 hpa_cell_if(is_site && hpa_has_allocations(&growth->snapshots.items[site->until]),
                             hpa_integer_cell(pool, site->site.blocks)));
    hpa_add_cell(table, "highest", NULL, 0, hpa_cell_if(is_site, size_cell(growth, site->highest)));
    hpa_add_cell(table, "rise", NULL, 0, hpa_cell_if(is_site, size_cell(growth, site->rise)));
    hpa_add_cell(table, "since", NULL, 0,
                 hpa_cell_if(is_site, hpa_time_cell(pool, profile,
                                                    growth->snapshots.items[site->since].time)));
    hpa_add_cell(table, "whole-site", NULL, 0,
                 site->whole ? size_cell(growth, site->whole[site->until]) : (hpa_cell){0});
    hpa_add_cell(
        table, "under", NULL, 0,
        hpa_text_cell(site->under ? growth->selection->symbols.items[site->under].name : NULL));
    hpa_add_cell(table, "sizes", NULL, HPA_JSON_ONLY,
                 is_site ? hpa_list_cell(pool, site->values, growth->snapshots.count)
                         : (hpa_cell){0});
}

/* Moves the sites that never reach the threshold to the end, and counts the others. A steady riser
 * stays whatever its share, unless the user set the threshold. */
static size_t put_small_sites_last(hpa_heap_growth *growth, hpa_row_limits limits)
{
    static const double USUAL_THRESHOLD = 0.5;
    double threshold = hpa_cutoff_of(limits, USUAL_THRESHOLD, 0).threshold;
    uint64_t peak = hpa_largest_snapshot(&growth->snapshots, true)->heap;
    HPA_VEC(hpa_site_growth) small = {0};
    size_t kept = 0;
    HPA_EACH (site, growth->sites) {
        if (hpa_reaches(site->highest, peak, threshold)
            || (!limits.threshold.is_given && hpa_rises_steadily(site->shape)))
            growth->sites.items[kept++] = *site;
        else
            HPA_PUSH(growth->pool, small, *site);
    }
    for (size_t i = 0; i < small.count; i++)
        growth->sites.items[kept + i] = small.items[i];
    return kept;
}

hpa_table *hpa_growth_table(hpa_heap_growth *growth, hpa_row_limits limits)
{
    size_t shown = put_small_sites_last(growth, limits),
           top = hpa_cutoff_of(limits, 0, USUAL_SITES).top;
    shown = top ? HPA_MIN(shown, top) : shown;
    hpa_describe_growth(growth, shown);
    hpa_table *table = hpa_table_new(growth->pool);
    hpa_site_growth rest = {0};
    add_row(table, growth, &rest, 1);
    hpa_drop_rows(table);
    for (size_t i = 0; i < growth->sites.count; i++) {
        if (i < shown)
            add_row(table, growth, &growth->sites.items[i], 0);
        else
            rest.site.value += growth->sites.items[i].site.value;
    }
    if (shown < growth->sites.count)
        add_row(table, growth, &rest, growth->sites.count - shown);
    hpa_shorten_lone_names(table, growth->selection);
    return table;
}

static const char *title_of(const hpa_heap_growth *growth)
{
    hpa_pool *pool = growth->pool;
    const hpa_profile *profile = growth->selection->profile;
    const hpa_snapshots *all = &growth->snapshots;
    bool is_of_dumps = hpa_is_dump_series(profile);
    hpa_buffer title = {0};
    hpa_append_format(pool, &title, "growth over %s",
                      hpa_counted(pool, all->count, is_of_dumps ? "dump" : "detailed snapshot"));
    if (!hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], HPA_UNIT_DUMPS))
        hpa_append_format(
            pool, &title, " in %s",
            hpa_time_text(pool, profile, (double)(HPA_LAST(*all).time - all->items->time)));
    if (growth->skips_idle)
        hpa_append_string(pool, &title, ", until the program falls idle");
    else if (growth->skips_exit)
        hpa_append_string(pool, &title, ", without the frees at the exit");
    return hpa_buffer_string(pool, &title);
}

/* What to focus on, to see the rise of a site. */
static hpa_symbol_id focus_for(const hpa_heap_growth *growth, hpa_symbol_id symbol)
{
    HPA_EACH (site, growth->sites)
        if (site->site.symbol == symbol && site->under)
            return site->under;
    return symbol;
}

static void add_verdict(hpa_document *document, const hpa_input *input,
                        const hpa_heap_growth *growth)
{
    hpa_finder finder = {
        .pool = input->pool, .selection = input->selection, .profile = input->profile};
    hpa_find_in_growth(&finder, growth);
    HPA_EACH (finding, finder.findings)
        hpa_add_block(
            document,
            (hpa_block){.kind = HPA_BLOCK_FINDING,
                        .tone = finding->is_urgent ? HPA_BAD : HPA_PLAIN,
                        .text = finding->message,
                        .detail = hpa_command_line(
                            input, "timeline",
                            hpa_focus_option(&finder, focus_for(growth, finding->symbol)))});
    if (!growth->risers)
        hpa_add_paragraph(document, HPA_PLAIN, "No %s rises steadily.",
                          input->selection->is_filtered ? "selected site" : "site");
    uint64_t period = hpa_sampling_period(input->profile, HPA_END_BYTES);
    if (period)
        hpa_add_paragraph(document, HPA_FAINT,
                          "With a sample every %s, a rise below %s cannot be told from noise.",
                          hpa_size(input->pool, (double)period),
                          hpa_size(input->pool, HPA_LEAST_VISIBLE_PERIODS * (double)period));
}

static void write_json(hpa_json *json, const void *context)
{
    const hpa_heap_growth *growth = context;
    hpa_json_array(json, "times");
    HPA_EACH (snapshot, growth->snapshots)
        hpa_json_cell(json, NULL,
                      hpa_time_cell(growth->pool, growth->selection->profile, snapshot->time));
    hpa_json_end_array(json);
}

hpa_document *hpa_growth_view(const hpa_input *input, hpa_row_limits limits)
{
    hpa_pool *pool = input->pool;
    hpa_heap_growth *growth = HPA_NEW(pool, hpa_heap_growth, 1);
    *growth = hpa_heap_growth_of(pool, input->selection, 0);
    if (!hpa_has_enough_snapshots(growth))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s", hpa_too_few_snapshots_text(pool, growth));

    hpa_document *document = hpa_start_document(input, title_of(growth));
    hpa_add_field(
        document->fields, "rate-unit",
        hpa_text_cell(hpa_format(pool, "%s/%s", hpa_unit_name(pool, input->profile, HPA_IN_BYTES),
                                 hpa_growth_unit(input->profile))));
    hpa_add_field(document->fields, "steady-risers", hpa_integer_cell(pool, growth->risers));
    document->data = hpa_growth_table(growth, limits);
    document->data_key = "sites";
    hpa_add_table(document, document->data);
    add_verdict(document, input, growth);
    document->write_json = write_json;
    document->context = growth;
    return document;
}
