#pragma once

#include "render/document.h"

/* GitHub's Markdown. Unless `most_bytes` is 0, whole rows are cut, and counted, to stay below it.
 */
void hpa_render_markdown(hpa_output *output, const hpa_document *document, size_t most_bytes);
