#include "support.h"

POOL_TEST(public_findings, the_leak_is_the_first_finding_and_the_first_row)
{
    hpa_error error;
    const hpa_selection *selection =
        default_selection(pool, sample_profile(pool, "growth/server.massif.zst"));
    hpa_findings_result *findings = hpa_findings_new(selection, NULL, &error);
    const hpa_finding *first = hpa_findings_at(findings, 0);
    cr_assert(first->is_urgent && hpa_same(first->code, "growing-site"));
    cr_assert(hpa_same(first->function->name, "srv::open_session(int)"));
    hpa_findings_free(findings);

    hpa_growth_result *growth = hpa_growth_new(selection, NULL, &error);
    const hpa_growth_entry *leak = hpa_growth_at(growth, 0);
    cr_assert(leak->first == 21035 && leak->site.value == 386155 && leak->site.cause->line == 28);
    cr_assert(hpa_growth_run_of(growth)->steady_risers == 2);
    cr_assert(hpa_same(hpa_growth_finding_at(growth, 0)->option_value, "srv::open_session"));
    hpa_growth_free(growth);
}
