#include "report/owners_section.h"

#include "report/tables.h"
#include "views/owners.h"

void hpa_write_owners(const hpa_page *page)
{
    const hpa_measure *measure = &page->analyses->breakdowns[0].measure;
    hpa_owners_block owners = hpa_owners_block_of(page->pool, measure);
    if (!owners.table->row_count)
        return;
    hpa_html_open(page, "div", "owners");
    hpa_link_with_metric(page, measure->name);
    hpa_write_table(page, owners.table);
    hpa_html_close(page);
}
