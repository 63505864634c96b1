/* CPython's tables from a bytecode offset to a line. They have three layouts. */
#pragma once

#include "base/text.h"

/* `python` is the interpreter's sys.hexversion. Returns 0 if the line is not known. */
uint32_t hpa_python_line(uint32_t python, hpa_text table, int64_t first_line, int64_t offset);
