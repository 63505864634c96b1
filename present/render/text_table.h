/* A table in columns of text. */
#pragma once

#include "render/terminal.h"

void hpa_render_text_table(const hpa_terminal *terminal, const hpa_table *table);
