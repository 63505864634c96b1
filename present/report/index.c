#include "report/index.h"

#include "report/baseline.h"
#include "report/chart.h"
#include "report/masthead.h"
#include "report/prose.h"
#include "report/svg.h"
#include "report/tables.h"
#include "views/estimates.h"

enum { CHART_WIDTH = 200, CHART_HEIGHT = 40, STRIP_HEIGHT = 14, LONGEST_TEXT = 200 };

static const hpa_metric FIGURES[] = {HPA_PEAK_BYTES, HPA_TOTAL_BYTES, HPA_END_BYTES};

typedef struct {
    const char *name, *link, *command, *subtitle, *scope, *site, *site_share;
    hpa_cell figures[HPA_COUNT(FIGURES)], changes[HPA_COUNT(FIGURES)];
    const char *failure;
    bool is_dump, is_sampled, is_filtered, is_span;
    hpa_text chart; /* markup, since its shapes point into the profile */
} entry;

struct hpa_index_page {
    hpa_pool *pool;
    const hpa_report_options *options;
    HPA_VEC(entry) entries;
    bool has_figure[HPA_COUNT(FIGURES)];
    hpa_masthead masthead;
    hpa_text notes;
    size_t failures;
    bool has_full_names;
};

hpa_index_page *hpa_index_page_new(hpa_pool *pool, const hpa_report_options *options)
{
    hpa_index_page *index = HPA_NEW(pool, hpa_index_page, 1);
    *index =
        (hpa_index_page){.pool = pool, .options = options, .notes = hpa_read_notes(pool, options)};
    return index;
}

static const char *kept(const hpa_index_page *index, const char *text)
{
    return text ? hpa_copy(index->pool, hpa_text_of(hpa_abridged(index->pool, text, LONGEST_TEXT)))
                : NULL;
}

/* Without a timeline, the chart shows how the largest sites share the whole. */
static void draw_shares(hpa_drawing *drawing, const hpa_analyses *analyses)
{
    const hpa_breakdown *breakdown = analyses->breakdowns;
    hpa_shape box = {.kind = HPA_BOX,
                     .paint = HPA_REST,
                     .at = {0, (CHART_HEIGHT - STRIP_HEIGHT) / 2.0},
                     .width = CHART_WIDTH,
                     .height = STRIP_HEIGHT};
    hpa_draw(drawing, box);
    HPA_EACH (site, breakdown->sites) {
        if (!hpa_paint_of(analyses, site->id, &box.paint))
            continue;
        box.width = CHART_WIDTH * hpa_ratio(site->value, breakdown->measure.total);
        box.tooltip =
            hpa_abridged(analyses->pool, analyses->input->selection->symbols.items[site->id].shown,
                         LONGEST_TEXT);
        hpa_draw(drawing, box);
        box.at.x += box.width;
    }
}

static hpa_text small_chart(const hpa_index_page *index, const hpa_analyses *analyses)
{
    hpa_drawing drawing = {.pool = analyses->pool, .width = CHART_WIDTH, .height = CHART_HEIGHT};
    if (analyses->series.count > 1) {
        hpa_plot plot = hpa_plot_totals(analyses->pool, analyses->input->profile, analyses->series);
        hpa_overlay_baseline(&plot, analyses->baseline);
        hpa_draw_sparkline(&drawing, &plot);
        drawing.description = "Memory over time";
    } else {
        draw_shares(&drawing, analyses);
        drawing.description = "The shares of the largest sites";
    }
    hpa_output *output = hpa_output_to_memory(analyses->pool);
    hpa_markup *markup = hpa_markup_new(output);
    hpa_write_stretching_svg(markup, &drawing, NULL);
    hpa_markup_flush(markup);
    return hpa_text_of(hpa_copy(index->pool, hpa_buffer_text(&output->pending)));
}

