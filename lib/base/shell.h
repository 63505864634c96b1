/* Words of a command that the user may paste into a POSIX shell. */
#pragma once

#include "base/text.h"

/* Quoted if it needs to be. The result is printable: other bytes come from a `printf`. */
const char *hpa_shell_word(hpa_pool *pool, const char *word);

/* The same for a file's name, which must not be taken for an option. */
const char *hpa_shell_path(hpa_pool *pool, const char *path);

/* Consumes one word as hpa_shell_word spells it, and the blank after it. */
hpa_text hpa_take_shell_word(hpa_text *line);
