#include "readers/sampled.h"

void hpa_refuse_difference(hpa_reader *reader)
{
    hpa_malformed(reader, "this is a difference of two profiles, with negative figures; give the "
                          "two profiles themselves to `diff`");
}

void hpa_note_go_recorder(hpa_profile *profile)
{
    /* Go's unwinder is exact, but older releases keep 32 frames. The runtime's own frames count
     * towards that and are then left out, so a stack that met the limit can look a little shorter.
     */
    enum { SHORTEST_CUT_STACK = 24 };
    profile->coverage.recorder = "Go";
    profile->coverage.whole_below = SHORTEST_CUT_STACK;
}

void hpa_recognise_go(hpa_profile *profile)
{
    hpa_mark_language(profile, ".go", HPA_LANGUAGE_GO);
    HPA_EACH (frame, profile->frames)
        if (profile->coverage.is_dump && frame->language == HPA_LANGUAGE_GO)
            hpa_note_go_recorder(profile);
}
