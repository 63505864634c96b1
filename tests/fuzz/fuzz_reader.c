/* Reads the input in the format that HPA_FUZZ_FORMAT names, and shows or converts the result. */
#include "exercise.h"
#include "readers/read.h"

#include <stdlib.h>

enum { EXERCISES_PER_INPUT = 2 };

static void read_and_use(hpa_pool *pool, void *argument)
{
    static const hpa_moment MOMENT = {.amount = 5};
    hpa_text content = *(hpa_text *)argument;
    uint64_t dice = hpa_hash(content.data, content.length);
    bool has_span = dice / 4 % 4 == 1;
    /* Every fourth input goes through detection. The limits keep each run short. */
    hpa_read_options options = {.format = dice % 4 ? getenv("HPA_FUZZ_FORMAT") : NULL,
                                .moments = &MOMENT,
                                .moment_count = 1,
                                .keeps_events = has_span,
                                .surveys_pages = dice % 3 == 0,
                                .limits.values = {[HPA_LIMIT_DECOMPRESSED] = 1 << 18,
                                                  [HPA_LIMIT_FRAMES] = 1 << 17,
                                                  [HPA_LIMIT_COUNT] = 1 << 14}};
    hpa_profile *profile = hpa_read_text(pool, "input", content, &options);
    if (has_span && profile->snapshots.count)
        exercise_span(pool, profile, dice / 16);
    for (int i = 0; i < EXERCISES_PER_INPUT; i++) {
        dice = hpa_hash(&dice, sizeof dice);
        exercise(pool, profile, dice % exercise_count(), dice / exercise_count());
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hpa_run(read_and_use, &(hpa_text){(const char *)data, size}, NULL);
    return 0;
}
