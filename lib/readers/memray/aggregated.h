/* The body of a capture from `memray run --aggregate`: each stack's bytes at the peak and the end.
 */
#pragma once

#include "readers/memray/stacks.h"

void hpa_read_memray_sums(hpa_memray_capture *self);
