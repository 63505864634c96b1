/* What the readers of sampled dumps say in the same words. */
#pragma once

#include "readers/reader.h"

/* The warning for a dump without samples, whose zeros say nothing of the heap. */
#define HPA_NO_SAMPLES "no-samples"

/* For a file with negative figures. */
noreturn void hpa_refuse_difference(hpa_reader *reader);
