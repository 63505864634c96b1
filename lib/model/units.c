#include "model/units.h"

#include "model/timeline.h"

#include <math.h>

const char *hpa_grouped(hpa_pool *pool, uint64_t number)
{
    char digits[27], *end = digits + sizeof digits, *start = end;
    int count = 0;
    do {
        if (count && count % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + number % 10);
        count++;
    } while (number /= 10);
    return hpa_copy(pool, hpa_between(start, end));
}

const char *hpa_rounded(hpa_pool *pool, double number)
{
    static const char *const PREFIXES[] = {"k", "M", "G", "T", "P", "E", "Z", "Y"};
    if (number < 99999.5)
        return hpa_grouped(pool, (uint64_t)llround(number));
    size_t prefix = 0;
    while ((number /= 1000) >= 999.95 && prefix + 1 < HPA_COUNT(PREFIXES))
        prefix++;
    return hpa_format(pool, "%.1f %s", number, PREFIXES[prefix]);
}

const char *hpa_decimal(hpa_pool *pool, double number)
{
    if (number >= 1e15)
        return hpa_rounded(pool, number);
    uint64_t hundredths = (uint64_t)llround(number * 100), fraction = hundredths % 100;
    const char *whole = hpa_grouped(pool, hundredths / 100);
    if (!fraction)
        return whole;
    return hpa_format(pool, "%s.%0*" PRIu64, whole, fraction % 10 ? 2 : 1,
                      fraction % 10 ? fraction : fraction / 10);
}

const char *hpa_size(hpa_pool *pool, double bytes)
{
    static const char *const UNITS[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1023.5)
        return hpa_format(pool, "%.0f B", bytes);
    size_t unit = 0;
    while ((bytes /= 1024) >= 1023.95 && unit + 1 < HPA_COUNT(UNITS))
        unit++;
    return hpa_format(pool, "%.*f %s", unit && bytes < 9.995 ? 2 : 1, bytes, UNITS[unit]);
}

const char *hpa_percent(hpa_pool *pool, double ratio)
{
    return ratio > 0 && ratio < 0.0005 ? "<0.1%" : hpa_format(pool, "%.1f%%", ratio * 100);
}

const char *hpa_counted(hpa_pool *pool, uint64_t count, const char *singular)
{
    return hpa_format(pool, "%s %s%s", hpa_grouped(pool, count), singular, count == 1 ? "" : "s");
}

const char *hpa_common_time_unit(const hpa_profile *profile)
{
    const char *unit = profile->properties[HPA_PROPERTY_TIME_UNIT];
    return hpa_same(unit, "instrs") ? "i" : unit;
}

const char *hpa_time_unit_name(const hpa_profile *profile)
{
    const char *unit = hpa_common_time_unit(profile);
    return !unit                 ? "ticks"
           : hpa_same(unit, "i") ? "instructions"
           : hpa_same(unit, "B") ? "bytes allocated and freed"
                                 : unit;
}

const char *hpa_time_text(hpa_pool *pool, const hpa_profile *profile, double ticks)
{
    double time = hpa_time_in_units(profile, ticks), seconds = time * hpa_seconds_per_unit(profile);
    if (seconds >= 7200)
        return hpa_format(pool, "%s h", hpa_decimal(pool, seconds / 3600));
    if (seconds >= 120)
        return hpa_format(pool, "%s min", hpa_decimal(pool, seconds / 60));
    if (seconds >= 1)
        return hpa_format(pool, "%s s", hpa_decimal(pool, seconds));
    if (seconds >= 1e-3)
        return hpa_format(pool, "%s ms", hpa_decimal(pool, seconds * 1e3));
    if (hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], "B"))
        return hpa_format(pool, "%s allocated and freed", hpa_size(pool, time));
    const char *unit = hpa_time_unit_name(profile);
    if (time == 1 && hpa_matches_any("ticks|instructions|events|dumps", unit))
        return hpa_format(pool, "1 %.*s", (int)strlen(unit) - 1, unit);
    return hpa_format(pool, "%s %s",
                      time < 1000 ? hpa_decimal(pool, time) : hpa_rounded(pool, time), unit);
}

bool hpa_counts_dumps(const hpa_profile *profile, uint64_t *first)
{
    if (!hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], HPA_UNIT_DUMPS)
        || !profile->snapshots.count)
        return false;
    const hpa_snapshot *dump = profile->snapshots.items;
    *first = dump->number - HPA_MIN(dump->number, dump->time);
    return true;
}

const char *hpa_moment_text(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks)
{
    uint64_t first;
    return hpa_counts_dumps(profile, &first) ? hpa_format(pool, "dump %" PRIu64, first + ticks)
                                             : hpa_time_text(pool, profile, (double)ticks);
}

