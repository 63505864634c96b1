#pragma once

#include "readers/heap_dump/dump.h"

/* Reads on from a header that starts with "heap profile:". */
void hpa_read_gperftools_dump(hpa_dump *dump, hpa_text header);
