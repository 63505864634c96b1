#include "base/edit_distance.h"

static bool is_same_letter(char a, char b)
{
    return (a | 0x20) == (b | 0x20);
}

size_t hpa_edits_to_find(hpa_text wanted, const char *name)
{
    wanted.length = HPA_MIN(wanted.length, HPA_LONGEST_COMPARED);
    /* The table has a column for each letter of `name`. Only the last three are kept. */
    uint8_t columns[3][HPA_LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= wanted.length; i++)
        columns[2][i] = (uint8_t)i;
    size_t fewest = wanted.length;
    for (size_t at = 0; name[at]; at++) {
        uint8_t *edits = columns[at % 3];
        const uint8_t *last = columns[(at + 2) % 3], *before_last = columns[(at + 1) % 3];
        for (size_t i = 1; i <= wanted.length; i++) {
            int best = HPA_MIN(last[i], edits[i - 1]) + 1;
            best = HPA_MIN(best, last[i - 1] + !is_same_letter(wanted.data[i - 1], name[at]));
            if (at && i > 1 && is_same_letter(wanted.data[i - 2], name[at])
                && is_same_letter(wanted.data[i - 1], name[at - 1]))
                best = HPA_MIN(best, before_last[i - 2] + 1);
            edits[i] = (uint8_t)best;
        }
        fewest = HPA_MIN(fewest, edits[wanted.length]);
    }
    return fewest;
}
