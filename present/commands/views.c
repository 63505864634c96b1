/* The commands that show one profile. */
#include "commands/commands.h"
#include "commands/present.h"
#include "report/report.h"

static void show(hpa_job *job, const char *command, hpa_view_function *view)
{
    hpa_scene scene = hpa_job_scene(job, job->request->inputs.items[0]);
    hpa_present(job, &scene, command, view(&scene));
}

static void draw(const hpa_job *job, const hpa_scene *scene, const char *path,
                 void (*write)(hpa_output *, const hpa_scene *))
{
    hpa_output *output = hpa_job_output(job, path, false);
    write(output, scene);
    hpa_output_finish(output);
}

void hpa_run_summary(hpa_job *job)
{
    show(job, "summary", hpa_summary_view);
}

void hpa_run_blame(hpa_job *job)
{
    show(job, "blame", hpa_blame_view);
}

void hpa_run_tree(hpa_job *job)
{
    show(job, "tree", hpa_tree_view);
}

void hpa_run_bins(hpa_job *job)
{
    show(job, "bins", hpa_bins_view);
}

void hpa_run_sites(hpa_job *job)
{
    show(job, "sites", hpa_sites_view);
}

void hpa_run_leaks(hpa_job *job)
{
    show(job, "leaks", hpa_leaks_view);
}

void hpa_run_graph(hpa_job *job)
{
    const hpa_request *request = job->request;
    hpa_scene scene = hpa_job_scene(job, request->inputs.items[0]);
    if (request->graph_path)
        draw(job, &scene, request->graph_path, hpa_write_graph_dot);
    if (request->format == HPA_AS_DOT)
        draw(job, &scene, request->output_path, hpa_write_graph_dot);
    else
        hpa_present(job, &scene, "graph", hpa_graph_view(&scene));
}

void hpa_run_timeline(hpa_job *job)
{
    const hpa_request *request = job->request;
    hpa_scene scene = hpa_job_scene(job, request->inputs.items[0]);
    if (request->format == HPA_AS_SVG || request->format == HPA_AS_PNG)
        draw(job, &scene, request->output_path, hpa_write_timeline_picture);
    else
        hpa_present(job, &scene, "timeline", hpa_timeline_view(&scene));
}

void hpa_run_flame(hpa_job *job)
{
    const hpa_request *request = job->request;
    hpa_scene scene = hpa_job_scene(job, request->inputs.items[0]);
    if (request->format == HPA_AS_HTML)
        hpa_present(job, &scene, "flame", hpa_document_new(job->pool));
    else
        draw(job, &scene, request->output_path, hpa_write_flame_picture);
}
