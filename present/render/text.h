/* A document as text. */
#pragma once

#include "render/terminal.h"

void hpa_render_text(const hpa_terminal *terminal, const hpa_document *document);

/* The same, squeezed as far as is needed to fit 45 lines, or else as far as it can be. */
void hpa_render_screen(const hpa_terminal *terminal, const hpa_document *document);

/* Whether a blank line goes between the two. */
bool hpa_needs_blank_line(const hpa_block *previous, const hpa_block *block);
