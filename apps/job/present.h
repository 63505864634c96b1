/* Hands a command's result to the renderer that the output format names. */
#pragma once

#include "job/job.h"
#include "report/pictures.h"
#include "report/report.h"
#include "views/usage_cells.h"

/* How a command's document is shown. */
typedef struct {
    hpa_page_part page;        /* in HTML */
    const char *baseline_path; /* likewise; may be NULL */
    bool is_one_screen;        /* its text is clipped to a width even in a pipe or a file */
    bool is_comment;           /* its Markdown must fit a comment on a pull request */
} presentation;

/* Each writes the job's output, and finishes it. */
void present(const job *self, const hpa_input *input, hpa_document *document, presentation how);
void present_picture(const job *self, const hpa_drawing *drawing);

/* For a command whose HTML is a section of the report, and not its document. */
void present_section(const job *self, const hpa_input *input, hpa_page_kind kind,
                     const hpa_report_options *options);

/* With what the shared options say, for the command to add its own. */
hpa_report_options page_options(const job *self);
hpa_usage_options usage_options(const job *self, bool by_counts);

/* For an output that has no place to say so itself. Does nothing for NULL. */
void remark_on_filter(const job *self, const char *filter);
