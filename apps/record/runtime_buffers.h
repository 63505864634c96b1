/* The C library never frees its own buffers and caches, such as that of standard output. Valgrind
 * has it free them at the exit. Other recorders must not disturb the program so. */
#pragma once

#include "model/profile.h"

/* Embeds a suppression for each kind that is still live at the end of a profile with names. */
void suppress_runtime_buffers(hpa_pool *pool, hpa_profile *profile);
