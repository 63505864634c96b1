#include "report/growth_section.h"

#include "report/tables.h"
#include "views/growth.h"

static bool is_named(const hpa_findings *findings, hpa_symbol_id site)
{
    HPA_EACH (finding, *findings)
        if (finding->symbol == site && hpa_same(finding->command, "growth"))
            return true;
    return false;
}

const hpa_table *hpa_rising_sites(const hpa_input *input, const hpa_findings *findings,
                                  hpa_row_limits limits)
{
    hpa_heap_growth *growth = HPA_NEW(input->pool, hpa_heap_growth, 1);
    *growth = hpa_heap_growth_of(input->pool, input->selection, 1);
    size_t kept = 0;
    HPA_EACH (site, growth->sites)
        if (is_named(findings, site->site.symbol))
            kept++;
    if (!kept && !growth->risers)
        return NULL;
    /* The sites that findings name go first, so that no limit on rows cuts them. */
    hpa_site_growth *rising = HPA_NEW(input->pool, hpa_site_growth, growth->sites.count);
    size_t named = 0;
    HPA_EACH (site, growth->sites) {
        if (is_named(findings, site->site.symbol))
            rising[named++] = *site;
        else if (hpa_rises_steadily(site->shape))
            rising[kept++] = *site;
    }
    memcpy(growth->sites.items, rising, kept * sizeof *rising);
    growth->sites.count = kept;
    return hpa_growth_table(growth, limits);
}

void hpa_write_growth(const hpa_page *page, const hpa_table *sites)
{
    hpa_write_table_with(page, sites, (hpa_table_options){.part = "growth"});
    hpa_html_open(page, "p", "remark");
    hpa_html_text(page, "Each curve has a scale of its own. Steady is the share of pairs of "
                        "snapshots that rise, less those that fall. For all sites: ");
    hpa_html_element(page, "code", "command",
                     hpa_command_line(page->input, "growth", (hpa_named_option){0}));
    hpa_html_close(page);
}
