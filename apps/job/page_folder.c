#include "job/page_folder.h"

#include "base/file_tree.h"
#include "job/present.h"
#include "report/index.h"
#include "report/page.h"

#include <errno.h>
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

hpa_output *open_page(const page_folder *self, hpa_pool *pool, const char *name)
{
    if (!self->directory)
        return open_output(self->job, pool, self->job->output_path);
    const char *path = hpa_format(pool, "%s%s", self->directory, name);
    make_directories(pool, path);
    return open_output(self->job, pool, path);
}

void write_asset(const page_folder *self, const char *name, hpa_text content)
{
    hpa_output *output = open_page(self, self->job->pool, name);
    hpa_write(output, content);
    hpa_output_finish(output);
}

/* A name is plain ASCII in lower case, so that names stay distinct on any file system. */
const char *page_name(page_folder *self, const char *input)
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
