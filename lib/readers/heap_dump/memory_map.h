/* The list of loaded binaries that ends a dump of jemalloc or gperftools. */
#pragma once

#include "readers/reader.h"

bool hpa_is_memory_map_heading(hpa_text line);

/* Reads from after the heading to the end of the file, and gives each frame its mapping. The
 * frames' addresses are taken for return addresses. */
void hpa_read_memory_map(hpa_reader *reader);

/* Fails for the first line of a dump, where the file should have ended. */
void hpa_refuse_second_dump(hpa_reader *reader, hpa_text line);
