/* Restores the terminal when a signal ends the process, even in the middle of slow work. */
#pragma once

#include "base/text.h"

/* Until `pool` ends, such a signal first brings back the terminal's present modes. Call it before
 * curses starts, which then leaves these signals alone. */
void guard_terminal(hpa_pool *pool);

/* The signal then also writes this. A handler may not call curses, so it needs the codes ready. */
void add_restoring_code(hpa_text code);