static void add_figures(hpa_index_page *index, const hpa_analyses *analyses, entry *row)
{
    const hpa_selection *selection = analyses->input->selection;
    for (size_t i = 0; i < HPA_COUNT(FIGURES); i++) {
        if (!hpa_selection_knows(selection, FIGURES[i]))
            continue;
        index->has_figure[i] = true;
        uint64_t total = selection->totals[FIGURES[i]];
        row->figures[i] =
            (hpa_cell){.kind = HPA_CELL_INTEGER,
                       .integer = total,
                       .text = kept(index, hpa_amount_text(analyses->pool, selection->profile,
                                                           HPA_IN_BYTES, (double)total))};
        hpa_breakdown breakdown;
        if (!analyses->baseline)
            continue;
        hpa_fill_breakdown(analyses, &breakdown,
                           hpa_measure_metric(selection->pool, selection, FIGURES[i]));
        if (!breakdown.diff)
            continue;
        hpa_cell change = hpa_difference_cell(breakdown.diff, hpa_whole_change(breakdown.diff));
        row->changes[i] = hpa_toned(change.tone, hpa_text_cell(kept(index, change.text)));
    }
}

void hpa_add_to_index(hpa_index_page *index, const hpa_input *input, const hpa_input *baseline,
                      const char *page_name)
{
    index->has_full_names = input->selection->options.full_names;
    const hpa_analyses *analyses =
        hpa_analyses_of(input, baseline, index->options->choice, index->options->limits);
    entry row = {.name = kept(index, hpa_input_name(input->path)),
                 .link = page_name ? hpa_url_path(index->pool, page_name) : NULL,
                 .command = kept(index, input->profile->properties[HPA_PROPERTY_COMMAND]),
                 .subtitle = kept(index, hpa_input_subtitle(input)),
                 .scope = kept(index, hpa_scope_text(input)),
                 .is_filtered = input->selection->is_filtered,
                 .is_span = hpa_is_span(input->profile),
                 .is_dump = hpa_is_dump(input->profile),
                 .is_sampled = hpa_is_sampled(input->profile),
                 .chart = small_chart(index, analyses)};
    add_figures(index, analyses, &row);
    const hpa_breakdown *breakdown = analyses->breakdowns;
    HPA_EACH (site, breakdown->sites) {
        const hpa_symbol *symbol = &input->selection->symbols.items[site->id];
        if (symbol->kind != HPA_SYMBOL_CODE)
            continue;
        row.site = kept(index, symbol->shown);
        row.site_share =
            hpa_format(index->pool, "%s of %s",
                       hpa_percent(input->pool, hpa_ratio(site->value, breakdown->measure.total)),
                       breakdown->measure.name);
        break;
    }
    HPA_PUSH(index->pool, index->entries, row);
}

void hpa_add_failure_to_index(hpa_index_page *index, const char *path, const char *message)
{
    HPA_PUSH(index->pool, index->entries,
             (entry){.name = kept(index, hpa_input_name(path)),
                     .failure = hpa_copy(index->pool, hpa_text_of(message)),
                     .chart = hpa_text_of("")});
    index->failures++;
}

/* What a dump has in use is not called unfreed, and what some stacks hold at the whole heap's peak
 * is not called their peak. */
static const char *figure_title(const entry *row, size_t figure)
{
    if (FIGURES[figure] == HPA_END_BYTES && row->is_dump)
        return "In use";
    if (FIGURES[figure] == HPA_PEAK_BYTES && (row->is_filtered || row->is_span))
        return row->is_filtered ? "At the peak" : "Peak of the span";
    return hpa_metric_table[FIGURES[figure]].title;
}

/* NULL if no profile has that figure. */
static const char *column_title(const hpa_index_page *index, size_t figure)
{
    const char *title = NULL;
    HPA_EACH (row, index->entries) {
        if (!row->figures[figure].kind)
            continue;
        if (title && !hpa_same(title, figure_title(row, figure)))
            return FIGURES[figure] == HPA_END_BYTES ? "Unfreed, or in use" : "At the peak";
        title = figure_title(row, figure);
    }
    return title;
}

