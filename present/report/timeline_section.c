#include "report/timeline_section.h"

#include "report/html_chart.h"
#include "report/rate_chart.h"
#include "report/readings.h"
#include "report/tables.h"

/* ---- The snapshots, which the script also reads for its hover values ---- */

/* The columns that only some profiles have. */
typedef struct {
    bool overhead, rss;
} snapshot_columns;

static const char *total_values(hpa_pool *pool, const hpa_snapshot *snapshot, bool has_rss)
{
    hpa_buffer values = {0};
    hpa_append_format(pool, &values, "Heap=%s", hpa_size(pool, (double)snapshot->heap));
    if (snapshot->extra)
        hpa_append_format(pool, &values, ";Overhead=%s", hpa_size(pool, (double)snapshot->extra));
    if (snapshot->stacks)
        hpa_append_format(pool, &values, ";Stacks=%s", hpa_size(pool, (double)snapshot->stacks));
    if (has_rss)
        hpa_append_format(pool, &values, ";RSS=%s", hpa_size(pool, (double)snapshot->rss));
    return hpa_buffer_string(pool, &values);
}

static void write_snapshot(const hpa_page *page, const hpa_plot *plot, const hpa_snapshot *snapshot,
                           size_t detailed_index, snapshot_columns columns)
{
    hpa_pool *pool = page->pool;
    const hpa_bands *bands = &page->analyses->bands;
    hpa_cell time = hpa_moment_cell(page, snapshot->time);
    bool has_rss = columns.rss && snapshot->has_rss;
    if (!hpa_find_target(page, "snapshots", snapshot->number)) {
        const char *id = hpa_format(pool, "snapshot-%" PRIu64, snapshot->number);
        hpa_html_attribute(page, "id", id);
        hpa_add_target(page, "snapshots", snapshot->number, id);
    }
    hpa_html_attribute(page, "data-number", hpa_format(pool, "%" PRIu64, snapshot->number));
    hpa_reading reading = {
        .heading = hpa_format(pool, "Snapshot %" PRIu64 ", after %s", snapshot->number, time.text),
        .x = hpa_place_in_time(plot, (double)snapshot->time),
        .totals = total_values(pool, snapshot, has_rss)};
    if (snapshot->detailed)
        reading.sites =
            hpa_site_readings(pool, &bands->values[detailed_index * (bands->sites.count + 1)],
                              bands->sites.count, 1, hpa_size);
    hpa_write_reading(page, reading);
    hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->number));
    hpa_write_figure(page, "n", time);
    hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->heap));
    if (columns.overhead) {
        hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->extra));
        hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->stacks));
    }
    if (columns.rss)
        hpa_write_figure(page, "n",
                         has_rss ? hpa_integer_cell(pool, snapshot->rss) : hpa_text_cell(""));
    hpa_html_element(page, "td", NULL, snapshot->detailed ? "yes" : "no");
}

/* The highs and lows of the series, and of its detailed snapshots, the profiler's own peak, and
 * that of the RSS. */
static hpa_ids listed_snapshots(const hpa_page *page, hpa_snapshots series)
{
    hpa_setting threshold = page->options->limits.threshold;
    hpa_ids thinned = hpa_thinned(page->pool, series), listed = {0};
    hpa_ids detailed = hpa_thinned(page->pool, page->analyses->bands.snapshots);
    const hpa_snapshot *most_resident = series.items;
    HPA_EACH (snapshot, series)
        most_resident = snapshot->rss > most_resident->rss ? snapshot : most_resident;
    size_t next = 0, next_detailed = 0, detailed_before = 0;
    for (uint32_t i = 0; i < series.count; i++) {
        bool is_kept = next < thinned.count && thinned.items[next] == i;
        bool is_kept_detailed = series.items[i].detailed && next_detailed < detailed.count
                                && detailed.items[next_detailed] == detailed_before;
        next += is_kept;
        next_detailed += is_kept_detailed;
        detailed_before += series.items[i].detailed;
        if (is_kept || is_kept_detailed || series.items[i].marked_peak
            || &series.items[i] == most_resident || (threshold.is_given && threshold.value == 0))
            HPA_PUSH(page->pool, listed, i);
    }
    return listed;
}

