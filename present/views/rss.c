#include "views/rss.h"

#include "render/data.h"
#include "views/site_table.h"

typedef struct {
    const hpa_input *input;
    hpa_pool *pool;
    const hpa_rss_result *rss;
    const hpa_rss_survey *survey;
    const hpa_table *sites, *holes, *untouched, *holders;
} rss_view;

static const char *size_text(const rss_view *self, uint64_t bytes)
{
    return hpa_size(self->pool, (double)bytes);
}

static hpa_cell size_cell(const rss_view *self, uint64_t bytes)
{
    hpa_cell cell = hpa_integer_cell(self->pool, bytes);
    cell.text = size_text(self, bytes);
    return cell;
}

static const char *value_title(const rss_view *self)
{
    return self->survey->is_lower_bound ? "Bytes" : "Resident";
}

static uint64_t ticks_of(const hpa_input *input, const hpa_rss_survey *survey)
{
    return (uint64_t)(survey->time / hpa_time_in_units(input->profile, 1) + 0.5);
}

/* ---- Tables ---- */

static hpa_table *parts_table(const rss_view *self)
{
    hpa_table *table = hpa_table_new(self->pool);
    const hpa_rss_part_entry *part;
    for (size_t i = 0; (part = hpa_rss_at(self->rss, i)); i++) {
        hpa_tone tone = part->value ? HPA_PLAIN : HPA_FAINT;
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                     hpa_toned(tone, hpa_share_cell(self->pool, part->value, self->survey->total)));
        hpa_add_cell(table, "value", value_title(self), HPA_RIGHT,
                     hpa_toned(tone, size_cell(self, part->value)));
        hpa_add_cell(table, "kind", "Part", 0,
                     hpa_toned(i ? tone : HPA_STRONG, hpa_text_cell(part->kind)));
        hpa_add_cell(table, NULL, "What it is", HPA_CLIPPABLE,
                     hpa_toned(HPA_FAINT, hpa_text_cell(self->survey->is_lower_bound
                                                                && part->part == HPA_RSS_LIVE
                                                            ? "The bytes of live blocks"
                                                            : part->meaning)));
    }
    return table;
}

static void add_site_row(hpa_table *table, const rss_view *self, hpa_rss_list list,
                         const hpa_rss_site_entry *entry)
{
    const hpa_site_entry *site = &entry->site;
    bool is_blamed = list == HPA_RSS_SITES, pins = is_blamed && entry->part == HPA_RSS_PINNED;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_share_cell(self->pool, site->value, site->measured->total));
    hpa_add_cell(table, "value",
                 list == HPA_RSS_UNTOUCHED ? "Untouched"
                 : is_blamed               ? value_title(self)
                                           : "Holes",
                 HPA_RIGHT, size_cell(self, site->value));
    if (is_blamed) {
        hpa_add_cell(table, "part", "Part", 0, hpa_text_cell(entry->kind));
        hpa_add_cell(
            table, "blocks", "Blocks", HPA_RIGHT | HPA_OPTIONAL,
            hpa_cell_if(site->measured->has_blocks, hpa_integer_cell(self->pool, site->blocks)));
    }
    hpa_add_site_cells(table, self->input->selection, site);
    if (!is_blamed)
        return;
    hpa_add_cell(table, "pinning", NULL, 0, hpa_cell_if(pins, size_cell(self, entry->pinning)));
    hpa_add_cell(table, "between", NULL, 0,
                 hpa_text_cell(entry->between ? entry->between->name : NULL));
}

static hpa_table *sites_table(const rss_view *self, hpa_rss_list list)
{
    hpa_table *table = hpa_table_new(self->pool);
    /* A row that is dropped again gives an empty table its columns. */
    add_site_row(
        table, self, list,
        &(hpa_rss_site_entry){
            .site = {.measured = &(hpa_measured){0}, .cause = &(hpa_site_cause){0}, .count = 1}});
    hpa_drop_rows(table);
    const hpa_rss_site_entry *entry;
    for (size_t i = 0; (entry = hpa_rss_site_at(self->rss, list, i)); i++)
        add_site_row(table, self, list, entry);
    hpa_shorten_lone_names(table, self->input->selection);
    return table;
}

static hpa_table *holders_table(const rss_view *self)
{
    hpa_table *table = hpa_table_new(self->pool);
    const hpa_rss_holder *holder;
    for (size_t i = 0; (holder = hpa_rss_holder_at(self->rss, i)); i++) {
        hpa_cell name = hpa_text_cell(holder->name);
        if (holder->count)
            name.text =
                holder->count == 1
                    ? hpa_format(self->pool, "thread %s", holder->name)
                    : hpa_format(self->pool, "%s named %s",
                                 hpa_counted(self->pool, holder->count, "thread"), holder->name);
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                     hpa_share_cell(self->pool, holder->value, self->survey->total));
        hpa_add_cell(table, "value", "Resident", HPA_RIGHT, size_cell(self, holder->value));
        hpa_add_cell(table, "part", "Part", 0, hpa_text_cell(holder->kind));
        hpa_add_cell(table, "name", "Thread, file or reason", HPA_WRAPPED, name);
        hpa_add_cell(table, "threads", NULL, 0,
                     hpa_cell_if(holder->count, hpa_integer_cell(self->pool, holder->count)));
    }
    return table;
}

