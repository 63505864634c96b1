#include "report/spacetime_section.h"

#include "report/tables.h"
#include "views/change.h"

static void add_spacetime_row(hpa_table *table, const hpa_page *page, const char *name, double part,
                              const hpa_spacetime *all, const double *old)
{
    if (part <= 0)
        return;
    hpa_pool *pool = page->pool;
    const hpa_profile *profile = page->input->profile;
    bool is_wall_clock = hpa_seconds_per_unit(profile) > 0; /* then a change may be chance */
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                 hpa_text_cell(hpa_percent(pool, part / (all->heap + all->extra + all->stacks))));
    hpa_add_cell(table, NULL, "Spacetime", HPA_RIGHT,
                 hpa_real_cell(pool, part, hpa_amount_text(pool, profile, HPA_IN_BYTE_TIME, part)));
    hpa_add_cell(
        table, NULL, "Change", HPA_RIGHT,
        old ? hpa_toned(part == *old || is_wall_clock ? HPA_FAINT
                        : part > *old                 ? HPA_BAD
                                                      : HPA_GOOD,
                        hpa_text_cell(part == *old ? "0" : hpa_change_percent(pool, *old, part)))
            : (hpa_cell){0});
    hpa_add_cell(table, NULL, "Mean size", HPA_RIGHT,
                 hpa_real_cell(pool, part / all->duration, hpa_size(pool, part / all->duration)));
    hpa_add_cell(table, NULL, "Held as", HPA_NAMES, hpa_text_cell(name));
}

void hpa_write_spacetime(const hpa_page *page)
{
    const hpa_breakdown *breakdown = hpa_find_breakdown(page->analyses, HPA_SPACETIME);
    hpa_spacetime now = page->analyses->spacetime, old = {0};
    bool compares = breakdown && breakdown->diff;
    if (compares)
        old = hpa_spacetime_under(breakdown->diff->measures[HPA_OLD]);
    hpa_table *table = hpa_table_new(page->pool);
    add_spacetime_row(table, page, "Heap", now.heap, &now, compares ? &old.heap : NULL);
    add_spacetime_row(table, page, "Overhead", now.extra, &now, compares ? &old.extra : NULL);
    add_spacetime_row(table, page, "Stacks", now.stacks, &now, compares ? &old.stacks : NULL);
    hpa_write_table(page, table);
    if (page->analyses->baseline && hpa_seconds_per_unit(page->input->profile) > 0)
        hpa_write_remark(page, "Spacetime depends on the wall clock here, so %s.",
                         compares ? "a change may be due to the load on the machine"
                                  : "it is not compared with the baseline");
    if (!breakdown || !page->links)
        return;
    hpa_html_open(page, "p", "remark");
    hpa_html_text(page, "The heap’s spacetime is also given for ");
    hpa_html_link(page, "#top-spacetime", NULL, "each site");
    hpa_html_text(page, " and for ");
    hpa_html_link(page, "#tree-spacetime", NULL, "each context");
    hpa_html_text(page, ".");
    hpa_html_close(page);
}
