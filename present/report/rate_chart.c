#include "report/rate_chart.h"

#include "report/html_chart.h"
#include "report/readings.h"
#include "report/tables.h"

enum { LOWEST_BAND_PERCENT = 1 };

static hpa_rates rates_in(hpa_analyses *analyses, hpa_metric metric)
{
    const hpa_selection *selection = analyses->input->selection;
    if (!hpa_has_rates(selection->profile) || !selection->totals[metric])
        return (hpa_rates){0};
    hpa_rates rates =
        hpa_site_rates(analyses->pool, selection, metric, HPA_SITE_HUES, LOWEST_BAND_PERCENT);
    HPA_EACH (site, rates.sites) {
        hpa_give_paint(analyses, *site);
        HPA_PUSH(analyses->pool, analyses->singled_out, *site);
    }
    return rates;
}

hpa_rate_charts hpa_charted_rates(hpa_analyses *analyses)
{
    hpa_rates bytes = rates_in(analyses, HPA_TOTAL_BYTES);
    return (hpa_rate_charts){bytes, rates_in(analyses, HPA_TOTAL_BLOCKS)};
}

/* A click on the interval selects it as a span. */
static void write_span(const hpa_page *page, const hpa_rates *rates, const hpa_interval *interval)
{
    const hpa_profile *profile = page->input->profile;
    hpa_html_attribute(page, "data-span",
                       hpa_format(page->pool, "%.15g..%.15g",
                                  hpa_time_in_units(profile, (double)interval->start),
                                  hpa_time_in_units(profile, (double)interval->end)));
    hpa_html_attribute(page, "data-figure", hpa_metric_table[rates->metric].name);
}

static void write_interval(const hpa_page *page, const hpa_rates *rates, const hpa_plot *plot,
                           size_t index, const char *title)
{
    hpa_pool *pool = page->pool;
    const hpa_interval *interval = &rates->intervals.items[index];
    hpa_rate_unit unit = hpa_rate_unit_of(pool, plot->profile);
    hpa_figure_format *format = rates->metric == HPA_TOTAL_BYTES ? hpa_size : hpa_rounded;
    double amount = hpa_rate(unit, interval, hpa_interval_value(rates, index)),
           middle = ((double)interval->start + (double)interval->end) / 2;
    hpa_cell start = hpa_moment_cell(page, interval->start),
             end = hpa_moment_cell(page, interval->end),
             rate = hpa_real_cell(pool, amount, format(pool, amount));
    const uint64_t *sites = &rates->values[index * (rates->sites.count + 1)];
    hpa_write_reading(
        page, (hpa_reading){.heading = hpa_format(pool, "From %s to %s", start.text, end.text),
                            .x = hpa_place_in_time(plot, middle),
                            .totals = hpa_format(pool, "%s=%s", title, rate.text),
                            .sites = hpa_site_readings(pool, sites, rates->sites.count,
                                                       hpa_rate(unit, interval, 1), format)});
    write_span(page, rates, interval);
    hpa_write_figure(page, "n", start);
    hpa_write_figure(page, "n", end);
    hpa_write_figure(page, "n", hpa_integer_cell(pool, interval->blocks));
    hpa_write_figure(page, "n", hpa_integer_cell(pool, interval->bytes));
    hpa_write_figure(page, "n", rate);
}

static void write_intervals(const hpa_page *page, const hpa_rates *rates, const hpa_plot *plot,
                            const char *title)
{
    const char *const headings[] = {"From", "To", "Blocks", "Allocated (B)", title};
    hpa_open_fold(page, "more", hpa_counted(page->pool, rates->intervals.count, "interval"));
    hpa_open_table(page, "intervals sortable");
    hpa_html_open(page, "thead", NULL);
    hpa_html_open(page, "tr", NULL);
    for (size_t i = 0; i < HPA_COUNT(headings); i++)
        hpa_html_element(page, "th", "n", headings[i]);
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_open(page, "tbody", NULL);
    size_t busiest = hpa_busiest_interval(rates);
    for (size_t i = 0; i < rates->intervals.count; i++) {
        hpa_html_open(page, "tr", i == busiest ? "peak" : NULL);
        write_interval(page, rates, plot, i, title);
        hpa_html_close(page);
    }
    hpa_html_close(page);
    hpa_close_table(page);
    hpa_html_close(page);
}

void hpa_write_rate_chart(const hpa_page *page, const hpa_rates *rates, const hpa_plot *beside)
{
    hpa_plot plot = hpa_plot_rates(page->input, rates);
    hpa_share_time_axis(&plot, beside);
    HPA_EACH (layer, plot.layers)
        if (layer->symbol)
            hpa_paint_of(page->analyses, layer->symbol, &layer->paint);
    const char *title =
        hpa_format(page->pool, "%s per %s", plot.is_count ? "Blocks allocated" : "Allocated",
                   hpa_rate_unit_of(page->pool, plot.profile).name);
    hpa_html_element(page, "p", "caption", title);
    hpa_write_chart(page, &plot,
                    plot.is_count ? "Blocks allocated over time, by call site"
                                  : "Allocation rate over time, by call site");
    hpa_write_site_names(page, "rate-sites", rates->sites);
    write_intervals(page, rates, &plot, title);
}
