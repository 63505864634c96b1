#include "job/present.h"

#include "job/log_guard.h"
#include "job/png.h"
#include "render/data.h"
#include "render/markdown.h"
#include "render/text.h"
#include "report/svg.h"
#include "transform/filter_text.h"
#include "views/selection_notes.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { COMMENT_BYTES = 65000 };

static hpa_terminal terminal_of(const job *self, hpa_output *output, bool is_one_screen)
{
    const console *screen = &self->console;
    return (hpa_terminal){.output = output,
                          .columns = screen->columns ? screen->columns : HPA_USUAL_COLUMNS,
                          .clips = !self->options->selecting.full_names
                                   && (screen->columns || is_one_screen),
                          .is_coloured = screen->is_coloured};
}

void remark_on_filter(const job *self, const char *filter)
{
    if (filter)
        remark(self, hpa_format(self->pool, "the output has " HPA_SELECTED_ONLY " (%s)", filter));
}

static const hpa_document *for_people(hpa_document *document, const hpa_input *input,
                                      presentation how)
{
    hpa_note_selection(hpa_with_blocks(document), input->selection,
                       how.page.kind != HPA_TIMELINE_PAGE && how.page.kind != HPA_BINS_PAGE);
    return document;
}

void present(const job *self, const hpa_input *input, hpa_document *document, presentation how)
{
    hpa_output *output = open_output(self, self->pool, self->output_path);
    if (!self->output_path && self->format != AS_HTML)
        output = guard_log(output, self->format == AS_JSON);
    hpa_terminal terminal = terminal_of(self, output, how.is_one_screen);
    hpa_report_options options = page_options(self);
    options.baseline_path = published_path(publication_of(self), how.baseline_path);
    switch (self->format) {
    case AS_JSON:
        document = document->data_key ? hpa_with_data(document) : document;
        hpa_render_json(output, hpa_with_selection_json(document, input->selection),
                        &self->warnings);
        break;
    case AS_CSV:
        hpa_render_csv(output, hpa_with_data(document)->data);
        remark_on_filter(self, hpa_filter_text(self->pool, input->selection));
        break;
    case AS_MARKDOWN:
        hpa_render_markdown(output, for_people(document, input, how),
                            how.is_comment ? COMMENT_BYTES : 0);
        break;
    case AS_HTML:
        hpa_write_html_part(output, &(hpa_page_content){input, NULL, &self->warnings, &options},
                            how.page, for_people(document, input, how));
        break;
    default:
        (how.is_one_screen && !self->options->top.is_given ? hpa_render_screen : hpa_render_text)(
            &terminal, for_people(document, input, how));
        break;
    }
    hpa_output_finish(output);
}

void present_picture(const job *self, const hpa_drawing *drawing)
{
    hpa_output *output = open_output(self, self->pool, self->output_path);
    (self->format == AS_PNG ? write_png : hpa_write_svg_file)(output, drawing);
    hpa_output_finish(output);
}

void present_section(const job *self, const hpa_input *input, hpa_page_kind kind,
                     const hpa_report_options *options)
{
    hpa_output *output = open_output(self, self->pool, self->output_path);
    hpa_write_html_part(output, &(hpa_page_content){input, NULL, &self->warnings, options},
                        (hpa_page_part){.kind = kind}, NULL);
    hpa_output_finish(output);
}

hpa_report_options page_options(const job *self)
{
    return (hpa_report_options){.choice = self->options->choices[0],
                                .limits = row_limits(self),
                                .sort_by_name = self->options->sorts_by_name,
                                .leaks_by_stack = hpa_option_is_given(self->options, "depth")};
}

hpa_usage_options usage_options(const job *self, bool by_counts)
{
    hpa_measure_choice choice = self->options->choices[0];
    return (hpa_usage_options){self->format == AS_HTML ? hpa_usage_choice(choice) : choice,
                               row_limits(self), by_counts};
}
