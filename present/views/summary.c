#include "views/summary.h"

#include "measure/series.h"
#include "render/data.h"
#include "render/text.h"
#include "views/findings.h"
#include "views/headline.h"
#include "views/owners.h"
#include "views/parts.h"
#include "views/site_table.h"

enum { USUAL_FINDINGS = 3, FEWEST_FINDINGS = 1, FEWEST_SITES = 4 };

/* How many lines the screen may have, at the usual width and at a narrow one. */
static const struct {
    size_t columns, lines;
} SCREENS[] = {{HPA_USUAL_COLUMNS, 45}, {80, 48}};

enum {
    NOTE_LINES = 3, /* are left for the note on allocator wrappers */
    TIGHTEST_SQUEEZE = 2
};

typedef struct {
    hpa_table *metrics, *findings;
    hpa_owners_block owners;
} summary;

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

/* What stands under the title. A screen that would be too long shows less of it. */
typedef struct {
    const hpa_input *input;
    const hpa_table *headline, *owners;
    const hpa_findings_result *findings;
    size_t most_findings;
    const hpa_sites_result *sites;
    const hpa_table *site_table;
    hpa_snapshots series; /* for the chart; empty for none */
    hpa_chart_size chart;
} screen;

static void add_sites(hpa_document *document, const screen *self)
{
    const hpa_measure *measure = self->sites->measure;
    hpa_pool *pool = self->input->pool;
    if (measure->snapshot || measure->metric == HPA_SPACETIME)
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_HEADING,
                                  .text = hpa_format(pool, "%s %s",
                                                     hpa_rounded_cell(measure, measure->total).text,
                                                     hpa_measure_phrase(measure))});
    hpa_add_table(document, self->owners);
    hpa_add_table(document, self->site_table);
    if (!self->sites->all.count)
        hpa_add_paragraph(document, HPA_PLAIN, "No site is listed, since \"%s\" is 0%s.",
                          hpa_measure_title(measure),
                          self->input->selection->is_filtered ? " for the selected stacks" : "");
}

/* Replaces the blocks after the title. Returns the table of all findings. */
static hpa_table *lay_out(hpa_document *document, const screen *self)
{
    hpa_findings findings = self->findings->entries;
    hpa_table *table = NULL;
    document->blocks.count = 1;
    /* Without names the rest says little, so the way to get them comes first. */
    if (self->findings->is_nameless)
        table = hpa_add_findings(document, self->input, findings, self->most_findings);
    hpa_add_table(document, self->headline);
    hpa_add_chart(document, self->input, self->series, self->chart);
    add_sites(document, self);
    return table ? table : hpa_add_findings(document, self->input, findings, self->most_findings);
}

static size_t count_lines(const hpa_document *document, size_t columns)
{
    hpa_pool *scratch = hpa_pool_new(document->pool);
    hpa_terminal terminal = {.output = hpa_output_to_memory(scratch),
                             .columns = columns,
                             .clips = true,
                             .squeeze = TIGHTEST_SQUEEZE};
    hpa_render_text(&terminal, document);
    size_t lines = hpa_count_lines(hpa_buffer_text(&terminal.output->pending));
    hpa_pool_free(scratch);
    return lines;
}

static size_t count_named_sites(const hpa_sites_result *sites)
{
    const hpa_symbol *symbols = sites->measure->selection->symbols.items;
    size_t count = 0;
    HPA_EACH (entry, sites->entries)
        count += entry->function && symbols[entry->function->id].kind == HPA_SYMBOL_CODE;
    return count;
}

/* Gives up the smaller sites first, then the chart, and then the lesser findings. Returns false if
 * nothing more can go. */
static bool shorten(screen *self, size_t excess)
{
    size_t named = count_named_sites(self->sites);
    if (named > FEWEST_SITES) {
        size_t top = named - HPA_MIN(excess, named - FEWEST_SITES);
        self->sites =
            hpa_list_sites(self->sites->measure, self->sites->all,
                           (hpa_row_limits){.top = {.is_given = true, .value = (double)top}});
        self->site_table = hpa_listed_sites_table(self->input->pool, self->sites);
    } else if (self->series.count) {
        self->series.count = 0;
    } else if (self->most_findings > FEWEST_FINDINGS) {
        self->most_findings--;
    } else {
        return false;
    }
    return true;
}

static hpa_table *fit_to_screen(hpa_document *document, screen *self, size_t reserved_lines)
{
    if (self->findings->is_nameless && self->input->selection->options.by == HPA_BY_FUNCTION) {
        self->sites = hpa_list_modules(self->sites->measure);
        self->site_table = hpa_listed_sites_table(self->input->pool, self->sites);
    }
    for (;;) {
        hpa_table *findings = lay_out(document, self);
        size_t excess = 0;
        for (size_t i = 0; i < HPA_COUNT(SCREENS); i++) {
            size_t lines = count_lines(document, SCREENS[i].columns) + NOTE_LINES + reserved_lines;
            excess = HPA_MAX(excess, lines - HPA_MIN(lines, SCREENS[i].lines));
        }
        if (!excess || !shorten(self, excess))
            return findings;
    }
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
    document->data = hpa_listed_sites_table(input->pool, sites);
    document->data_key = "sites";
    hpa_owners_block owners = hpa_owners_block_of(input->pool, measure);
    screen shown = {.input = input,
                    .headline = hpa_headline_table(input, options->heap_admin, own_peak, spacetime),
                    .owners = owners.table,
                    .findings = hpa_list_findings(measure, &sites->all),
                    .most_findings = options->shows_all_findings ? SIZE_MAX : USUAL_FINDINGS,
                    .sites = sites,
                    .site_table = document->data,
                    .series = hpa_series_with_peak(
                        input->pool, hpa_series_of(input->pool, input->selection), own_peak),
                    .chart = options->chart};
    summary *self = HPA_NEW(input->pool, summary, 1);
    *self = (summary){metric_fields(input, spacetime.heap),
                      options->shows_all_findings || options->chart.rows
                          ? lay_out(document, &shown)
                          : fit_to_screen(document, &shown, options->reserved_lines),
                      owners};
    document->write_json = write_json;
    document->context = self;
    return document;
}
