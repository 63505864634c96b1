/* A number that the user may have left to a default. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool is_given;
    double value;
} hpa_setting;

static inline double hpa_setting_or(hpa_setting setting, double otherwise)
{
    return setting.is_given ? setting.value : otherwise;
}