/* ---- For programs ---- */

static void add_fields(hpa_table *fields, const rss_view *self)
{
    const hpa_rss_survey *survey = self->survey;
    bool is_whole = !survey->is_lower_bound && !survey->is_partial;
    hpa_add_field(fields, "time",
                  hpa_cell_if(survey->has_time, hpa_time_cell(self->pool, self->input->profile,
                                                              ticks_of(self->input, survey))));
    hpa_add_field(fields, "at-exit", hpa_flag_cell(survey->is_at_exit, NULL));
    hpa_add_field(fields, "lower-bound", hpa_flag_cell(survey->is_lower_bound, NULL));
    hpa_add_field(fields, "total", size_cell(self, survey->total));
    hpa_add_field(fields, "rss-bytes",
                  hpa_cell_if(is_whole, size_cell(self, survey->kernel_rss
                                                            - HPA_MIN(survey->recorder,
                                                                      survey->kernel_rss))));
    hpa_add_field(fields, "recorder-bytes",
                  hpa_cell_if(is_whole, size_cell(self, survey->recorder)));
    hpa_add_field(fields, "heap-bytes", size_cell(self, survey->heap));
    hpa_add_field(fields, "untouched-bytes",
                  hpa_cell_if(!survey->is_lower_bound, size_cell(self, survey->untouched)));
    hpa_add_field(fields, "allocator", hpa_text_cell(survey->allocator));
    hpa_add_field(fields, "program", hpa_text_cell(survey->program));
    hpa_add_field(fields, "process",
                  hpa_cell_if(survey->process, hpa_integer_cell(self->pool, survey->process)));
}

static void write_surveys(hpa_json *json, const rss_view *self)
{
    const hpa_rss_survey *survey;
    hpa_json_array(json, "surveys");
    for (size_t i = 0; (survey = hpa_rss_survey_at(self->rss, i)); i++) {
        hpa_json_object(json, NULL);
        hpa_json_cell(json, "time",
                      hpa_cell_if(survey->has_time, hpa_time_cell(self->pool, self->input->profile,
                                                                  ticks_of(self->input, survey))));
        const hpa_rss_part_entry *part;
        for (size_t rank = 0; (part = hpa_rss_at(self->rss, rank)); rank++)
            hpa_json_cell(json, part->kind, size_cell(self, survey->parts[part->part]));
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

static void write_json(hpa_json *json, const void *context)
{
    const rss_view *self = context;
    hpa_json_table(json, "sites", self->sites);
    hpa_json_table(json, "holes", self->holes);
    hpa_json_table(json, "untouched", self->untouched);
    hpa_json_table(json, "holders", self->holders);
    hpa_json_array(json, "findings");
    const hpa_finding *advice;
    for (size_t i = 0; (advice = hpa_rss_advice_at(self->rss, i)); i++) {
        hpa_json_object(json, NULL);
        hpa_json_cell(json, "code", hpa_text_cell(advice->code));
        hpa_json_cell(json, "message", hpa_text_cell(advice->message));
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
    write_surveys(json, self);
}

/* ---- For people ---- */

const char *hpa_rss_headline(const hpa_input *input, const hpa_rss_result *rss)
{
    hpa_pool *pool = input->pool;
    const hpa_rss_survey *survey = hpa_rss_chosen(rss);
    const char *total = hpa_size(pool, (double)survey->total);
    const char *when =
        survey->is_at_exit ? " at the exit"
        : survey->has_time ? hpa_format(
              pool, " at %s", hpa_time_text(pool, input->profile, (double)ticks_of(input, survey)))
                           : "";
    const char *what =
        survey->is_lower_bound ? hpa_format(pool, "live blocks touch %s of pages", total)
        : survey->is_partial   ? hpa_format(pool, "the selected stacks keep %s resident", total)
                               : hpa_format(pool, "RSS %s", total);
    /* A sampled recording does not know its live blocks. */
    return survey->heap || !hpa_is_sampled(input->profile)
               ? hpa_format(pool, "%s%s, with %s live on the heap", what, when,
                            hpa_size(pool, (double)survey->heap))
               : hpa_format(pool, "%s%s", what, when);
}

hpa_chart hpa_rss_chart(const hpa_input *input, const hpa_rss_result *rss)
{
    static const struct {
        const char *glyph;
        uint32_t rgb;
    } LOOKS[HPA_RSS_PARTS] = {
        [HPA_RSS_LIVE] = {"█", 0x6f8fc9},   [HPA_RSS_OVERHEAD] = {"▓", 0xe8c987},
        [HPA_RSS_PINNED] = {"▒", 0xd9622b}, [HPA_RSS_FREE] = {"░", 0x7fc4a8},
        [HPA_RSS_MAPPED] = {"m", 0xc583b4}, [HPA_RSS_STACKS] = {"s", 0x5f5379},
        [HPA_RSS_FILES] = {"f", 0xc3cad5},  [HPA_RSS_OTHER] = {"?", 0x8a8f98}};
    hpa_pool *pool = input->pool;
    hpa_chart chart = {.profile = input->profile, .peak_name = "highest survey"};
    const hpa_rss_survey *survey;
    for (size_t i = 0; (survey = hpa_rss_survey_at(rss, i)); i++)
        HPA_PUSH(
            pool, chart.series,
            (hpa_snapshot){.number = i, .time = ticks_of(input, survey), .heap = survey->total});
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++) {
        hpa_chart_layer layer = {hpa_rss_part_name(part), LOOKS[part].glyph, LOOKS[part].rgb,
                                 HPA_NEW(pool, uint64_t, chart.series.count)};
        bool is_drawn = part == HPA_RSS_LIVE;
        for (size_t i = 0; (survey = hpa_rss_survey_at(rss, i)); i++) {
            layer.values[i] = survey->parts[part];
            is_drawn |= layer.values[i] > 0;
        }
        if (is_drawn)
            HPA_PUSH(pool, chart.layers, layer);
    }
    return chart;
}

/* Whether most of the gap opened after the survey before the exit's. */
static bool is_gap_of_exit(const rss_view *self)
{
    const hpa_rss_survey *last = self->survey, *before = NULL, *survey;
    for (size_t i = 0; (survey = hpa_rss_survey_at(self->rss, i)) != last; i++)
        before = survey;
    return last->is_at_exit && before
           && before->total - before->parts[HPA_RSS_LIVE]
                  < (last->total - last->parts[HPA_RSS_LIVE]) / 2;
}

static void add_titled_table(hpa_document *document, const char *title, const hpa_table *table)
{
    if (!table->row_count)
        return;
    hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_HEADING, .text = title});
    hpa_add_table(document, table);
}

