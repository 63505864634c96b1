/* Prints the processor time, in milliseconds, of the first selection from a profile and then of one
 * for each focus:  focus PROFILE PATTERN... */
#include <hpanalyze/hpanalyze.h>

#include <stdio.h>
#include <time.h>

/* A NULL pattern selects everything. */
static bool time_selection(const hpa_profile *profile, const char *pattern, hpa_error *error)
{
    clock_t start = clock();
    hpa_options *options = hpa_options_new(error);
    bool is_set = options && (!pattern || hpa_options_set(options, "focus", pattern, error));
    hpa_selection *selection = is_set ? hpa_selection_new(profile, options, error) : NULL;
    bool is_done = selection != NULL;
    hpa_selection_free(selection);
    hpa_options_free(options);
    printf("%.2f\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    return is_done;
}

int main(int argc, char **argv)
{
    hpa_error error;
    hpa_profile *profile = hpa_profile_read(argc > 1 ? argv[1] : "-", &error);
    bool is_done = profile && time_selection(profile, NULL, &error);
    for (int i = 2; is_done && i < argc; i++)
        is_done = time_selection(profile, argv[i], &error);
    if (!is_done)
        (void)fprintf(stderr, "%s\n", error.message);
    hpa_profile_free(profile);
    return is_done ? 0 : 1;
}
