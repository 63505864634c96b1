/* The functions that an operand such as FUNCTION in `blame FILE FUNCTION` names. */
#pragma once

#include "measure/measure.h"

typedef HPA_VEC(const hpa_symbol *) hpa_symbol_list;

/* The indexes of the candidates that have that name, in full, without its outer scopes, or as a
 * screen clipped it. If none has, `name` is a regular expression. Fails if that matches none
 * either, and says that no such function has memory in the measure. */
hpa_ids hpa_asked_functions(const hpa_measure *measure, hpa_symbol_list candidates,
                            const char *name);