static void add_notes(hpa_document *document, const rss_view *self)
{
    const hpa_rss_survey *survey = self->survey;
    size_t others = hpa_rss_other_processes(self->rss);
    if (survey->is_lower_bound)
        hpa_add_paragraph(
            document, HPA_PLAIN,
            "This is a lower bound on the heap's footprint. The profile has addresses, but does "
            "not "
            "say which pages are resident, and overhead is estimated. `hpanalyze run` records the "
            "whole RSS.");
    if (others)
        hpa_add_paragraph(document, HPA_PLAIN,
                          "This is process %" PRIu32
                          " (%s), which has the widest gap of the %zu that "
                          "were surveyed. %s process=ID or program=NAME picks another.",
                          survey->process, survey->program ? survey->program : "unnamed",
                          others + 1, hpa_option_name(self->pool, "where"));
    if (is_gap_of_exit(self))
        hpa_add_paragraph(document, HPA_FAINT,
                          "Most of this gap opened just before the exit, when programs often free "
                          "their data. %s picks an earlier survey.",
                          hpa_option_name(self->pool, "at"));
    if (!survey->is_lower_bound && !survey->is_partial)
        hpa_add_paragraph(document, HPA_FAINT,
                          "The kernel counted %s, of which the recorder's own %s are left out.",
                          size_text(self, survey->kernel_rss), size_text(self, survey->recorder));
}

hpa_document *hpa_rss_view(const hpa_input *input, const hpa_rss_result *rss)
{
    rss_view *self = HPA_NEW(input->pool, rss_view, 1);
    *self =
        (rss_view){.input = input, .pool = input->pool, .rss = rss, .survey = hpa_rss_chosen(rss)};
    self->sites = sites_table(self, HPA_RSS_SITES);
    self->holes = sites_table(self, HPA_RSS_HOLES);
    self->untouched = sites_table(self, HPA_RSS_UNTOUCHED);
    self->holders = holders_table(self);

    hpa_document *document = hpa_start_document(input, hpa_rss_headline(input, rss));
    add_fields(document->fields, self);
    const hpa_finding *advice;
    for (size_t i = 0; (advice = hpa_rss_advice_at(rss, i)); i++)
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_FINDING, .text = advice->message});
    document->data = parts_table(self);
    document->data_key = "parts";
    hpa_add_table(document, document->data);
    hpa_chart chart = hpa_rss_chart(input, rss);
    if (chart.series.items->time < HPA_LAST(chart.series).time) {
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_CHART, .chart = chart});
        hpa_add_paragraph(
            document, HPA_FAINT,
            "The parts were measured in only %s; the chart is interpolated between those.",
            hpa_counted(self->pool, chart.series.count, "survey"));
    }
    add_titled_table(document, "Sites to blame", self->sites);
    add_titled_table(document, "Whose freed blocks made the holes", self->holes);
    add_titled_table(document, "Large blocks that are not resident", self->untouched);
    add_titled_table(document, "Outside the heap", self->holders);
    add_notes(document, self);
    document->write_json = write_json;
    document->context = self;
    return document;
}
