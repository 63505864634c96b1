/* Calls each function of the interface of version 1.0, through the header of that version. */
#include <hpanalyze/hpanalyze.h>

#include <inttypes.h>
#include <stdio.h>

static bool add_bytes(const hpa_profile *profile, const hpa_event *event, void *sum)
{
    (void)profile;
    *(uint64_t *)sum += event->has_bytes ? event->bytes : 0;
    return true;
}

int main(int argc, char **argv)
{
    hpa_error error;
    uint64_t seen = 0, peak = 0, first = 0, walked = 0;
    hpa_profile *profile = argc == 3 ? hpa_profile_read_events(argv[1], add_bytes, &seen, &error) : NULL;
    if (!profile || !hpa_profile_write(profile, "hpz", argv[2], &error))
        return 1;
    hpa_profile_free(profile);
    profile = hpa_profile_read(argv[2], &error);
    hpa_location frame;
    hpa_sample sample;
    if (!profile || !hpa_profile_metric(profile, "peak-bytes", &peak)
        || !hpa_stack_metric(profile, 0, "peak-bytes", &first) || !hpa_stack_frame(profile, 0, 0, &frame))
        return 1;
    size_t index = 0;
    for (; hpa_profile_snapshot(profile, index, &sample); index++)
        if (sample.detailed && !hpa_snapshot_walk(profile, index, add_bytes, &walked))
            return 1;
    printf("%c %s %d\n", hpa_version()[0], hpa_profile_property(profile, "command"), !hpa_profile_warning(profile, 0));
    printf("%" PRIu64 " %zu %zu %" PRIu64 " %" PRIu64 "\n", peak, hpa_profile_stack_count(profile), index, seen, walked);
    printf("%" PRIu64 " %s %s:%" PRIu32 "\n", first, frame.function, frame.file, frame.line);
    hpa_profile_free(profile);
    return 0;
}
