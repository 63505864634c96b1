/* Memory over time: the charts, the snapshots behind them, and their spacetime. */
#include "analysis/spacetime.h"
#include "report/chart.h"
#include "report/sections.h"
#include "report/svg.h"
#include "report/tables.h"
#include "views/change.h"

enum { NOMINAL_WIDTH = 1000, TOP = 28, PLOT_HEIGHT = 270, BOTTOM = 46 };

static void write_legend(const hpa_page *page, const hpa_plot *plot)
{
    hpa_open(page, "ul", "legend");
    hpa_leaf(page, "li", "dashed", plot->old_name);
    hpa_leaf(page, "li", "solid", plot->outline_name);
    for (size_t i = plot->layers.count; i-- > 0;) {
        const hpa_layer *layer = &plot->layers.items[i];
        if (!layer->symbol) {
            hpa_write_legend_entry(page, layer->paint, layer->name);
            continue;
        }
        hpa_open(page, "li", NULL);
        hpa_write_function(page, layer->symbol);
        hpa_close(page);
    }
    hpa_close(page);
}

static void write_chart(const hpa_page *page, const hpa_plot *plot, const char *class,
                        const char *description)
{
    hpa_drawing drawing = {.pool = page->pool,
                           .width = NOMINAL_WIDTH,
                           .height = TOP + PLOT_HEIGHT + BOTTOM,
                           .description = description};
    hpa_draw_plot(&drawing, plot, (hpa_rectangle){0, TOP, NOMINAL_WIDTH, PLOT_HEIGHT});
    hpa_open(page, "div", class);
    hpa_open(page, "div", "plot");
    hpa_write_stretching_svg(page->markup, &drawing, page->links);
    hpa_close(page);
    write_legend(page, plot);
    hpa_close(page);
}

void hpa_write_totals_chart(const hpa_page *page, const hpa_profile *profile, hpa_snapshots series)
{
    hpa_plot plot = hpa_plot_totals(page->pool, profile, series);
    write_chart(page, &plot, "chart", "Memory over time");
}

/* ---- The snapshots, which the script also reads for its hover values ---- */

static const char *band_values(const hpa_page *page, size_t detailed_index)
{
    const hpa_bands *bands = &page->study->bands;
    hpa_buffer values = {0};
    for (size_t band = 0; band <= bands->sites.count; band++)
        hpa_append_format(page->pool, &values, "%s%" PRIu64, band ? " " : "",
                          hpa_band_value(bands, detailed_index, band));
    return hpa_buffer_string(page->pool, &values);
}

static void write_snapshot(const hpa_page *page, const hpa_plot *plot, const hpa_snapshot *snapshot,
                           size_t detailed_index, bool has_overhead)
{
    hpa_pool *pool = page->pool;
    hpa_set(page, "data-x",
            hpa_format(pool, "%.0f", 1e4 * hpa_place_in_time(plot, (double)snapshot->time)));
    hpa_set(page, "data-sites", snapshot->detailed ? band_values(page, detailed_index) : NULL);
    hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->number));
    hpa_cell time = hpa_integer_cell(pool, snapshot->time);
    time.text = hpa_time_text(pool, plot->profile, (double)snapshot->time);
    hpa_write_figure(page, "n", time);
    hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->heap));
    if (has_overhead) {
        hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->extra));
        hpa_write_figure(page, "n", hpa_integer_cell(pool, snapshot->stacks));
    }
    hpa_leaf(page, "td", NULL, snapshot->detailed ? "yes" : "no");
}

static void write_snapshots(const hpa_page *page, const hpa_plot *plot)
{
    hpa_snapshots series = plot->series;
    hpa_ids listed = {0};
    if (page->options->limits.threshold.is_given && page->options->limits.threshold.value == 0)
        while (listed.count < series.count)
            HPA_PUSH(page->pool, listed, (uint32_t)listed.count);
    else
        listed = hpa_thinned(page->pool, series);
    bool has_overhead =
        hpa_knows(plot->profile, HPA_FACT_HAS_OVERHEAD) && !page->input->selection->is_filtered;
    hpa_open_fold(page, "more", hpa_counted(page->pool, series.count, "snapshot"));
    hpa_open_table(page, "snapshots sortable");
    hpa_open(page, "thead", NULL);
    hpa_open(page, "tr", NULL);
    hpa_leaf(page, "th", "n", "Snapshot");
    hpa_leaf(page, "th", "n", "Time");
    hpa_leaf(page, "th", "n", "Heap (B)");
    hpa_leaf(page, "th", "n", has_overhead ? "Overhead (B)" : NULL);
    hpa_leaf(page, "th", "n", has_overhead ? "Stacks (B)" : NULL);
    hpa_leaf(page, "th", NULL, "Detailed");
    hpa_close(page);
    hpa_close(page);
    hpa_open(page, "tbody", NULL);
    const hpa_snapshot *peak = hpa_largest_snapshot(&series, false), *passed = series.items;
    size_t detailed_before = 0;
    HPA_EACH (index, listed) {
        for (; passed < series.items + *index; passed++)
            detailed_before += passed->detailed;
        hpa_open(page, "tr", passed == peak ? "peak" : NULL);
        write_snapshot(page, plot, passed, detailed_before, has_overhead);
        hpa_close(page);
    }
    hpa_close(page);
    hpa_close_table(page);
    if (listed.count < series.count)
        hpa_write_remark(page, "%s between these highs and lows left out; %s 0 lists all.",
                         hpa_counted(page->pool, series.count - listed.count, "snapshot"),
                         hpa_option_name(page->pool, "threshold"));
    hpa_close(page);
}

