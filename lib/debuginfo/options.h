/* Where binaries and debug files are looked for. Zeroed: at their recorded paths alone. */
#pragma once

#include "base/vec.h"

typedef struct {
    hpa_strings paths;   /* binaries, debug files and directories */
    const char *sysroot; /* stands for "/" in recorded paths */
    bool uses_debuginfod;
} hpa_debuginfo_options;
