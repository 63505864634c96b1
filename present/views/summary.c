#include "views/summary.h"

#include "api/findings.h"
#include "measure/series.h"
#include "render/data.h"
#include "views/headline.h"
#include "views/owners.h"
#include "views/parts.h"
#include "views/site_table.h"

enum { USUAL_FINDINGS = 4 };

typedef struct {
    hpa_table *metrics, *findings;
    hpa_owners_block owners;
} summary;

static hpa_table *add_findings(hpa_document *document, const hpa_input *input,
                               hpa_findings findings, bool shows_all)
{
    hpa_table *table = hpa_table_new(input->pool);
    size_t most = shows_all ? findings.count : USUAL_FINDINGS;
    HPA_EACH (finding, findings) {
        const char *command = finding->command ? hpa_command_line(input, finding->command,
                                                                  hpa_option_of_finding(finding))
                                               : NULL;
        if (table->row_count < most)
            hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_FINDING,
                                                .tone = finding->is_urgent ? HPA_BAD : HPA_PLAIN,
                                                .text = finding->message,
                                                .detail = command});
        hpa_begin_row(table);
        hpa_add_cell(table, "code", NULL, 0, hpa_text_cell(finding->code));
        hpa_add_cell(table, "message", NULL, 0, hpa_text_cell(finding->message));
        hpa_add_cell(table, "command", NULL, 0, hpa_text_cell(command));
        hpa_add_cell(table, "site", NULL, 0,
                     hpa_cell_if(finding->symbol, hpa_integer_cell(input->pool, finding->symbol)));
        hpa_add_cell(table, "urgent", NULL, 0, hpa_flag_cell(finding->is_urgent, NULL));
    }
    if (findings.count > most)
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_FINDING,
                                  .text = hpa_format(input->pool, "%s; %s 20 shows all.",
                                                     hpa_counted(input->pool, findings.count - most,
                                                                 "more finding"),
                                                     hpa_option_name(input->pool, "top"))});
    return table;
}

static hpa_table *metric_fields(const hpa_input *input, double spacetime)
{
    hpa_table *metrics = hpa_table_new(input->pool);
    const char *name;
    for (size_t i = 0; (name = hpa_profile_metric_property(input->profile, i, "name")); i++) {
        hpa_metric metric = hpa_find_column(input->profile, hpa_text_of(name));
        if (hpa_selection_knows(input->selection, metric))
            hpa_add_field(metrics, name,
                          hpa_integer_cell(input->pool, input->selection->totals[metric]));
    }
    if (hpa_has(input->profile, HPA_SPACETIME))
        hpa_add_field(metrics, "spacetime", hpa_real_cell(input->pool, spacetime, NULL));
    return metrics;
}

static void add_coverage_fields(hpa_table *fields, const hpa_coverage *coverage)
{
    const struct {
        const char *key;
        uint64_t value;
        bool is_known;
    } numbers[] = {{"pid", coverage->pid, coverage->pid},
                   {"sequence", coverage->sequence, coverage->has_sequence},
                   {"unix-time-ns", coverage->unix_time, coverage->unix_time},
                   {"merged", coverage->merged, coverage->merged},
                   {"processes", coverage->processes, coverage->processes}};
    for (size_t i = 0; i < HPA_COUNT(numbers); i++)
        if (numbers[i].is_known)
            hpa_add_field(fields, numbers[i].key, hpa_integer_cell(fields->pool, numbers[i].value));
}

