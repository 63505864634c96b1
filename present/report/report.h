/* HTML and pictures, as the commands ask for them. None of these finishes its output. */
#pragma once

#include "views/views.h"

/* The page for `--format html` on the command named `part`, whose view made `document`. Where the
 * report has a richer form of that part, it is used instead. */
void hpa_write_html_part(hpa_output *output, const hpa_scene *scene, const char *part,
                         const hpa_document *document, const hpa_notes *warnings);

/* The whole report as one file. `baseline` may be NULL. */
void hpa_write_html_report(hpa_output *output, const hpa_scene *scene, const hpa_scene *baseline,
                           const hpa_notes *warnings);

/* The same as one page of a directory, which links to the stylesheet and script beside it. */
void hpa_write_html_page(hpa_output *output, const hpa_scene *scene, const hpa_scene *baseline,
                         const hpa_notes *warnings);

/* SVG, or PNG if that is the request's format. */
void hpa_write_timeline_picture(hpa_output *output, const hpa_scene *scene);
void hpa_write_flame_picture(hpa_output *output, const hpa_scene *scene);
