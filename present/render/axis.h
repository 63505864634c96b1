/* Round steps along an axis, for charts in text and in pictures alike. */
#pragma once

#include "model/profile.h"

/* Ticks stand at 0, step, 2 step and so on, in bytes or in clock ticks. */
typedef struct {
    double step;
    double per_label;   /* what 1 in a label stands for */
    const char *suffix; /* of each label: "MiB", "M", "ms" or "" */
    const char *title;  /* the unit, if the suffix does not tell it; else "" */
    bool numbers_dumps; /* each label is then a dump's own number, counted from `first_dump` */
    uint64_t first_dump;
} hpa_axis;

/* The smallest round step of which `steps` cover `top`. */
hpa_axis hpa_memory_axis(double top, size_t steps);
hpa_axis hpa_count_axis(double top, size_t steps);
hpa_axis hpa_time_axis(const hpa_profile *profile, double end, size_t steps);

const char *hpa_axis_label(hpa_pool *pool, const hpa_axis *axis, size_t tick);