static void write_entry(const hpa_page *page, const hpa_index_page *index, const entry *row)
{
    hpa_html_open(page, "tr", NULL);
    hpa_html_open(page, "td", "name");
    hpa_html_link(page, row->link, "strong", row->name);
    hpa_html_element(page, "small", NULL, row->command);
    hpa_html_element(page, "small", NULL, row->subtitle);
    hpa_html_element(page, "small", "strong", row->scope);
    hpa_html_element(page, "small", NULL, row->is_sampled ? HPA_ESTIMATED : NULL);
    hpa_html_element(page, "small", "bad", row->failure);
    hpa_html_close(page);
    hpa_html_open(page, "td", "sparkline");
    hpa_markup_raw(page->markup, row->chart);
    hpa_html_close(page);
    for (size_t i = 0; i < HPA_COUNT(FIGURES); i++) {
        if (!index->has_figure[i])
            continue;
        hpa_html_open(page, "td", "n");
        hpa_html_attribute(page, "data-title", figure_title(row, i));
        if (row->figures[i].kind)
            hpa_html_attribute(page, "data-value",
                               hpa_format(page->pool, "%" PRIu64, row->figures[i].integer));
        hpa_html_text(page, row->figures[i].text);
        hpa_html_element(page, "small", hpa_tone_class(row->changes[i].tone), row->changes[i].text);
        hpa_html_close(page);
    }
    hpa_html_open(page, "td", "name");
    hpa_html_element(page, "span", "fn", row->site);
    hpa_html_element(page, "small", NULL, row->site_share);
    hpa_html_close(page);
    hpa_html_close(page);
}

static void write_body(const hpa_page *page, const void *context)
{
    const hpa_index_page *index = context;
    hpa_open_main(page, &index->masthead);
    if (index->notes.length) {
        hpa_open_section(page, "notes", "Notes", NULL);
        hpa_write_prose(page, index->notes);
        hpa_html_close(page);
    }
    hpa_open_section(page, "profiles", "Profiles", "Each chart has a scale of its own.");
    hpa_open_table(page, "profiles sortable cards");
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    hpa_html_element(page, "th", NULL, "Profile");
    hpa_html_element(page, "th", NULL, "Over time, or by site");
    for (size_t i = 0; i < HPA_COUNT(FIGURES); i++)
        hpa_html_element(page, "th", "n", column_title(index, i));
    hpa_html_element(page, "th", "name", "Largest site");
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_open(page, "tbody", NULL);
    HPA_EACH (row, index->entries)
        write_entry(page, index, row);
    hpa_html_close(page);
    hpa_close_table(page);
    hpa_html_close(page);
    hpa_html_close(page);
}

void hpa_write_index(hpa_output *output, const hpa_index_page *index, const hpa_notes *warnings,
                     bool has_separate_assets)
{
    hpa_pool *pool = index->pool;
    const hpa_report_options *options = index->options;
    hpa_index_page whole = *index;
    hpa_masthead *masthead = &whole.masthead;
    *masthead =
        (hpa_masthead){.title = hpa_page_title(options, "Heap profiles"), .warnings = warnings};
    HPA_PUSH(pool, masthead->details, hpa_counted(pool, index->entries.count, "profile"));
    if (index->failures)
        HPA_PUSH(pool, masthead->details, hpa_format(pool, "%zu with an error", index->failures));
    hpa_name_baseline(pool, masthead, options->baseline_path);
    if (index->notes.length)
        HPA_PUSH(pool, masthead->sections, (hpa_section_link){"notes", "Notes"});
    HPA_PUSH(pool, masthead->sections, (hpa_section_link){"profiles", "Profiles"});
    hpa_page page = {.pool = pool,
                     .options = options,
                     .has_full_names = index->has_full_names,
                     .has_separate_assets = has_separate_assets};
    hpa_write_page(&page, output, masthead->title, write_body, &whole);
}
