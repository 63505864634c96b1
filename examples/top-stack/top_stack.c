/* Prints a profile's peak, and the stack that holds the most of it. Valid as C and as C++. */
#include <hpanalyze/hpanalyze.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    hpa_error error;
    hpa_profile *profile = hpa_profile_read(argc > 1 ? argv[1] : "-", &error);
    uint64_t peak, most = 0, bytes;
    if (!profile || !hpa_profile_metric(profile, "peak-bytes", &peak)) {
        (void)fprintf(stderr, "%s\n", profile ? "this profile has no peak" : error.message);
        hpa_profile_free(profile);
        return 1;
    }

    hpa_stack_id largest = 0;
    for (hpa_stack_id stack = 0; hpa_stack_metric(profile, stack, "peak-bytes", &bytes); stack++) {
        if (bytes > most) {
            most = bytes;
            largest = stack;
        }
    }
    printf("%" PRIu64 " of %" PRIu64 " bytes:\n", most, peak);
    hpa_location frame;
    for (size_t level = 0; hpa_stack_frame(profile, largest, level, &frame); level++)
        printf("  %s\n", frame.function ? frame.function : "???");
    hpa_profile_free(profile);
    return 0;
}
