#include "job/page_folder.h"

#include "base/file_tree.h"
#include "job/present.h"
#include "report/page.h"
#include "report/templates.h"
#include "transform/frame_pattern.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum { LONGEST_PAGE_NAME = 100 };

static void make_directories(hpa_pool *pool, const char *path)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *part = hpa_copy(pool, hpa_between(path, slash));
        /* Another run may create it at the same moment, so it is looked at afterwards. */
        int error = mkdir(part, 0777) == 0 ? 0 : errno;
        if (error && !hpa_is_directory(part))
            hpa_fail(pool, HPA_BAD_OUTPUT, "cannot create %s: %s", part, strerror(error));
    }
}

/* The output lives in `pool`, so that its file is closed with it. */
static hpa_output *open_page(const page_folder *self, hpa_pool *pool, const char *name)
{
    if (!self->directory)
        return open_output(self->job, pool, self->job->output_path);
    const char *path = hpa_format(pool, "%s%s", self->directory, name);
    make_directories(pool, path);
    return open_output(self->job, pool, path);
}

static void write_asset(const page_folder *self, const char *name, hpa_text content)
{
    hpa_output *output = open_page(self, self->job->pool, name);
    hpa_write(output, content);
    hpa_output_finish(output);
}

/* A name is plain ASCII in lower case, so that names stay distinct on any file system. */
static const char *page_name(page_folder *self, const char *input)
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

page_folder start_pages(job *work, const hpa_report_options *options)
{
    const char *path = work->output_path;
    page_folder self = {.job = work, .options = options};
    if (path && hpa_ends(hpa_text_of(path), "/"))
        self.directory = path;
    else if (path && hpa_is_directory(path))
        self.directory = hpa_format(work->pool, "%s/", path);
    if (options->is_one_of_many)
        self.index = hpa_index_page_new(work->pool, options);
    return self;
}

static hpa_notes warnings_of(const page_folder *self, const hpa_input *input,
                             const hpa_input *baseline)
{
    hpa_notes warnings = {0};
    if (baseline)
        HPA_EACH (warning, baseline->profile->warnings)
            HPA_PUSH(input->pool, warnings, *warning);
    HPA_EACH (warning, self->job->warnings)
        if (hpa_same(warning->code, HPA_UNMATCHED_PATTERN))
            HPA_PUSH(input->pool, warnings, *warning);
    HPA_EACH (warning, input->profile->warnings)
        HPA_PUSH(input->pool, warnings, *warning);
    return published_notes(publication_of(self->job), &warnings);
}

void write_page(page_folder *self, const char *path, const hpa_input *input,
                const hpa_input *baseline)
{
    const char *name = self->index ? page_name(self, path) : HPA_INDEX_NAME;
    if (self->directory || !self->index) {
        hpa_notes warnings = warnings_of(self, input, baseline);
        hpa_output *output = open_page(self, input->pool, name);
        hpa_write_html_report(output,
                              &(hpa_page_content){input, baseline, &warnings, self->options},
                              self->directory != NULL);
        hpa_output_finish(output);
    }
    if (self->index)
        hpa_add_to_index(self->index, input, baseline, self->directory ? name : NULL);
}

hpa_error list_failure(const page_folder *self, const char *path)
{
    hpa_pool *pool = self->job->pool;
    hpa_error error = *hpa_failure(pool);
    if (!self->index || (error.status != HPA_BAD_INPUT && error.status != HPA_UNSUPPORTED))
        hpa_fail_again(pool);
    if (!strstr(error.message, hpa_input_name(path)))
        (void)snprintf(error.message, sizeof error.message, "%s",
                       hpa_format(pool, "%s: %s", hpa_input_name(path), error.message));
    hpa_add_failure_to_index(self->index, published_path(publication_of(self->job), path),
                             published_text(publication_of(self->job), error.message));
    return error;
}

void finish_pages(const page_folder *self)
{
    if (self->directory) {
        write_asset(self, HPA_STYLESHEET_NAME, hpa_report_css);
        write_asset(self, HPA_SCRIPT_NAME, hpa_report_js);
    }
    if (!self->index)
        return;
    hpa_output *output = open_page(self, self->job->pool, HPA_INDEX_NAME);
    hpa_write_index(output, self->index, &self->job->warnings, self->directory != NULL);
    hpa_output_finish(output);
    if (!self->directory)
        remark(self->job, "one file holds only the index; -o DIR/ adds a report for each profile");
}