static void write_snapshots(const hpa_page *page, const hpa_plot *plot, bool has_rss)
{
    hpa_snapshots series = plot->series;
    hpa_ids listed = listed_snapshots(page, series);
    bool has_overhead =
        hpa_knows(plot->profile, HPA_FACT_HAS_OVERHEAD) && !page->input->selection->is_filtered;
    hpa_open_fold(page, "more", hpa_counted(page->pool, series.count, "snapshot"));
    hpa_open_table(page, "snapshots sortable");
    hpa_html_attribute(page, "data-command",
                       hpa_abridged(page->pool,
                                    hpa_command_line(page->input, "summary",
                                                     (hpa_named_option){.name = "snapshot"}),
                                    1024));
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    hpa_html_element(page, "th", "n", "Snapshot");
    hpa_html_element(page, "th", "n", "Time");
    hpa_html_element(page, "th", "n", "Heap (B)");
    hpa_html_element(page, "th", "n", has_overhead ? "Overhead (B)" : NULL);
    hpa_html_element(page, "th", "n", has_overhead ? "Stacks (B)" : NULL);
    hpa_html_element(page, "th", "n", has_rss ? "RSS (B)" : NULL);
    hpa_html_element(page, "th", NULL, "Detailed");
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_open(page, "tbody", NULL);
    const hpa_snapshot *peak = hpa_largest_snapshot(&series, false), *passed = series.items;
    size_t detailed_before = 0;
    HPA_EACH (index, listed) {
        for (; passed < series.items + *index; passed++)
            detailed_before += passed->detailed;
        hpa_html_open(page, "tr", passed == peak ? "peak" : NULL);
        write_snapshot(page, plot, passed, detailed_before,
                       (snapshot_columns){has_overhead, has_rss});
        hpa_html_close(page);
    }
    hpa_html_close(page);
    hpa_close_table(page);
    if (listed.count < series.count)
        hpa_write_remark(page, "%s between these highs and lows left out; %s 0 lists all.",
                         hpa_counted(page->pool, series.count - listed.count, "snapshot"),
                         hpa_option_name(page->pool, "threshold"));
    hpa_html_close(page);
}

static void open_chart_pane(const hpa_page *page, const char *key, const char *label, bool is_first)
{
    hpa_open_pane(page, (hpa_pane){"timeline", key, "chart", label, NULL, is_first});
}

static void write_site_pane(const hpa_page *page, bool is_first)
{
    const hpa_analyses *analyses = page->analyses;
    hpa_plot plot = hpa_plot_sites(analyses);
    hpa_overlay_baseline(&plot, analyses->baseline);
    open_chart_pane(page, "sites", "By call site", is_first);
    hpa_write_chart(page, &plot, "Heap over time, by call site");
    if (plot.outline_name)
        hpa_write_remark(
            page, "Call sites are known only in the %s; bands run straight between them.",
            hpa_counted(page->pool, analyses->bands.snapshots.count, "detailed snapshot"));
    hpa_close_pane(page);
}

static void write_rate_pane(const hpa_page *page, const char *key, const char *label,
                            const hpa_rates *rates, const hpa_plot *beside)
{
    if (!rates->intervals.count)
        return;
    open_chart_pane(page, key, label, false);
    hpa_write_rate_chart(page, rates, beside);
    hpa_close_pane(page);
}

static void write_rss_pane(const hpa_page *page, hpa_snapshots rss, const hpa_plot *beside)
{
    hpa_plot plot = hpa_plot_rss(page->input, rss);
    hpa_share_time_axis(&plot, beside);
    open_chart_pane(page, "rss", "RSS", false);
    hpa_add_target(page, "growing-rss", 0, "timeline-rss");
    hpa_write_chart(page, &plot, "Resident memory over time");
    hpa_write_remark(page,
                     "RSS is all the resident memory of the process: also its code, its stacks, "
                     "and freed blocks that the allocator has kept.");
    hpa_close_pane(page);
}

void hpa_write_timeline(const hpa_page *page, const hpa_rate_charts *rates)
{
    enum { FEWEST_FOR_A_SHAPE = 4 };
    const hpa_analyses *analyses = page->analyses;
    hpa_plot totals = hpa_plot_totals(page->pool, page->input->profile, analyses->series);
    hpa_overlay_baseline(&totals, analyses->baseline);
    bool has_sites = analyses->bands.sites.count > 0;
    bool sites_lead =
        has_sites
        && (page->options->by_site || analyses->bands.snapshots.count >= FEWEST_FOR_A_SHAPE);
    hpa_buffer label = {0};
    HPA_EACH (layer, totals.layers)
        hpa_append_item(page->pool, &label, " + ", layer->name);

    hpa_html_open(page, "div", "panes");
    if (sites_lead)
        write_site_pane(page, true);
    open_chart_pane(page, "totals", hpa_buffer_string(page->pool, &label), !sites_lead);
    hpa_write_chart(page, &totals, "Memory over time");
    hpa_close_pane(page);
    if (has_sites && !sites_lead)
        write_site_pane(page, false);
    write_rate_pane(page, "rate", "Allocation rate", &rates->bytes, &totals);
    write_rate_pane(page, "block-rate", "Rate in blocks", &rates->blocks, &totals);
    hpa_snapshots rss = hpa_rss_series(page->pool, page->input->selection);
    if (rss.count > 1)
        write_rss_pane(page, rss, &totals);
    hpa_html_close(page);
    hpa_write_site_names(page, "listed-sites", analyses->bands.sites);
    write_snapshots(page, &totals, rss.count > 0);
}
