/* Memory over time, in block characters. */
#pragma once

#include "render/terminal.h"

void hpa_render_text_chart(const hpa_terminal *terminal, const hpa_chart *chart);

/* For each snapshot of the series, the column of the terminal in which it is drawn, from 0. */
size_t *hpa_text_chart_columns(const hpa_terminal *terminal, const hpa_chart *chart);
