#include "report/changes_section.h"

#include "report/baseline.h"
#include "report/tables.h"
#include "views/change.h"

enum { USUAL_SITES = 10 };

/* Spacetime and lifetimes are left out: they change with the speed of a run. */
static bool is_compared(const hpa_breakdown *breakdown)
{
    return breakdown->diff && breakdown->measure.metric != HPA_SPACETIME
           && breakdown->measure.metric != HPA_LIFETIME;
}

const char *hpa_most_changed_metric(const hpa_analyses *analyses)
{
    const char *name = NULL;
    double highest = 0;
    for (size_t i = 0; i < analyses->breakdown_count; i++) {
        const hpa_breakdown *breakdown = &analyses->breakdowns[i];
        double concern = is_compared(breakdown) ? hpa_diff_concern(breakdown->diff) : 0;
        if (concern > highest) {
            highest = concern;
            name = breakdown->measure.name;
        }
    }
    return name;
}

static bool has_changed_site(const hpa_diff_result *diff)
{
    HPA_EACH (entry, diff->entries)
        if (entry->change >= HPA_GREW)
            return true;
    return false;
}

void hpa_write_changes(const hpa_page *page, const hpa_document *diff)
{
    const char *leading = hpa_keyed_cell(diff->fields, 0, "metric")->text;
    hpa_write_document(page, diff, (hpa_table_options){0});
    for (size_t i = 0; i < page->analyses->breakdown_count; i++) {
        const hpa_breakdown *breakdown = &page->analyses->breakdowns[i];
        const hpa_measure *measure = &breakdown->measure;
        if (!is_compared(breakdown) || hpa_same(measure->name, leading)
            || !has_changed_site(breakdown->diff))
            continue;
        const hpa_diff_result *changes = breakdown->diff;
        const char *title = hpa_metric_of(page->input->profile, measure->metric)->title;
        hpa_html_open(page, "details", "other-change");
        hpa_link_with_metric(page, measure->name);
        hpa_html_attribute(
            page, "open",
            hpa_diff_concern(changes) > 1 && measure->metric == HPA_END_BYTES ? "" : NULL);
        hpa_html_element(page, "summary", NULL, hpa_change_sentence(changes, title));
        hpa_write_table(page, hpa_changes_table(changes, page->options->limits, USUAL_SITES));
        hpa_html_close(page);
    }
}
