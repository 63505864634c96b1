#include "report/trend_page.h"

#include "report/masthead.h"
#include "report/svg.h"
#include "report/tables.h"
#include "report/trend_chart.h"
#include "views/estimates.h"
#include "views/trend.h"

#include <math.h>

enum {
    TOTAL_WIDTH = 1000,
    TOTAL_HEIGHT = 240,
    SITE_WIDTH = 300,
    SITE_HEIGHT = 150,
    USUAL_SITES = 6,
    MOST_SITES = 18,
    MOST_UNFOLDED_BUILDS = 20
};

typedef struct {
    const hpa_trend *trend;
    hpa_masthead masthead;
} trend_page;

static const char *metric_name(const hpa_trend *trend, size_t metric)
{
    return hpa_trend_metric_at(trend, metric)->name;
}

static void write_chart(const hpa_page *page, const hpa_build_plot *plot, const char *name)
{
    bool is_total = plot->site == HPA_NONE;
    hpa_drawing drawing = {.pool = page->pool,
                           .width = is_total ? TOTAL_WIDTH : SITE_WIDTH,
                           .height = is_total ? TOTAL_HEIGHT : SITE_HEIGHT,
                           .description =
                               hpa_format(page->pool, "%s, by build", hpa_short_text(page, name))};
    hpa_draw_builds(&drawing, plot);
    hpa_html_open(page, "figure", "by-build");
    if (!is_total) {
        hpa_html_open(page, "figcaption", NULL);
        hpa_write_swatch(page->markup, page->pool, plot->paint);
        hpa_html_element(page, "span", "fn wraps", hpa_short_text(page, name));
        hpa_html_close(page);
    }
    hpa_write_stretching_svg(page->markup, &drawing, NULL);
    hpa_html_close(page);
}

/* All that changed, then the largest of the others. */
static hpa_ids sites_to_draw(hpa_pool *pool, const hpa_trend *trend, size_t metric)
{
    uint64_t *highest = HPA_NEW(pool, uint64_t, trend->sites.count);
    for (size_t site = 0; site < trend->sites.count; site++)
        highest[site] = hpa_trend_site_at(trend, site)->highest[metric];
    hpa_ranking ranking = hpa_rank(pool, highest, trend->sites.count);
    hpa_ids sites = {0};
    for (int wants_changed = 1; wants_changed >= 0; wants_changed--) {
        HPA_EACH (site, ranking) {
            bool has_changed = false;
            HPA_EACH (change, trend->changes)
                has_changed = has_changed || hpa_change_concerns(change, metric, site->id);
            if (has_changed == wants_changed
                && sites.count < (has_changed ? MOST_SITES : USUAL_SITES)
                && (has_changed || site->value >= ranking.items->value / 100))
                HPA_PUSH(pool, sites, site->id);
        }
    }
    return sites;
}

/* `drawn` has the sites of the metrics before, so that a site keeps its colour. */
static void write_sites(const hpa_page *page, const hpa_trend *trend, size_t metric, hpa_map *drawn)
{
    hpa_ids sites = sites_to_draw(page->pool, trend, metric);
    if (!sites.count)
        return;
    double *values = HPA_NEW(page->pool, double, trend->builds.count), highest = 0;
    HPA_EACH (site, sites)
        highest = fmax(highest, (double)hpa_trend_site_at(trend, *site)->highest[metric]);
    hpa_html_element(page, "h3", NULL, "By site, on one scale");
    hpa_html_open(page, "div", "by-site");
    HPA_EACH (site, sites) {
        hpa_trend_site_values(trend, *site, metric, values);
        uint32_t colour = hpa_map_put(page->pool, drawn, *site, (uint32_t)drawn->count);
        /* The last hue is too pale for a line. */
        write_chart(page,
                    &(hpa_build_plot){trend, metric, *site, values, highest,
                                      hpa_site_paint(colour % (HPA_SITE_HUES - 1))},
                    hpa_trend_site_at(trend, *site)->short_name);
    }
    hpa_html_close(page);
}