const char *hpa_span_text(hpa_pool *pool, const hpa_profile *profile)
{
    return hpa_format(pool, "from %s to %s",
                      hpa_moment_text(pool, profile, hpa_start_time(profile)),
                      hpa_moment_text(pool, profile, hpa_end_time(profile)));
}

static const char *blocks_word(const hpa_profile *profile, bool is_one)
{
    const char *own = profile->properties[HPA_PROPERTY_BLOCKS];
    if (own && !hpa_same(own, "blocks"))
        return own;
    if (hpa_same(profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_COPIED))
        return is_one ? "call" : "calls";
    return is_one ? "block" : "blocks";
}

const char *hpa_amount_text(hpa_pool *pool, const hpa_profile *profile, hpa_dimension dimension,
                            double value)
{
    if (dimension == HPA_IN_TIME)
        return hpa_time_text(pool, profile, value);
    if (dimension == HPA_IN_BYTES && hpa_counts_bytes(profile))
        return hpa_size(pool, value);
    const char *unit = dimension == HPA_IN_BLOCKS ? blocks_word(profile, value == 1)
                                                  : hpa_unit_name(pool, profile, dimension);
    return hpa_format(pool, "%s %s",
                      value < 1000 ? hpa_decimal(pool, value) : hpa_rounded(pool, value), unit);
}

const char *hpa_exact_text(hpa_pool *pool, const hpa_profile *profile, hpa_dimension dimension,
                           uint64_t value)
{
    const char *unit = dimension == HPA_IN_BLOCKS ? blocks_word(profile, value == 1)
                       : dimension == HPA_IN_BYTES && hpa_counts_bytes(profile)
                           ? "B"
                           : hpa_unit_name(pool, profile, dimension);
    return hpa_format(pool, "%s %s", hpa_grouped(pool, value), unit);
}

const char *hpa_unit_name(hpa_pool *pool, const hpa_profile *profile, hpa_dimension dimension)
{
    if (dimension == HPA_IN_BYTES)
        return profile->properties[HPA_PROPERTY_UNIT];
    if (dimension == HPA_IN_BLOCKS)
        return blocks_word(profile, false);
    const char *time = hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], "B")
                           ? "bytes"
                           : hpa_time_unit_name(profile);
    return dimension == HPA_IN_TIME ? time : hpa_format(pool, "byte-%s", time);
}

bool hpa_take_real(hpa_text *text, double *number)
{
    hpa_text rest = *text;
    double digits = 0, divisor = 1;
    bool has_point = false, has_digit = false;
    for (; rest.length && (hpa_is_digit(rest.data[0]) || (rest.data[0] == '.' && !has_point));
         rest = hpa_after(rest, 1)) {
        if (rest.data[0] == '.') {
            has_point = true;
            continue;
        }
        digits = digits * 10 + (rest.data[0] - '0');
        divisor *= has_point ? 10 : 1;
        has_digit = true;
    }
    if (!has_digit || !isfinite(digits) || !isfinite(divisor))
        return false;
    *text = rest;
    *number = digits / divisor;
    return true;
}

/* Consumes a prefix such as "Ki" or "M", and returns what it multiplies by. */
static uint64_t take_multiplier(hpa_text *text)
{
    static const char *const PREFIXES[] = {"k", "M", "G", "T", "P", "E"};
    for (size_t i = 0; i < HPA_COUNT(PREFIXES); i++) {
        if (!hpa_take_any_case(text, PREFIXES[i]))
            continue;
        uint64_t base = hpa_take_any_case(text, "i") ? 1024 : 1000, multiplier = base;
        for (size_t power = 0; power < i; power++)
            multiplier *= base;
        return multiplier;
    }
    return 1;
}

bool hpa_parse_size(hpa_text text, uint64_t *size)
{
    hpa_text whole = text;
    double real;
    if (!hpa_take_real(&text, &real))
        return false;
    bool is_whole = hpa_take_decimal(&whole, size) && whole.data == text.data;
    text = hpa_trim(text);
    uint64_t multiplier = take_multiplier(&text);
    hpa_take_any_case(&text, "B");
    if (text.length)
        return false;
    if (is_whole)
        return !__builtin_mul_overflow(*size, multiplier, size);
    real = round(real * (double)multiplier);
    *size = real < 0x1p64 ? (uint64_t)real : 0;
    return real < 0x1p64;
}

bool hpa_parse_seconds(hpa_text text, double *seconds)
{
    static const struct {
        const char *word;
        double seconds;
    } TIME_UNITS[] = {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}};
    double amount;
    bool has_number = hpa_take_real(&text, &amount);
    for (size_t i = 0; has_number && i < HPA_COUNT(TIME_UNITS); i++)
        if (hpa_equals(hpa_trim(text), TIME_UNITS[i].word)) {
            *seconds = amount * TIME_UNITS[i].seconds;
            return true;
        }
    return false;
}
