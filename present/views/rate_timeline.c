#include "views/rate_timeline.h"

#include "render/data.h"

#include <math.h>

enum { USUAL_SITES = 4, USUAL_THRESHOLD = 1 };

typedef struct {
    const hpa_input *input;
    hpa_rates rates;
    hpa_rate_unit unit;
} rate_view;

bool hpa_asks_for_rates(hpa_measure_choice choice)
{
    hpa_metric metric = hpa_find_metric(hpa_text_of(choice.metric));
    return metric == HPA_TOTAL_BYTES || metric == HPA_TOTAL_BLOCKS;
}

hpa_rates hpa_chosen_rates(const hpa_input *input, hpa_measure_choice choice, hpa_row_limits limits,
                           size_t usual_sites)
{
    hpa_metric metric = hpa_find_metric(hpa_text_of(choice.metric));
    if (!usual_sites)
        return hpa_rates_of(input->pool, input->selection, metric);
    hpa_cutoff cutoff = hpa_cutoff_of(limits, USUAL_THRESHOLD, usual_sites);
    return hpa_site_rates(input->pool, input->selection, metric, cutoff.top ? cutoff.top : SIZE_MAX,
                          cutoff.threshold);
}

uint64_t hpa_step_height(hpa_rate_unit unit, const hpa_interval *interval, uint64_t amount)
{
    return (uint64_t)fmin(round(hpa_rate(unit, interval, amount)), 0x1p62);
}

hpa_snapshots hpa_rate_steps(hpa_pool *pool, const hpa_profile *profile, const hpa_rates *rates)
{
    hpa_rate_unit unit = hpa_rate_unit_of(pool, profile);
    hpa_snapshots steps = {0};
    for (size_t i = 0; i < rates->intervals.count; i++) {
        const hpa_interval *interval = &rates->intervals.items[i];
        uint64_t height = hpa_step_height(unit, interval, hpa_interval_value(rates, i));
        HPA_PUSH(pool, steps, (hpa_snapshot){.time = interval->start, .heap = height});
        HPA_PUSH(pool, steps, (hpa_snapshot){.time = interval->end, .heap = height});
    }
    return steps;
}

static const char *rate_text(hpa_pool *pool, const hpa_profile *profile, const hpa_rates *rates,
                             const hpa_interval *interval)
{
    hpa_rate_unit unit = hpa_rate_unit_of(pool, profile);
    double rate = hpa_rate(unit, interval,
                           rates->metric == HPA_TOTAL_BYTES ? interval->bytes : interval->blocks);
    return hpa_format(
        pool, "%s per %s",
        hpa_amount_text(pool, profile, hpa_metric_table[rates->metric].dimension, rate), unit.name);
}

const char *hpa_highest_rate_text(hpa_pool *pool, const hpa_profile *profile,
                                  const hpa_rates *rates)
{
    return rate_text(pool, profile, rates, &rates->intervals.items[hpa_busiest_interval(rates)]);
}

/* Names the site that allocated most in the interval, where sites are known. */
static const char *busiest_site_text(const rate_view *self, size_t interval)
{
    const hpa_rates *rates = &self->rates;
    size_t most = 0;
    for (size_t band = 1; band < rates->sites.count; band++)
        if (hpa_site_rate_value(rates, interval, band) > hpa_site_rate_value(rates, interval, most))
            most = band;
    if (!rates->sites.count || !hpa_site_rate_value(rates, interval, most))
        return "";
    hpa_pool *pool = self->input->pool;
    return hpa_format(pool, ", %s of it from %s",
                      hpa_percent(pool, hpa_ratio(hpa_site_rate_value(rates, interval, most),
                                                  hpa_interval_value(rates, interval))),
                      hpa_plain_name(self->input->selection, rates->sites.items[most]));
}

static void add_overview(hpa_document *document, const rate_view *self)
{
    hpa_pool *pool = self->input->pool;
    const hpa_profile *profile = self->input->profile;
    const hpa_rates *rates = &self->rates;
    hpa_interval whole = {rates->intervals.items[0].start, HPA_LAST(rates->intervals).end, 0, 0, 0};
    HPA_EACH (interval, rates->intervals) {
        whole.bytes += interval->bytes;
        whole.blocks += interval->blocks;
    }
    size_t index = hpa_busiest_interval(rates);
    const hpa_interval *busiest = &rates->intervals.items[index];
    hpa_add_paragraph(
        document, HPA_PLAIN, "On average %s. The most is %s from %s to %s%s.",
        rate_text(pool, profile, rates, &whole), rate_text(pool, profile, rates, busiest),
        hpa_time_text(pool, profile, (double)busiest->start),
        hpa_time_text(pool, profile, (double)busiest->end), busiest_site_text(self, index));
}

static void add_site_cells(hpa_table *table, const rate_view *self, size_t interval)
{
    const hpa_rates *rates = &self->rates;
    bool in_bytes = rates->metric == HPA_TOTAL_BYTES;
    for (size_t band = 0; band <= rates->sites.count; band++) {
        const hpa_symbol *site =
            band < rates->sites.count
                ? &self->input->selection->symbols.items[rates->sites.items[band]]
                : NULL;
        hpa_add_cell(table,
                     site       ? site->name
                     : in_bytes ? "other-bytes"
                                : "other-blocks",
                     site ? site->shown : "Other", HPA_RIGHT | HPA_NAMES | HPA_CSV_ONLY,
                     hpa_integer_cell(table->pool, hpa_site_rate_value(rates, interval, band)));
    }
    hpa_add_cell(table, in_bytes ? "site-bytes" : "site-blocks", NULL, HPA_JSON_ONLY,
                 hpa_list_cell(table->pool, &rates->values[interval * (rates->sites.count + 1)],
                               rates->sites.count));
}

