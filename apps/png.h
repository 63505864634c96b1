/* PNG through cairo, which only the program links, so that the library stays light. */
#pragma once

#include "commands/request.h"

void hpa_draw_png(hpa_output *output, const hpa_drawing *drawing);
