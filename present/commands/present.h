/* Hands a document to the renderer that the request names. */
#pragma once

#include "commands/job.h"
#include "views/views.h"

/* Reads one input and applies the request's selection. */
hpa_scene hpa_job_scene(hpa_job *job, const char *path);

/* `part` is the command's name. Does not finish the output. */
void hpa_render(hpa_output *output, const hpa_scene *scene, const char *part,
                const hpa_document *document, const hpa_notes *warnings);

/* The same, to the job's own output, and finishes it. */
void hpa_present(const hpa_job *job, const hpa_scene *scene, const char *part,
                 const hpa_document *document);