static void add_profile_fields(hpa_table *fields, const hpa_input *input)
{
    static const hpa_property PROPERTIES[] = {HPA_PROPERTY_FORMAT, HPA_PROPERTY_COMMAND,
                                              HPA_PROPERTY_DESCRIPTION, HPA_PROPERTY_MODE};
    static const hpa_fact TIMES[] = {HPA_FACT_PEAK_TIME, HPA_FACT_END_TIME};
    static const hpa_fact NUMBERS[] = {HPA_FACT_SUPPRESSED_BYTES,   HPA_FACT_SUPPRESSED_BLOCKS,
                                       HPA_FACT_SUPPRESSED_RECORDS, HPA_FACT_PEAK_RSS,
                                       HPA_FACT_MOST_LIVE_BLOCKS,   HPA_FACT_RESERVED_BYTES,
                                       HPA_FACT_INTERNAL_BYTES};
    const hpa_profile *profile = input->profile;
    hpa_pool *pool = input->pool;
    for (size_t i = 0; i < HPA_COUNT(PROPERTIES); i++)
        hpa_add_field(fields, hpa_property_names[PROPERTIES[i]],
                      hpa_text_cell(profile->properties[PROPERTIES[i]]));
    for (size_t i = 0; i < HPA_COUNT(TIMES); i++)
        if (hpa_knows(profile, TIMES[i]))
            hpa_add_field(fields, hpa_fact_names[TIMES[i]],
                          hpa_time_cell(pool, profile, profile->facts[TIMES[i]]));
    add_coverage_fields(fields, &profile->coverage);
    for (size_t i = 0; i < HPA_COUNT(NUMBERS); i++)
        if (hpa_knows(profile, NUMBERS[i]))
            hpa_add_field(fields, hpa_fact_names[NUMBERS[i]],
                          hpa_integer_cell(pool, profile->facts[NUMBERS[i]]));
    hpa_add_field(fields, "suppressed-bytes",
                  hpa_cell_if(input->selection->suppressed_bytes,
                              hpa_integer_cell(pool, input->selection->suppressed_bytes)));
    hpa_add_field(fields, "suppressed-blocks",
                  hpa_cell_if(input->selection->suppressed_blocks,
                              hpa_integer_cell(pool, input->selection->suppressed_blocks)));
    if (!profile->snapshots.count)
        return;
    size_t detailed = 0;
    hpa_cell marked = {0};
    HPA_EACH (snapshot, profile->snapshots) {
        detailed += snapshot->detailed;
        if (snapshot->marked_peak)
            marked = hpa_integer_cell(pool, snapshot->heap);
    }
    hpa_add_field(fields, "snapshots", hpa_integer_cell(pool, profile->snapshots.count));
    hpa_add_field(fields, "detailed-snapshots", hpa_integer_cell(pool, detailed));
    hpa_add_field(fields, "marked-peak-bytes", marked);
}

static void add_own_peak_fields(hpa_table *fields, const hpa_own_peak *peak)
{
    hpa_add_field(fields, HPA_OWN_PEAK_NAME, hpa_integer_cell(fields->pool, peak->lower));
    hpa_add_field(
        fields, "own-peak-upper-bound",
        hpa_cell_if(peak->upper < UINT64_MAX, hpa_integer_cell(fields->pool, peak->upper)));
}

static void write_json(hpa_json *json, const void *context)
{
    const summary *self = context;
    hpa_json_object(json, "metrics");
    hpa_json_row(json, self->metrics, 0);
    hpa_json_end_object(json);
    hpa_json_owners(json, self->owners);
    hpa_json_table(json, "findings", self->findings);
}

hpa_document *hpa_summary_view(const hpa_input *input, const hpa_sites_result *sites,
                               const hpa_summary_options *options)
{
    const hpa_selection_peak *own_peak = sites->own_peak;
    const hpa_measure *measure = sites->measure;
    hpa_spacetime spacetime = hpa_spacetime_under(measure);
    hpa_document *document = hpa_start_measured(input, "", measure);
    const char *subtitle = hpa_input_subtitle(input);
    document->blocks.items[0].detail =
        input->selection->is_filtered
            ? hpa_format(input->pool, "%s; selected stacks only", subtitle)
            : subtitle;
    if (document->is_estimate)
        document->blocks.items[0].detail =
            hpa_format(input->pool, "%s; " HPA_ESTIMATED, document->blocks.items[0].detail);
    add_profile_fields(document->fields, input);
    if (own_peak)
        add_own_peak_fields(document->fields, &own_peak->bounds);
    hpa_add_table(document, hpa_headline_table(input, options->heap_admin, own_peak, spacetime));
    hpa_add_chart(
        document, input,
        hpa_series_with_peak(input->pool, hpa_series_of(input->pool, input->selection), own_peak),
        options->chart);

    document->data = hpa_listed_sites_table(input->pool, sites);
    document->data_key = "sites";
    if (measure->snapshot)
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_HEADING,
                                  .text = hpa_format(input->pool, "%s %s",
                                                     hpa_rounded_cell(measure, measure->total).text,
                                                     hpa_measure_phrase(measure))});
    hpa_owners_block owners = hpa_owners_block_of(input->pool, measure);
    hpa_add_table(document, owners.table);
    hpa_add_table(document, document->data);
    if (!sites->all.count)
        hpa_add_paragraph(document, HPA_PLAIN,
                          input->selection->is_filtered ? "No selected stack holds anything %s."
                                                        : "No stack holds anything %s.",
                          hpa_measure_phrase(measure));

    summary *self = HPA_NEW(input->pool, summary, 1);
    *self =
        (summary){metric_fields(input, spacetime.heap),
                  add_findings(document, input, hpa_list_findings(measure, &sites->all)->entries,
                               options->shows_all_findings),
                  owners};
    document->write_json = write_json;
    document->context = self;
    return document;
}
