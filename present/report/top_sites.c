#include "report/top_sites.h"

#include "report/baseline.h"
#include "report/tables.h"
#include "report/wrapper_list.h"
#include "views/site_table.h"

static void write_sites(const hpa_page *page, const hpa_breakdown *breakdown)
{
    if (!breakdown->sites.count) {
        hpa_write_remark(page, "No stack holds anything %s.",
                         hpa_measure_phrase(&breakdown->measure));
        return;
    }
    const hpa_table *table = hpa_listed_sites_table(
        page->input->pool,
        hpa_list_sites(&breakdown->measure, breakdown->sites, page->options->limits));
    hpa_html_element(page, "p", "caption", hpa_measure_caption(&breakdown->measure));
    hpa_write_table_with(
        page, hpa_with_site_changes(table, breakdown, "Change"),
        (hpa_table_options){.part = hpa_format(page->pool, "top-%s", breakdown->measure.name)});
}

void hpa_write_top_sites(const hpa_page *page)
{
    hpa_write_breakdown_panes(page, "top", write_sites);
    hpa_write_wrappers(page);
}
