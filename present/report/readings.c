#include "report/readings.h"

void hpa_write_reading(const hpa_page *page, hpa_reading reading)
{
    hpa_html_attribute(page, "data-heading", reading.heading);
    hpa_html_attribute(page, "data-x", hpa_format(page->pool, "%.0f", 1e4 * reading.x));
    hpa_html_attribute(page, "data-totals", reading.totals);
    hpa_html_attribute(page, "data-sites", reading.sites);
}

const char *hpa_site_readings(hpa_pool *pool, const uint64_t *figures, size_t sites, double scale,
                              hpa_figure_format *format)
{
    hpa_ranking ranking = {0};
    for (uint32_t site = 0; site <= sites; site++)
        HPA_PUSH(pool, ranking, (hpa_ranked){figures[site], site});
    hpa_sort(ranking.items, sites, sizeof *ranking.items, hpa_by_rank);
    hpa_buffer text = {0};
    HPA_EACH (site, ranking)
        if (site->value)
            hpa_append_format(pool, &text, "%s%" PRIu32 "=%s", text.count ? ";" : "", site->id,
                              format(pool, (double)site->value * scale));
    hpa_release(ranking.items);
    return hpa_buffer_string(pool, &text);
}

void hpa_write_site_names(const hpa_page *page, const char *class, hpa_ids sites)
{
    hpa_html_open(page, "ol", class);
    hpa_html_attribute(page, "hidden", "");
    HPA_EACH (site, sites) {
        hpa_html_open(page, "li", NULL);
        hpa_write_function(page, *site);
        hpa_html_close(page);
    }
    hpa_html_open(page, "li", NULL);
    hpa_html_element(page, "span", "faint", "(other sites)");
    hpa_html_close(page);
    hpa_html_close(page);
}

hpa_cell hpa_moment_cell(const hpa_page *page, uint64_t ticks)
{
    hpa_cell cell = hpa_integer_cell(page->pool, ticks);
    cell.text = hpa_time_text(page->pool, page->input->profile, (double)ticks);
    return cell;
}
