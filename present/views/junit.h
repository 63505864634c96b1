/* Budgets as test results, for a CI server. */
#pragma once

#include "views/check.h"

void hpa_write_junit(hpa_output *output, const hpa_input *input, const hpa_outcomes *outcomes);
