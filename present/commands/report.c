/* `report`: one file, or a directory of pages that share a stylesheet and a script. */
#include "report/report.h"

#include "commands/commands.h"
#include "commands/present.h"
#include "report/index.h"
#include "report/page.h"
#include "report/templates.h"

#include <errno.h>
#include <sys/stat.h>

enum { LONGEST_PAGE_NAME = 100 };

typedef struct {
    hpa_job *job;
    const char *directory;       /* NULL for a single file */
    const hpa_profile *baseline; /* NULL for none */
    hpa_index_page *index;       /* NULL for a single profile */
    hpa_interner page_names;
} site;

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void make_directories(hpa_pool *pool, const char *path)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *part = hpa_copy(pool, hpa_between(path, slash));
        if (!is_directory(part) && mkdir(part, 0777) != 0)
            hpa_fail(pool, HPA_BAD_OUTPUT, "cannot create %s: %s", part, strerror(errno));
    }
}

/* The output lives in `pool`, so that its file is closed with it. */
static hpa_output *open_output(const site *self, hpa_pool *pool, const char *name)
{
    hpa_job job = *self->job;
    job.pool = pool;
    if (!self->directory)
        return hpa_job_output(&job, job.request->output_path, false);
    const char *path = hpa_format(pool, "%s%s", self->directory, name);
    make_directories(pool, path);
    return hpa_job_output(&job, path, false);
}

static void write_asset(const site *self, const char *name, hpa_text content)
{
    hpa_output *output = open_output(self, self->job->pool, name);
    hpa_write(output, content);
    hpa_output_finish(output);
}

/* Plain and in lower case, so that names stay apart on any file system and in any archive. */
static const char *page_name(site *self, const char *input)
{
    hpa_pool *pool = self->job->pool;
    hpa_buffer stem = {0};
    const char *name = hpa_same(input, "-") ? "stdin" : hpa_base_name(input);
    for (const char *at = name; *at && stem.count < LONGEST_PAGE_NAME; at++) {
        bool is_plain = hpa_is_word(*at) || (at > name && strchr(".-", *at));
        HPA_PUSH(pool, stem, !is_plain ? '_' : *at >= 'A' && *at <= 'Z' ? (char)(*at | 0x20) : *at);
    }
    const char *page = hpa_format(pool, "%s.html", hpa_buffer_string(pool, &stem));
    for (unsigned copy = 2;; copy++) {
        size_t known = self->page_names.keys.count;
        if (hpa_intern(pool, &self->page_names, hpa_text_of(page)) == known
            && !hpa_same(page, HPA_INDEX_NAME))
            return page;
        page = hpa_format(pool, "%s-%u.html", hpa_buffer_string(pool, &stem), copy);
    }
}

/* Each profile has a pool of its own, so that many take no more memory than the largest. */
static void add_profile(site *self, const char *path, const char *name)
{
    const hpa_request *request = self->job->request;
    hpa_pool *pool = hpa_pool_new(self->job->pool);
    hpa_scene scene = hpa_scene_of(pool, request, path, hpa_job_read(self->job, pool, path)), old;
    const hpa_scene *baseline = NULL;
    hpa_notes warnings = {0};
    if (self->baseline) {
        old = hpa_scene_of(pool, request, request->baseline_path, self->baseline);
        baseline = &old;
        HPA_EACH (warning, self->baseline->warnings)
            HPA_PUSH(pool, warnings, *warning);
    }
    HPA_EACH (warning, scene.profile->warnings)
        HPA_PUSH(pool, warnings, *warning);
    if (self->directory || !self->index) {
        hpa_output *output = open_output(self, pool, name);
        (self->directory ? hpa_write_html_page : hpa_write_html_report)(output, &scene, baseline,
                                                                        &warnings);
        hpa_output_finish(output);
    }
    if (self->index)
        hpa_add_to_index(self->index, &scene, baseline, self->directory ? name : NULL);
    hpa_pool_free(pool);
}

void hpa_run_report(hpa_job *job)
{
    const hpa_request *request = job->request;
    const char *path = request->output_path;
    site self = {.job = job};
    if (path && hpa_ends(hpa_text_of(path), "/"))
        self.directory = path;
    else if (path && is_directory(path))
        self.directory = hpa_format(job->pool, "%s/", path);
    if (request->baseline_path)
        self.baseline = hpa_job_read(job, job->pool, request->baseline_path);
    if (request->inputs.count > 1)
        self.index = hpa_index_page_new(job->pool, request);
    HPA_EACH (input, request->inputs)
        add_profile(&self, *input, self.index ? page_name(&self, *input) : HPA_INDEX_NAME);
    if (self.directory) {
        write_asset(&self, HPA_STYLESHEET_NAME, hpa_report_css);
        write_asset(&self, HPA_SCRIPT_NAME, hpa_report_js);
    }
    if (!self.index)
        return;
    hpa_output *output = open_output(&self, job->pool, HPA_INDEX_NAME);
    hpa_write_index(output, self.index, &job->warnings, self.directory != NULL);
    hpa_output_finish(output);
    if (!self.directory)
        hpa_job_remark(job,
                       "one file holds only the index; -o DIR/ adds a report for each profile");
}
