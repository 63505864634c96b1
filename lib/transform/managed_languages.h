/* The rules for Python, JavaScript and Java: what is the runtime, and what is a dependency. */
#pragma once

#include "transform/languages.h"

extern const hpa_language_table hpa_python_table, hpa_javascript_table, hpa_java_table;
