/* Memory over time, in block characters. */
#pragma once

#include "render/terminal.h"

void hpa_render_text_chart(const hpa_terminal *terminal, const hpa_chart *chart);
