/* The default screen: how much, when, and who. */
#include "analysis/findings.h"
#include "analysis/series.h"
#include "analysis/spacetime.h"
#include "render/data.h"
#include "views/parts.h"

enum { USUAL_SITES = 10, USUAL_FINDINGS = 4, SHOWN_CALLERS = 3 };
static const double USUAL_THRESHOLD = 0.5;

typedef struct {
    hpa_table *metrics, *findings;
} summary;

static void add_site_row(hpa_table *table, const hpa_measure *measure, const hpa_site *site,
                         size_t folded)
{
    const hpa_selection *selection = measure->selection;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_share_cell(table->pool, site->value, measure->total));
    hpa_add_cell(table, "value", hpa_measure_title(measure), HPA_RIGHT,
                 hpa_rounded_cell(measure, site->value));
    hpa_add_cell(table, "blocks", "Blocks", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(measure->blocks, hpa_integer_cell(table->pool, site->blocks)));
    hpa_add_symbol_cells(table, selection, site->symbol, folded, "Site");
    hpa_add_place_cells(table, site->frame);
    if (selection->symbols.items[site->symbol].kind != HPA_SYMBOL_CODE)
        HPA_LAST(table->cells).tone = HPA_FAINT;
    hpa_add_cell(table, "through", "Through", HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_text_cell(site->through));
    hpa_add_cell(
        table, "called-from", "Called from", HPA_CLIPPABLE | HPA_ASIDE,
        hpa_text_cell(hpa_callers_text(selection->pool, selection, site->row, 1, SHOWN_CALLERS)));
}

/* A name needs its arguments only where this table has its namesake too. */
static void shorten_lone_names(hpa_table *table, const hpa_selection *selection)
{
    hpa_interner names = {0};
    uint32_t *uses = HPA_NEW(table->pool, uint32_t, table->row_count);
    HPA_EACH (cell, table->cells)
        if (cell->link)
            uses[hpa_intern(table->pool, &names,
                            hpa_text_of(hpa_plain_name(selection, cell->link)))]++;
    HPA_EACH (cell, table->cells) {
        const char *plain = hpa_plain_name(selection, cell->link);
        if (cell->link && uses[hpa_interner_find(&names, hpa_text_of(plain))] == 1)
            cell->text = plain;
    }
}

/* The program's own sites first; then what has no name, however small, so that all adds up. */
hpa_table *hpa_site_table(const hpa_scene *scene, const hpa_measure *measure,
                          const hpa_sites *sites)
{
    hpa_request for_people = *scene->request;
    for_people.format = HPA_AS_TEXT;
    hpa_cutoff cutoff = hpa_cutoff_of(&for_people, USUAL_THRESHOLD, USUAL_SITES);
    hpa_sites shown = {0};
    hpa_site rest = {0};
    size_t folded = 0, named = 0;
    for (int wants_code = 1; wants_code >= 0; wants_code--) {
        HPA_EACH (site, *sites) {
            if ((scene->selection->symbols.items[site->symbol].kind == HPA_SYMBOL_CODE)
                != wants_code)
                continue;
            if (!wants_code || hpa_makes_the_cut(cutoff, named, site->value, measure->total)
                || (!named && !for_people.threshold.is_given)) {
                HPA_PUSH(scene->pool, shown, *site);
                named += (size_t)wants_code;
                continue;
            }
            rest.value += site->value;
            rest.blocks += site->blocks;
            folded++;
        }
    }
    hpa_describe_sites(measure, shown.items, shown.count);
    hpa_table *table = hpa_table_new(scene->pool);
    add_site_row(table, measure, &rest, 1);
    hpa_drop_rows(table);
    for (size_t i = 0; i <= shown.count; i++) {
        if (i == named && folded)
            add_site_row(table, measure, &rest, folded);
        if (i < shown.count)
            add_site_row(table, measure, &shown.items[i], 0);
    }
    shorten_lone_names(table, scene->selection);
    return table;
}

static hpa_table *add_findings(hpa_document *document, const hpa_scene *scene,
                               hpa_findings findings)
{
    hpa_table *table = hpa_table_new(scene->pool);
    size_t most = scene->request->top.is_given ? findings.count : USUAL_FINDINGS;
    HPA_EACH (finding, findings) {
        const char *command =
            finding->command ? hpa_command_line(scene, finding->command, finding->option) : NULL;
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
                     hpa_cell_if(finding->symbol, hpa_integer_cell(scene->pool, finding->symbol)));
        hpa_add_cell(table, "urgent", NULL, 0, hpa_flag_cell(finding->is_urgent, NULL));
    }
    if (findings.count > most)
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_FINDING,
                                  .text = hpa_format(scene->pool, "%s; --top 20 shows all.",
                                                     hpa_counted(scene->pool, findings.count - most,
                                                                 "more finding"))});
    return table;
}

