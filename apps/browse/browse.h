/* The full-screen browser. */
#pragma once

#include "browse/step.h"

/* Shows `subject->files[file]` under the job's options, until the user quits. The caller has
 * checked for a terminal with require_terminal, before it did any slow work. */
void browse(const browsed *subject, size_t file);
