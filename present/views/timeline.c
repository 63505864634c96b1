#include "views/timeline.h"

#include "measure/series.h"
#include "render/data.h"
#include "views/rate_timeline.h"

enum { USUAL_BANDS = 4, USUAL_THRESHOLD = 1 };

typedef struct {
    const hpa_input *input;
    hpa_bands bands;
    hpa_spacetime spacetime;
    bool has_overhead, has_rss;
} timeline;

static void add_band_cells(hpa_table *table, const timeline *self, size_t index)
{
    const hpa_bands *bands = &self->bands;
    hpa_numbers values = {0};
    for (size_t band = 0; band <= bands->sites.count; band++) {
        const hpa_symbol *site =
            band < bands->sites.count
                ? &self->input->selection->symbols.items[bands->sites.items[band]]
                : NULL;
        HPA_PUSH(table->pool, values, hpa_band_value(bands, index, band));
        hpa_add_cell(table, site ? site->name : "other-bytes", site ? site->shown : "Other",
                     HPA_RIGHT | HPA_NAMES | HPA_CSV_ONLY,
                     hpa_integer_cell(table->pool, HPA_LAST(values)));
    }
    hpa_add_cell(table, "site-bytes", NULL, HPA_JSON_ONLY,
                 hpa_list_cell(table->pool, values.items, bands->sites.count));
    hpa_release(values.items);
}

static void add_row(hpa_table *table, const timeline *self, const hpa_snapshot *snapshot,
                    bool is_peak)
{
    hpa_pool *pool = table->pool;
    const hpa_profile *profile = self->input->profile;
    const char *time_title = table->columns.count
                                 ? NULL
                                 : hpa_format(pool, "Time (%s)",
                                              profile->properties[HPA_PROPERTY_TIME_UNIT]
                                                  ? profile->properties[HPA_PROPERTY_TIME_UNIT]
                                                  : "?");
    const char *remark = is_peak ? "peak" : snapshot->marked_peak ? "marked as the peak" : NULL;
    hpa_tone tone = is_peak ? HPA_STRONG : HPA_PLAIN;
    hpa_begin_row(table);
    hpa_add_cell(table, "snapshot", "#", HPA_RIGHT, hpa_integer_cell(pool, snapshot->number));
    hpa_add_cell(table, "time", time_title, HPA_RIGHT,
                 hpa_time_cell(pool, profile, snapshot->time - snapshot->clock_rewind));
    hpa_add_cell(
        table, NULL, "Total (B)", HPA_RIGHT | HPA_OPTIONAL,
        hpa_cell_if(self->has_overhead,
                    hpa_integer_cell(pool, snapshot->heap + snapshot->extra + snapshot->stacks)));
    hpa_add_cell(table, "heap-bytes", "Heap (B)", HPA_RIGHT,
                 hpa_toned(tone, hpa_integer_cell(pool, snapshot->heap)));
    hpa_add_cell(table, "extra-bytes", "Overhead (B)", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(self->has_overhead, hpa_integer_cell(pool, snapshot->extra)));
    hpa_add_cell(table, "stack-bytes", "Stacks (B)", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(self->has_overhead, hpa_integer_cell(pool, snapshot->stacks)));
    hpa_add_cell(table, "detailed", self->bands.values ? NULL : "Tree", 0,
                 hpa_flag_cell(snapshot->detailed, "yes"));
    hpa_add_cell(table, "marked-peak", NULL, 0, hpa_flag_cell(snapshot->marked_peak, NULL));
    if (self->has_rss)
        hpa_add_cell(table, "rss-bytes", "RSS (B)", HPA_RIGHT,
                     hpa_cell_if(snapshot->has_rss, hpa_integer_cell(pool, snapshot->rss)));
    if (self->bands.values)
        add_band_cells(table, self, (size_t)(snapshot - self->bands.snapshots.items));
    hpa_add_cell(table, NULL, "", HPA_OPTIONAL, hpa_toned(tone, hpa_text_cell(remark)));
}

/* With --top, the largest snapshots, still in their order. */
static bool *shown_snapshots(const hpa_input *input, hpa_snapshots series, size_t top)
{
    bool *is_shown = HPA_NEW(input->pool, bool, series.count);
    hpa_ranking ranking = {0};
    HPA_EACH (snapshot, series)
        HPA_PUSH(input->pool, ranking, (hpa_ranked){snapshot->heap, (uint32_t)ranking.count});
    if (top)
        HPA_SORT(ranking, hpa_by_rank);
    for (size_t rank = 0; rank < ranking.count && (!top || rank < top); rank++)
        is_shown[ranking.items[rank].id] = true;
    return is_shown;
}

