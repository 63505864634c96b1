/* Prints the findings of a profile's summary, and its growth table. Valid as C and as C++. */
#include <hpanalyze/hpanalyze.h>

#include <inttypes.h>
#include <stdio.h>

static void print_findings(const hpa_findings_result *findings)
{
    const hpa_finding *finding;
    for (size_t index = 0; (finding = hpa_findings_at(findings, index)); index++)
        printf("%c %s: %s\n", finding->is_urgent ? '!' : '-', finding->code, finding->message);
}

static void print_growth(const hpa_growth_result *growth)
{
    printf("%-9s %12s %10s %10s  site\n", "shape", hpa_growth_run_of(growth)->rate_unit, "first",
           "last");
    const hpa_growth_entry *row;
    for (size_t index = 0; (row = hpa_growth_at(growth, index)); index++) {
        if (row->site.function)
            printf("%-9s %12.6g %10" PRIu64 " %10" PRIu64 "  %s\n", row->shape, row->rate,
                   row->first, row->site.value, row->site.function->short_name);
        else
            printf("%44" PRIu64 "  (%zu more)\n", row->site.value, row->site.count);
    }
}

int main(int argc, char **argv)
{
    hpa_error error;
    hpa_profile *profile = hpa_profile_read(argc > 1 ? argv[1] : "-", &error);
    hpa_selection *selection = profile ? hpa_selection_new(profile, NULL, &error) : NULL;
    hpa_findings_result *findings = selection ? hpa_findings_new(selection, NULL, &error) : NULL;
    hpa_growth_result *growth = findings ? hpa_growth_new(selection, NULL, &error) : NULL;
    int status = growth ? 0 : 1;
    if (findings)
        print_findings(findings);
    if (growth)
        print_growth(growth);
    else
        (void)fprintf(stderr, "%s\n", error.message);

    hpa_growth_free(growth);
    hpa_findings_free(findings);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
    return status;
}
