#include "readers/sampled.h"

void hpa_refuse_difference(hpa_reader *reader)
{
    hpa_malformed(reader, "this is a difference of two profiles, with negative figures; give the "
                          "two profiles themselves to `diff`");
}