static void write_json(hpa_json *json, const void *context)
{
    const timeline *self = context;
    hpa_json_object(json, "spacetime");
    hpa_json_real(json, "heap", self->spacetime.heap);
    if (self->has_overhead) {
        hpa_json_real(json, "extra", self->spacetime.extra);
        hpa_json_real(json, "stacks", self->spacetime.stacks);
    }
    hpa_json_end_object(json);
    if (!self->bands.values)
        return;
    hpa_json_array(json, "sites");
    HPA_EACH (site, self->bands.sites) {
        hpa_json_object(json, NULL);
        hpa_json_symbol(json, self->input->selection, *site);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

void hpa_require_timeline_view(const hpa_input *input, const hpa_timeline_options *options)
{
    hpa_pool *pool = input->pool;
    hpa_require_timeline(pool, input->profile);
    const char *metric = options->choice.metric;
    if (metric
        && !hpa_matches_any("spacetime|peak-bytes",
                            hpa_metric_of(input->profile, hpa_column_named(pool, input->profile,
                                                                           hpa_text_of(metric)))
                                ->name))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "a timeline shows live bytes and their spacetime, or the rate of total-bytes or "
                 "total-blocks, not %s",
                 metric);
    if ((options->by_site || input->selection->is_filtered)
        && !hpa_largest_snapshot(&input->profile->snapshots, true))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "no snapshot of this profile is detailed, so none is known by stack; record with "
                 "Massif's --detailed-freq=1");
}

hpa_document *hpa_timeline_view(const hpa_input *input, const hpa_timeline_options *options)
{
    hpa_pool *pool = input->pool;
    if (hpa_asks_for_rates(options->choice))
        return hpa_rate_view(input, options->choice, options->limits, options->chart,
                             options->by_site);
    hpa_require_timeline_view(input, options);
    timeline *self = HPA_NEW(pool, timeline, 1);
    *self = (timeline){.input = input,
                       .spacetime = hpa_spacetime_of(input->pool, input->selection),
                       .has_overhead = hpa_knows(input->profile, HPA_FACT_HAS_OVERHEAD)
                                       && !input->selection->is_filtered && !options->by_site};
    hpa_snapshots series = hpa_series_of(input->pool, input->selection), listed = series;
    if (options->by_site) {
        hpa_cutoff cutoff = hpa_cutoff_of(options->limits, USUAL_THRESHOLD, USUAL_BANDS);
        self->bands = hpa_largest_bands(input->pool, input->selection,
                                        cutoff.top ? cutoff.top : SIZE_MAX, cutoff.threshold);
        listed = self->bands.snapshots;
    }

    hpa_document *document = hpa_start_document(input, hpa_input_subtitle(input));
    hpa_add_chart(document, input, series, options->chart);
    hpa_chart rss = {.profile = input->profile,
                     .series = hpa_rss_series(pool, input->selection),
                     .size = options->chart,
                     .peak_name = "peak RSS"};
    self->has_rss = rss.series.count && !options->by_site;
    if (self->has_rss && rss.series.count > 1)
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_CHART, .chart = rss});
    hpa_add_paragraph(document, HPA_PLAIN, "Spacetime is %s. %s",
                      hpa_amount_text(pool, input->profile, HPA_IN_BYTE_TIME, self->spacetime.heap),
                      input->selection->is_filtered ? "Only detailed snapshots can be filtered."
                                                    : hpa_spacetime_shares(pool, self->spacetime));
    hpa_table *table = hpa_table_new(pool);
    const hpa_snapshot *peak = hpa_largest_snapshot(&series, false);
    const bool *is_shown =
        shown_snapshots(input, listed, options->by_site ? 0 : (size_t)options->limits.top.value);
    for (size_t i = 0; i < listed.count; i++)
        if (is_shown[i])
            add_row(table, self, &listed.items[i], listed.items[i].number == peak->number);
    hpa_add_table(document, table);
    if (table->row_count < listed.count)
        hpa_add_paragraph(document, HPA_FAINT, "%s left out by %s.",
                          hpa_counted(pool, listed.count - table->row_count, "smaller snapshot"),
                          hpa_option_name(pool, "top"));
    document->data = table;
    document->data_key = "snapshots";
    document->write_json = write_json;
    document->context = self;
    return document;
}
