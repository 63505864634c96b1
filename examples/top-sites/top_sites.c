/* Prints the sites of a profile's summary, in its order. Valid as C and as C++. */
#include <hpanalyze/hpanalyze.h>

#include <inttypes.h>
#include <stdio.h>

static void print_site(const hpa_site_entry *site)
{
    printf("%12" PRIu64 "  ", site->value);
    if (!site->function) {
        printf("(%zu more)\n", site->count);
        return;
    }
    printf("%s", site->function->short_name);
    if (site->cause->file)
        printf("  %s:%" PRIu32, site->cause->file, site->cause->line);
    printf("\n");
}

int main(int argc, char **argv)
{
    hpa_error error;
    hpa_profile *profile = hpa_profile_read(argc > 1 ? argv[1] : "-", &error);
    hpa_selection *selection = profile ? hpa_selection_new(profile, NULL, &error) : NULL;
    hpa_sites_result *sites = selection ? hpa_sites_new(selection, NULL, &error) : NULL;
    int status = sites ? 0 : 1;
    if (!sites)
        (void)fprintf(stderr, "%s\n", error.message);

    const hpa_site_entry *site;
    for (size_t index = 0; sites && (site = hpa_sites_at(sites, index)); index++)
        print_site(site);

    hpa_sites_free(sites);
    hpa_selection_free(selection);
    hpa_profile_free(profile);
    return status;
}
