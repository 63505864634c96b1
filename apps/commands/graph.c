#include "views/graph.h"
#include "job/command.h"
#include "job/present.h"
#include "transform/filter_text.h"

typedef struct {
    hpa_graph_options view;
    const char *graph_path;
} graph_settings;

#define AT(member) offsetof(graph_settings, member)

// clang-format off
static const hpa_option_info OPTIONS[] = {
    OPTION_COUNTS(AT(view.usage.by_counts)),
    {"leaks", 'l', NULL, 0, hpa_set_flag, AT(view.leaks_only),
     "Show only the memory that was never freed"},
    {"graph-file", 'g', "FILE", HPA_OPTION_NOT_IN_CONFIG | HPA_OPTION_IS_WRITTEN, hpa_set_string, AT(graph_path),
     "Also write the graph for Graphviz"},
    {"call-graph", 'v', NULL, HPA_OPTION_NOT_IN_CONFIG, NULL, 0,
     "Choose this command, for users of mprof"},
    {0},
};
// clang-format on

static void write_dot(const job *self, const char *path, const hpa_input *input,
                      const hpa_graph_options *options)
{
    hpa_output *output = open_output(self, self->pool, path);
    hpa_write_graph_dot(output, input, options);
    hpa_output_finish(output);
}

static void run_graph(job *self, const void *settings)
{
    const graph_settings *own = settings;
    hpa_graph_options options = own->view;
    options.usage.choice = self->options->choices[0];
    options.usage.limits = row_limits(self);
    hpa_input input = read_input(self, self->inputs.items[0]);
    if (own->graph_path || self->format == AS_DOT)
        remark_on_filter(self, hpa_filter_text(self->pool, input.selection));
    if (own->graph_path)
        write_dot(self, own->graph_path, &input, &options);
    if (self->format == AS_DOT)
        write_dot(self, self->output_path, &input, &options);
    else
        present(self, &input, hpa_graph_view(&input, &options),
                (presentation){.page = {HPA_DOCUMENT_PAGE, "graph", "Call graph"}});
}

const command_info graph_command = {
    .name = "graph",
    .purpose = "Lists the calls between functions, with the memory allocated through each",
    .answers = WHO_HOLDS_IT,
    .gloss = "which function calls which",
    .examples = "graph mpatrol.out\n"
                "graph heaptrack.app.123.zst --leaks -o leaks.dot",
    .operands = "FILE",
    .most_inputs = 1,
    .formats = DOCUMENT_FORMATS | HPA_BIT(AS_DOT),
    .options = OPTIONS,
    .settings_size = sizeof(graph_settings),
    .skips_rates = true,
    .run = run_graph,
};
