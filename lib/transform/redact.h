/* Takes out of a profile what its owner may not want to publish. */
#pragma once

#include "model/profile.h"

/* Drops the program's arguments, and home directories from all text. No figure or id changes.
 * The command as it was stays in `whole_command`, for the code that compares commands. */
void hpa_redact(hpa_pool *pool, hpa_profile *profile);

/* With "~" for each home directory in it: /home/NAME, /Users/NAME, C:\Users\NAME, /root and $HOME.
 * The same pointer if it has none. */
const char *hpa_without_homes(hpa_pool *pool, const char *text);
