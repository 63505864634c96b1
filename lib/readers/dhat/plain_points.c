#include "readers/dhat/plain_points.h"

#include "base/digits.h"
#include "readers/dhat/keys.h"

/* How Valgrind starts each point but the first. */
static const char POINT_START[] = " ,{";

/* JSON allows no 0 before another digit. */
static inline bool take_number(hpa_text *text, uint64_t *number)
{
    const char *start = text->data;
    return hpa_take_short_decimal(text, number) && !((*start == '0') & (text->data - start > 1));
}

static inline bool take_key(hpa_text *text, const char *key)
{
    hpa_text rest = *text;
    if (!hpa_take(&rest, "\"") || !hpa_take(&rest, key) || !hpa_take(&rest, "\":"))
        return false;
    *text = rest;
    return true;
}

static inline bool take_comma(hpa_text *text)
{
    return hpa_take(text, ",") || hpa_take(text, "\n  ,");
}

/* Any of them may be missing, but they come in the order of our table. */
static inline bool take_metrics(hpa_text *text, hpa_dhat_point *point)
{
    /* Once the loop is unrolled, each key is compared as a constant. */
#pragma GCC unroll 16
    for (size_t i = 0; i < HPA_COUNT(HPA_DHAT_METRICS); i++) {
        if (!take_key(text, HPA_DHAT_METRICS[i].key))
            continue;
        point->metrics |= HPA_BIT(HPA_DHAT_METRICS[i].target);
        if (!take_number(text, &point->values[HPA_DHAT_METRICS[i].target]) || !take_comma(text))
            return false;
    }
    return true;
}

/* "-3,7" stands for 7, 7, 7. */
static inline bool take_accesses(hpa_text *text, hpa_dhat_point *point)
{
    uint64_t room = HPA_LONGEST_ACCESSED_BLOCK;
    uint32_t *next = point->numbers;
    do {
        uint64_t length = 1, count;
        if (hpa_take(text, "-") && !(take_number(text, &length) && hpa_take(text, ",")))
            return false;
        if (!length || length > room || !take_number(text, &count)
            || count > HPA_SATURATED_ACCESSES)
            return false;
        room -= length;
        *next++ = (uint32_t)length;
        *next++ = (uint32_t)count;
        point->access_runs++;
    } while (hpa_take(text, ","));
    return hpa_take(text, "]") && take_comma(text);
}

static inline bool take_stack(hpa_text *text, hpa_dhat_point *point)
{
    uint32_t *frames = point->numbers + 2 * (size_t)point->access_runs, depth = 0;
    uint64_t highest = 0;
    do {
        uint64_t index;
        if (hpa_starts(*text, "0") || !hpa_take_short_decimal(text, &index))
            return false;
        highest = HPA_MAX(highest, index);
        frames[depth++] = (uint32_t)index - 1;
    } while (hpa_take(text, ","));
    point->depth = depth;
    point->highest_frame_index = (uint32_t)highest;
    return highest <= UINT32_MAX && hpa_take(text, "]");
}

/* The last point of a list is not taken, so that yajl sees a comma, and refuses it if the points
 * stood where none may. */
static inline bool take_point(hpa_text *text, hpa_dhat_point *point)
{
    point->metrics = point->access_runs = 0;
    return hpa_take(text, POINT_START) && take_metrics(text, point)
           && (!hpa_take(text, "\"acc\":[") || take_accesses(text, point))
           && hpa_take(text, "\"fs\":[") && take_stack(text, point) && hpa_take(text, "\n  }\n")
           && hpa_starts(*text, POINT_START);
}

void hpa_parse_plain_points(hpa_text lines, hpa_stretches *results)
{
    while (lines.length) {
        /* The densest text is a list of accesses, where 2 characters give 2 numbers. */
        hpa_dhat_point *point =
            hpa_reserve_stretch(results, sizeof *point + lines.length * sizeof *point->numbers);
        hpa_text rest = lines, text;
        if (take_point(&rest, point)) {
            size_t numbers = 2 * (size_t)point->access_runs + point->depth;
            text = hpa_between(lines.data, rest.data);
            hpa_keep_stretch(results, text, hpa_count_lines(text),
                             sizeof *point + numbers * sizeof *point->numbers);
            lines = rest;
        } else if (!hpa_take_whole_line(&lines, &text)) {
            return;
        }
    }
}