static hpa_table *metric_fields(const hpa_scene *scene)
{
    hpa_table *metrics = hpa_table_new(scene->pool);
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
        if (hpa_selection_knows(scene->selection, metric))
            hpa_add_field(metrics, hpa_metric_table[metric].name,
                          hpa_integer_cell(scene->pool, scene->selection->totals[metric]));
    if (hpa_has(scene->profile, HPA_SPACETIME))
        hpa_add_field(
            metrics, "spacetime",
            hpa_real_cell(scene->pool, hpa_spacetime_of(scene->pool, scene->selection).heap, NULL));
    return metrics;
}

static void add_profile_fields(hpa_table *fields, const hpa_scene *scene)
{
    static const hpa_property WORDS[] = {HPA_PROPERTY_FORMAT, HPA_PROPERTY_COMMAND,
                                         HPA_PROPERTY_DESCRIPTION, HPA_PROPERTY_MODE};
    static const hpa_fact TIMES[] = {HPA_FACT_PEAK_TIME, HPA_FACT_END_TIME};
    static const hpa_fact NUMBERS[] = {HPA_FACT_PID,
                                       HPA_FACT_MERGED,
                                       HPA_FACT_PEAK_RSS,
                                       HPA_FACT_MOST_LIVE_BLOCKS,
                                       HPA_FACT_RESERVED_BYTES,
                                       HPA_FACT_INTERNAL_BYTES};
    const hpa_profile *profile = scene->profile;
    hpa_pool *pool = scene->pool;
    for (size_t i = 0; i < HPA_COUNT(WORDS); i++)
        hpa_add_field(fields, hpa_property_names[WORDS[i]],
                      hpa_text_cell(profile->properties[WORDS[i]]));
    for (size_t i = 0; i < HPA_COUNT(TIMES); i++)
        if (hpa_knows(profile, TIMES[i]))
            hpa_add_field(fields, hpa_fact_names[TIMES[i]],
                          hpa_time_cell(pool, profile, profile->facts[TIMES[i]]));
    for (size_t i = 0; i < HPA_COUNT(NUMBERS); i++)
        if (hpa_knows(profile, NUMBERS[i]))
            hpa_add_field(fields, hpa_fact_names[NUMBERS[i]],
                          hpa_integer_cell(pool, profile->facts[NUMBERS[i]]));
    hpa_add_field(fields, "suppressed-bytes",
                  hpa_cell_if(scene->selection->suppressed_bytes,
                              hpa_integer_cell(pool, scene->selection->suppressed_bytes)));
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

static void write_json(hpa_json *json, const void *context)
{
    const summary *self = context;
    hpa_json_object(json, "metrics");
    hpa_json_row(json, self->metrics, 0);
    hpa_json_end_object(json);
    hpa_json_table(json, "findings", self->findings);
}

hpa_document *hpa_summary_view(const hpa_scene *scene)
{
    const hpa_request *request = scene->request;
    hpa_measure measure = hpa_measure_chosen(scene->pool, scene->selection, &request->choices[0]);
    hpa_document *document = hpa_start_measured(scene, "", &measure);
    const char *subtitle = hpa_scene_subtitle(scene);
    document->blocks.items[0].detail =
        scene->selection->is_filtered
            ? hpa_format(scene->pool, "%s; selected stacks only", subtitle)
            : subtitle;
    add_profile_fields(document->fields, scene);
    hpa_add_table(document, hpa_headline_table(scene));
    hpa_add_chart(document, scene, hpa_series_of(scene->pool, scene->selection));

    hpa_sites sites = hpa_sites_of(&measure);
    document->data = hpa_site_table(scene, &measure, &sites);
    document->data_key = "sites";
    if (measure.snapshot)
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_HEADING,
                                  .text = hpa_format(scene->pool, "%s %s",
                                                     hpa_rounded_cell(&measure, measure.total).text,
                                                     hpa_measure_phrase(&measure))});
    hpa_add_table(document, document->data);
    if (!sites.count)
        hpa_add_paragraph(document, HPA_PLAIN,
                          scene->selection->is_filtered ? "No selected stack holds anything %s."
                                                        : "No stack holds anything %s.",
                          hpa_measure_phrase(&measure));

    summary *self = HPA_NEW(scene->pool, summary, 1);
    *self = (summary){metric_fields(scene),
                      add_findings(document, scene, hpa_findings_of(&measure, &sites))};
    document->write_json = write_json;
    document->context = self;
    return document;
}
