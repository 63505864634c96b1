/* The section that holds the surveys of the resident set. */
#pragma once

#include "readers/hpz/values.h"

void hpa_read_hpz_surveys(hpz_reader *self);