static void add_row(hpa_table *table, const rate_view *self, size_t index, bool is_busiest)
{
    hpa_pool *pool = table->pool;
    const hpa_profile *profile = self->input->profile;
    const hpa_rates *rates = &self->rates;
    const hpa_interval *interval = &rates->intervals.items[index];
    const char *unit = profile->properties[HPA_PROPERTY_TIME_UNIT];
    double rate = hpa_rate(self->unit, interval, hpa_interval_value(rates, index));
    bool in_bytes = rates->metric == HPA_TOTAL_BYTES, by_site = rates->values != NULL;
    hpa_tone tone = is_busiest ? HPA_STRONG : HPA_PLAIN;
    hpa_begin_row(table);
    hpa_add_cell(table, "start", by_site ? NULL : "From", HPA_RIGHT,
                 hpa_time_cell(pool, profile, interval->start));
    hpa_add_cell(table, "end", hpa_format(pool, "To (%s)", unit ? unit : "?"), HPA_RIGHT,
                 hpa_time_cell(pool, profile, interval->end));
    hpa_add_cell(table, "total-blocks", by_site && in_bytes ? NULL : "Blocks", HPA_RIGHT,
                 hpa_integer_cell(pool, interval->blocks));
    hpa_add_cell(table, "total-bytes", by_site && !in_bytes ? NULL : "Bytes", HPA_RIGHT,
                 hpa_integer_cell(pool, interval->bytes));
    hpa_add_cell(table, "rate", hpa_format(pool, "Per %s", self->unit.name), HPA_RIGHT,
                 hpa_toned(tone, hpa_real_cell(pool, rate,
                                               (in_bytes ? hpa_size : hpa_rounded)(pool, rate))));
    if (by_site)
        add_site_cells(table, self, index);
    hpa_add_cell(table, NULL, "", HPA_OPTIONAL,
                 hpa_toned(tone, hpa_text_cell(is_busiest ? "most" : NULL)));
}

/* The `top` intervals with the highest rates, still in their order; all for 0. */
static hpa_table *table_of(const rate_view *self, hpa_snapshots steps, size_t top)
{
    hpa_pool *pool = self->input->pool;
    size_t count = self->rates.intervals.count, busiest = hpa_busiest_interval(&self->rates);
    hpa_ranking ranking = {0};
    for (uint32_t i = 0; i < count; i++)
        HPA_PUSH(pool, ranking, (hpa_ranked){steps.items[2 * (size_t)i].heap, i});
    HPA_SORT(ranking, hpa_by_rank);
    bool *is_shown = HPA_NEW(pool, bool, count);
    for (size_t rank = 0; rank < count && (!top || rank < top); rank++)
        is_shown[ranking.items[rank].id] = true;
    hpa_table *table = hpa_table_new(pool);
    for (size_t i = 0; i < count; i++)
        if (is_shown[i])
            add_row(table, self, i, i == busiest);
    return table;
}

static void write_sites(hpa_json *json, const void *context)
{
    const rate_view *self = context;
    hpa_json_array(json, "sites");
    HPA_EACH (site, self->rates.sites) {
        hpa_json_object(json, NULL);
        hpa_json_symbol(json, self->input->selection, *site);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

hpa_document *hpa_rate_view(const hpa_input *input, hpa_measure_choice choice,
                            hpa_row_limits limits, hpa_chart_size size, bool by_site)
{
    hpa_pool *pool = input->pool;
    rate_view *self = HPA_NEW(pool, rate_view, 1);
    *self = (rate_view){input, hpa_chosen_rates(input, choice, limits, by_site ? USUAL_SITES : 0),
                        hpa_rate_unit_of(pool, input->profile)};
    bool in_bytes = self->rates.metric == HPA_TOTAL_BYTES;
    hpa_document *document =
        hpa_start_document(input, hpa_format(pool, "%s allocated per %s",
                                             in_bytes ? "bytes" : "blocks", self->unit.name));
    hpa_add_field(document->fields, "metric", hpa_text_cell(choice.metric));
    hpa_add_field(document->fields, "rate-per", hpa_text_cell(self->unit.name));
    hpa_snapshots steps = hpa_rate_steps(pool, input->profile, &self->rates);
    hpa_chart chart = {.profile = input->profile,
                       .series = steps,
                       .size = size,
                       .peak_name = "highest rate",
                       .is_count = !in_bytes};
    hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_CHART, .chart = chart});
    add_overview(document, self);

    hpa_table *table = table_of(self, steps, by_site ? 0 : (size_t)limits.top.value);
    hpa_add_table(document, table);
    if (table->row_count < self->rates.intervals.count)
        hpa_add_paragraph(
            document, HPA_FAINT, "%s left out by %s.",
            hpa_counted(pool, self->rates.intervals.count - table->row_count, "calmer interval"),
            hpa_option_name(pool, "top"));
    document->data = table;
    document->data_key = "intervals";
    document->write_json = by_site ? write_sites : NULL;
    document->context = self;
    return document;
}
