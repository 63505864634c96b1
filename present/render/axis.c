#include "render/axis.h"

#include "model/timeline.h"
#include "model/units.h"

#include <math.h>

typedef struct {
    double size;
    const char *suffix;
} unit;

static const unit BYTES[] = {{1, "B"},        {0x1p10, "KiB"}, {0x1p20, "MiB"}, {0x1p30, "GiB"},
                             {0x1p40, "TiB"}, {0x1p50, "PiB"}, {0x1p60, "EiB"}};
static const unit COUNTS[] = {{1, ""},     {1e3, "k"},  {1e6, "M"}, {1e9, "G"},
                              {1e12, "T"}, {1e15, "P"}, {1e18, "E"}};
static const unit SECONDS[] = {{1e-6, "µs"}, {1e-3, "ms"}, {1, "s"}, {60, "min"}, {3600, "h"}};

/* `tick` is what one of the axis's own numbers is worth in the units. */
static hpa_axis axis_in(const unit *units, size_t count, double tick, double top, size_t steps)
{
    static const double ROUND[] = {1, 2, 2.5, 4, 5, 10};
    top = HPA_MAX(top, (double)steps);
    /* "0.4 MiB" and "0.2 s" read well; "0.2 k" does not. */
    while (count > 1 && units[count - 1].size > top * tick / (units == COUNTS ? (double)steps : 1))
        count--;
    hpa_axis axis = {
        .per_label = units[count - 1].size / tick, .suffix = units[count - 1].suffix, .title = ""};
    double least = top / (double)steps / axis.per_label, power = pow(10, floor(log10(least)));
    for (size_t i = 0; i < HPA_COUNT(ROUND); i++) {
        axis.step = ROUND[i] * power * axis.per_label;
        /* No tick between two bytes, and no label with three decimals. */
        bool is_too_fine = ROUND[i] == 2.5 && (axis.step < 10 || power < 0.1);
        if (ROUND[i] * power >= least * (1 - 1e-9) && !is_too_fine)
            break;
    }
    return axis;
}

hpa_axis hpa_memory_axis(double top, size_t steps)
{
    return axis_in(BYTES, HPA_COUNT(BYTES), 1, top, steps);
}

hpa_axis hpa_count_axis(double top, size_t steps)
{
    return axis_in(COUNTS, HPA_COUNT(COUNTS), 1, top, steps);
}

hpa_axis hpa_time_axis(const hpa_profile *profile, double end, size_t steps)
{
    double seconds_per_tick = hpa_seconds_per_unit(profile) * hpa_time_in_units(profile, 1);
    if (seconds_per_tick > 0)
        return axis_in(SECONDS, HPA_COUNT(SECONDS), seconds_per_tick, end, steps);
    bool counts_bytes = hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], "B");
    hpa_axis axis = counts_bytes ? hpa_memory_axis(end, steps) : hpa_count_axis(end, steps);
    axis.numbers_dumps = hpa_counts_dumps(profile, &axis.first_dump);
    axis.title = counts_bytes         ? "allocated and freed"
                 : axis.numbers_dumps ? "dump"
                                      : hpa_time_unit_name(profile);
    return axis;
}

const char *hpa_axis_label(hpa_pool *pool, const hpa_axis *axis, size_t tick)
{
    if (axis->numbers_dumps)
        return hpa_format(pool, "%.0f", (double)axis->first_dump + (double)tick * axis->step);
    if (!tick)
        return "0";
    double number = (double)tick * axis->step / axis->per_label;
    const char *suffix = axis->suffix;
    /* "1 M" follows "800 k". */
    for (size_t i = 1; i + 1 < HPA_COUNT(COUNTS) && number >= 1000 * (1 - 1e-9); i++) {
        if (suffix != COUNTS[i].suffix)
            continue;
        number /= 1000;
        suffix = COUNTS[i + 1].suffix;
    }
    return hpa_format(pool, "%s%s%s", hpa_decimal(pool, number), *suffix ? " " : "", suffix);
}