static void write_metric(const hpa_page *page, const hpa_trend *trend, size_t metric,
                         hpa_map *drawn)
{
    size_t count = trend->builds.count;
    const double *totals = hpa_trend_metric_at(trend, metric)->totals;
    double highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = fmax(highest, totals[i]);
    const char *noise =
        count < HPA_FEWEST_BUILDS_FOR_NOISE ? "too few builds to tell the noise"
        : round(hpa_trend_metric_at(trend, metric)->noise) > 0
            ? hpa_format(page->pool, "with noise of ±%s",
                         hpa_trend_amount(page->pool, trend, metric,
                                          hpa_trend_metric_at(trend, metric)->noise, false))
            : "without noise";
    hpa_open_section(
        page, metric_name(trend, metric), metric_name(trend, metric),
        hpa_format(page->pool, "By build, from %s to %s, %s.",
                   hpa_trend_amount(page->pool, trend, metric, totals[0], false),
                   hpa_trend_amount(page->pool, trend, metric, totals[count - 1], false), noise));
    write_chart(page, &(hpa_build_plot){trend, metric, HPA_NONE, totals, highest, HPA_INK},
                metric_name(trend, metric));
    write_sites(page, trend, metric, drawn);
    hpa_html_close(page);
}

static void write_body(const hpa_page *page, const void *context)
{
    const trend_page *self = context;
    const hpa_trend *trend = self->trend;
    hpa_open_main(page, &self->masthead);
    hpa_html_open(page, "div", "trend");
    hpa_open_section(page, "changes", "Changes", NULL);
    hpa_html_element(page, "p", "strong", hpa_trend_headline(page->pool, trend));
    hpa_write_table(page, hpa_trend_changes_table(page->pool, trend));
    hpa_document *remarks = hpa_document_new(page->pool);
    hpa_add_trend_remarks(remarks, trend);
    hpa_write_document(page, remarks, (hpa_table_options){0});
    hpa_html_close(page);

    hpa_map drawn = {0};
    for (size_t metric = 0; metric < trend->metrics.count; metric++)
        if (hpa_trend_metric_at(trend, metric)->totals)
            write_metric(page, trend, metric, &drawn);

    hpa_open_section(page, "builds", "Builds", NULL);
    bool is_folded = trend->builds.count > MOST_UNFOLDED_BUILDS;
    if (is_folded)
        hpa_open_fold(page, NULL, hpa_counted(page->pool, trend->builds.count, "build"));
    hpa_write_table(page, hpa_trend_builds_table(page->pool, trend, false));
    if (is_folded)
        hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_close(page);
    hpa_html_close(page);
}

void hpa_write_trend_page(hpa_output *output, const hpa_trend *trend,
                          const hpa_report_options *options, const hpa_notes *warnings)
{
    hpa_pool *pool = output->pool;
    trend_page self = {
        trend, {.title = hpa_page_title(options, hpa_trend_title(trend)), .warnings = warnings}};
    hpa_masthead *masthead = &self.masthead;
    HPA_PUSH(pool, masthead->details, hpa_trend_extent(pool, trend));
    if (hpa_is_sampled(trend->units))
        HPA_PUSH(pool, masthead->details, HPA_ESTIMATED);
    HPA_PUSH(pool, masthead->sections, (hpa_section_link){"changes", "Changes"});
    for (size_t metric = 0; metric < trend->metrics.count; metric++)
        if (hpa_trend_metric_at(trend, metric)->totals)
            HPA_PUSH(pool, masthead->sections,
                     (hpa_section_link){metric_name(trend, metric), metric_name(trend, metric)});
    HPA_PUSH(pool, masthead->sections, (hpa_section_link){"builds", "Builds"});
    hpa_page page = {.pool = pool, .options = options};
    hpa_write_page(&page, output, masthead->title, write_body, &self);
}