static void write_listed_sites(const hpa_page *page)
{
    hpa_open(page, "ol", "listed-sites");
    hpa_set(page, "hidden", "");
    hpa_set(
        page, "data-command",
        hpa_abridged(page->pool,
                     hpa_command_line(page->input, "tree", (hpa_named_option){.name = "snapshot"}),
                     1024));
    HPA_EACH (site, page->study->bands.sites) {
        hpa_open(page, "li", NULL);
        hpa_write_function(page, *site);
        hpa_close(page);
    }
    hpa_close(page);
}

static void write_site_pane(const hpa_page *page, bool is_first)
{
    const hpa_study *study = page->study;
    hpa_plot plot = hpa_plot_sites(study);
    hpa_overlay_baseline(&plot, study->baseline);
    hpa_open_pane(page, "timeline", "sites", "By call site", is_first);
    write_chart(page, &plot, "chart by-site", "Heap over time, by call site");
    if (plot.outline_name)
        hpa_write_remark(
            page, "Call sites are known only in the %s; bands run straight between them.",
            hpa_counted(page->pool, study->bands.snapshots.count, "detailed snapshot"));
    hpa_close_pane(page);
}

void hpa_write_timeline(const hpa_page *page)
{
    enum { FEWEST_FOR_A_SHAPE = 4 };
    const hpa_study *study = page->study;
    hpa_plot totals = hpa_plot_totals(page->pool, page->input->profile, study->series);
    hpa_overlay_baseline(&totals, study->baseline);
    bool has_sites = study->bands.sites.count > 0;
    bool sites_lead =
        has_sites && (page->options->by_site || study->bands.snapshots.count >= FEWEST_FOR_A_SHAPE);
    hpa_buffer label = {0};
    HPA_EACH (layer, totals.layers)
        hpa_append_item(page->pool, &label, " + ", layer->name);

    hpa_open(page, "div", "panes");
    if (sites_lead)
        write_site_pane(page, true);
    hpa_open_pane(page, "timeline", "totals", hpa_buffer_string(page->pool, &label), !sites_lead);
    write_chart(page, &totals, "chart", "Memory over time");
    hpa_close_pane(page);
    if (has_sites && !sites_lead)
        write_site_pane(page, false);
    hpa_close(page);
    write_listed_sites(page);
    write_snapshots(page, &totals);
}

/* ---- Spacetime ---- */

static void add_spacetime_row(hpa_table *table, const hpa_page *page, const char *name, double part,
                              const hpa_spacetime *all, const double *old)
{
    if (part <= 0)
        return;
    hpa_pool *pool = page->pool;
    const hpa_profile *profile = page->input->profile;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_text_cell(hpa_percent(pool, part / (all->heap + all->extra + all->stacks))));
    hpa_add_cell(table, NULL, "Spacetime", HPA_RIGHT,
                 hpa_real_cell(pool, part, hpa_amount_text(pool, profile, HPA_IN_BYTE_TIME, part)));
    hpa_add_cell(
        table, NULL, "Change", HPA_RIGHT,
        old ? hpa_toned(part > *old   ? HPA_BAD
                        : part < *old ? HPA_GOOD
                                      : HPA_FAINT,
                        hpa_text_cell(part == *old ? "0" : hpa_change_percent(pool, *old, part)))
            : (hpa_cell){0});
    hpa_add_cell(table, NULL, "Mean size", HPA_RIGHT,
                 hpa_real_cell(pool, part / all->duration, hpa_size(pool, part / all->duration)));
    hpa_add_cell(table, NULL, "Held as", HPA_NAMES, hpa_text_cell(name));
}

void hpa_write_spacetime(const hpa_page *page)
{
    const hpa_lens *lens = hpa_find_lens(page->study, HPA_SPACETIME);
    hpa_spacetime now = hpa_spacetime_of(page->input->pool, page->input->selection), old = {0};
    bool compares = lens && lens->diff;
    if (compares)
        old = hpa_spacetime_of(page->study->baseline->pool, page->study->baseline->selection);
    hpa_table *table = hpa_table_new(page->pool);
    add_spacetime_row(table, page, "Heap", now.heap, &now, compares ? &old.heap : NULL);
    add_spacetime_row(table, page, "Overhead", now.extra, &now, compares ? &old.extra : NULL);
    add_spacetime_row(table, page, "Stacks", now.stacks, &now, compares ? &old.stacks : NULL);
    hpa_write_table(page, table);
    if (!lens || !page->links)
        return;
    hpa_open(page, "p", "remark");
    hpa_say(page, "The heap’s spacetime is also given for ");
    hpa_link(page, "#top-spacetime", NULL, "each site");
    hpa_say(page, " and for ");
    hpa_link(page, "#tree-spacetime", NULL, "each context");
    hpa_say(page, ".");
    hpa_close(page);
}
