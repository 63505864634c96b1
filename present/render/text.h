/* A document as text. */
#pragma once

#include "render/terminal.h"

void hpa_render_text(const hpa_terminal *terminal, const hpa_document *document);
