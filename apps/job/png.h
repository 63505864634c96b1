/* PNG through cairo, which is loaded only here: it brings X11 and a dozen other libraries. */
#pragma once

#include "report/drawing.h"

void write_png(hpa_output *output, const hpa_drawing *drawing);
