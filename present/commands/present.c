#include "commands/present.h"

#include "render/data.h"
#include "render/markdown.h"
#include "render/text.h"
#include "report/report.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { COMMENT_BYTES = 65000 };

hpa_scene hpa_job_scene(hpa_job *job, const char *path)
{
    return hpa_scene_of(job->pool, job->request, path, hpa_job_read(job, job->pool, path));
}

void hpa_render(hpa_output *output, const hpa_scene *scene, const char *part,
                const hpa_document *document, const hpa_notes *warnings)
{
    const hpa_request *request = scene->request;
    /* In a pipe or a file, only the screens that are meant to be read at a glance are clipped. */
    hpa_terminal terminal = {output, request->columns ? request->columns : HPA_USUAL_COLUMNS,
                             !request->selecting.full_names
                                 && (request->columns || hpa_same(part, "summary")),
                             request->is_coloured};
    switch (request->format) {
    case HPA_AS_JSON:
        hpa_render_json(output, document, warnings);
        break;
    case HPA_AS_CSV:
        hpa_render_csv(output, document->data);
        break;
    case HPA_AS_MARKDOWN:
        hpa_render_markdown(output, document,
                            hpa_matches_any("check|diff", part) ? COMMENT_BYTES : 0);
        break;
    case HPA_AS_HTML:
        hpa_write_html_part(output, scene, part, document, warnings);
        break;
    default:
        hpa_render_text(&terminal, document);
        break;
    }
}

void hpa_present(const hpa_job *job, const hpa_scene *scene, const char *part,
                 const hpa_document *document)
{
    hpa_output *output = hpa_job_output(job, job->request->output_path, false);
    hpa_render(output, scene, part, document, &job->warnings);
    hpa_output_finish(output);
}
