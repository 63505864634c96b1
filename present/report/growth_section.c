#include "report/growth_section.h"

#include "report/tables.h"
#include "views/growth.h"

const hpa_table *hpa_rising_sites(const hpa_input *input, const hpa_findings *findings,
                                  hpa_row_limits limits)
{
    const hpa_growth_result *growth =
        hpa_list_rising_sites(input->pool, input->selection, findings, limits);
    return growth ? hpa_growth_table(growth) : NULL;
}

void hpa_write_growth(const hpa_page *page, const hpa_table *sites)
{
    hpa_write_table_with(page, sites, (hpa_table_options){.part = "growth"});
    hpa_html_open(page, "p", "remark");
    hpa_html_text(page, "Each curve has a scale of its own. A site is 100% steady if it is larger "
                        "in every snapshot than in the one before. To list all sites: ");
    hpa_html_element(page, "code", "command",
                     hpa_command_line(page->input, "growth", (hpa_named_option){0}));
    hpa_html_close(page);
}
