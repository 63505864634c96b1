/* The elements of Valgrind's XML, through libxml2. */
#pragma once

#include "readers/reader.h"

/* Called as each element ends. `path` leads from the root, as in "/error/kind", and is empty for
 * the root itself. `content` is trimmed, and has the bytes that Valgrind wrote. It may fail. */
typedef void hpa_element_reader(void *context, hpa_text path, hpa_text content);

/* Returns false if the file ends before its root does. */
bool hpa_read_valgrind_xml(hpa_reader *reader, hpa_element_reader *read_element, void *context);
