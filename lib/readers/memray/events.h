/* The body of a whole capture: every call of an allocator, and every change of a thread's stack. */
#pragma once

#include "readers/memray/stacks.h"

void hpa_read_memray_events(hpa_memray_capture *capture);
