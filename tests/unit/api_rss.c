/* The public calls for the resident set, on a stored recording. */
#include "leak_check.h"

#include <hpanalyze/hpanalyze.h>

CHECKED_TEST(api_rss, names_the_site_whose_blocks_pin_the_pages)
{
    hpa_profile *profile = hpa_profile_read(HPA_TESTDATA "/surveys/pinned.hpz", NULL);
    hpa_selection *selection = hpa_selection_new(profile, NULL, NULL);
    hpa_rss_result *rss = hpa_rss_new(selection, NULL, NULL);
    cr_assert_not_null(rss);
    cr_assert_eq(hpa_rss_at(rss, 0)->part, HPA_RSS_PINNED);
    cr_assert_eq(hpa_rss_at(rss, 0)->value >> 20, 192);
    const hpa_rss_site_entry *first = hpa_rss_site_at(rss, HPA_RSS_SITES, 0);
    cr_assert_str_eq(first->site.function->name, "remember_key");
    cr_assert_str_eq(first->between->name, "load_row");
    hpa_rss_free(rss);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
}

/* The frames of such a selection are not the profile's, which AddressSanitizer would notice. */
CHECKED_TEST(api_rss, findings_work_on_frames_that_the_selection_made_up)
{
    hpa_options *options = hpa_options_new(NULL);
    cr_assert(hpa_options_set(options, "by", "thread", NULL));
    hpa_profile *profile = hpa_profile_read(HPA_TESTDATA "/surveys/pinned.hpz", NULL);
    hpa_selection *selection = hpa_selection_new(profile, options, NULL);
    hpa_owners_result *owners = hpa_owners_new(selection, options, NULL);
    hpa_findings_result *findings = hpa_findings_new(selection, options, NULL);
    cr_assert(owners && findings);
    hpa_findings_free(findings);
    hpa_owners_free(owners);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
    hpa_options_free(options);
}
