#include "readers/memray/line_table.h"

enum { PYTHON_3_10 = 0x030A0000, PYTHON_3_11 = 0x030B0000 };

/* Groups of 6 bits, lowest first, where 0x40 says that more follow. The lowest bit is the sign. */
static int64_t signed_number(hpa_text text)
{
    uint64_t value = 0;
    for (size_t i = 0; i < HPA_MIN(text.length, 6); i++) {
        value |= (uint64_t)(text.data[i] & 0x3f) << 6 * i;
        if (!(text.data[i] & 0x40))
            break;
    }
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* From 3.11 on, an entry starts at a byte with its top bit set, and offsets count bytes. */
static int64_t step_in_locations(hpa_text table, int64_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14 };
    int64_t step = 0;
    for (size_t at = 0; at < table.length && offset >= 0; at++) {
        uint8_t byte = (uint8_t)table.data[at];
        if (byte < 0x80)
            continue;
        int kind = byte >> 3 & 15;
        if (kind == NO_COLUMNS || kind == LONG_FORM)
            step += signed_number(hpa_after(table, at + 1));
        else if (kind >= SAME_LINE && kind < NO_COLUMNS)
            step += kind - SAME_LINE;
        offset -= 2 * (int64_t)((byte & 7) + 1);
    }
    return step;
}

/* Earlier tables are pairs of a length and a step. In 3.10 the step holds from the start of that
 * length, and before 3.10 from its end. */
static int64_t step_in_pairs(hpa_text table, int64_t offset, bool is_3_10)
{
    int64_t step = 0;
    for (size_t at = 0; at + 1 < table.length && offset >= 0; at += 2) {
        int8_t change = (int8_t)table.data[at + 1];
        offset -= (uint8_t)table.data[at];
        if (is_3_10 ? change != INT8_MIN : offset >= 0)
            step += change;
    }
    return step;
}

uint32_t hpa_python_line(uint32_t python, hpa_text table, int64_t first_line, int64_t offset)
{
    if (offset < 0 || offset > INT32_MAX || !table.length)
        return 0;
    int64_t line = first_line
                   + (python >= PYTHON_3_11   ? step_in_locations(table, offset)
                      : python >= PYTHON_3_10 ? step_in_pairs(table, 2 * offset, true)
                                              : step_in_pairs(table, offset, false));
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}
