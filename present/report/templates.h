/* The files of templates/, which cmake/Embed.cmake turns into these at build time. */
#pragma once

#include "base/text.h"

extern const hpa_text hpa_report_html, hpa_report_css, hpa_report_js;
extern const hpa_text hpa_help_md, hpa_tree_terms_md;
