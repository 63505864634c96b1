#include "record/screen.h"

#include "job/present.h"
#include "job/results.h"
#include "model/units.h"
#include "views/input_list.h"
#include "views/summary.h"

void show_summary(job *self, const whole_runs *runs, const keeping *kept)
{
    const hpa_measure_choice *choice = self->options->choices;
    const recording *run = &runs->items[0].recorded;
    hpa_input_list list = {0};
    hpa_input shown = {0};
    size_t largest = 0;
    HPA_EACH (process, run->processes) {
        hpa_input input = recorded_input(self, process->name, process->profile);
        hpa_list_input(self->pool, &list, "Process", &input, choice);
        if (!shown.profile || HPA_LAST(list.values) > list.values.items[largest]) {
            largest = list.values.count - 1;
            shown = input;
        }
    }
    const char *remark_text =
        hpa_format(self->pool, "The largest, %s, is shown below.", shown.path);
    if (run->processes.count == 1 && runs->count > 1) {
        list = (hpa_input_list){0};
        HPA_EACH (each, *runs) {
            hpa_input input =
                recorded_input(self, each->recorded.processes.items[0].name, each->sum);
            hpa_list_input(self->pool, &list, "Run", &input, choice);
        }
        remark_text = hpa_format(self->pool, "The %s run, %s, is shown below.",
                                 run->failure ? "last" : "median", shown.path);
    }
    const char *path = kept->place.path;
    if (kept->is_hpz && (is_by_process(path) || run->processes.count == 1)) {
        shown.path = is_by_process(path)
                         ? process_path(self->pool, path, run->processes.items[largest].id)
                         : path;
        if (self->hides_folders || self->format == AS_MARKDOWN)
            shown.path = published_path(publication_of(self), shown.path);
        shown.is_transient = false;
    }
    hpa_document *summary =
        hpa_summary_view(&shown, find_sites(self, &shown),
                         &(hpa_summary_options){.shows_all_findings = self->options->top.is_given});
    if (self->options->has_span) {
        hpa_block *title = hpa_with_blocks(summary)->blocks.items;
        title->detail = hpa_format(self->pool, "%s; %s", title->detail,
                                   hpa_span_text(self->pool, shown.profile));
    }
    if (list.values.count > 1)
        hpa_prepend_input_list(summary, &list, run->processes.count > 1 ? "processes" : "runs",
                               remark_text, NULL);
    if (kept->kind == KEEPS_NOTHING)
        hpa_add_paragraph(
            summary, HPA_FAINT,
            "Nothing was kept: -o app.hpz keeps the recording for the other commands.");
    present(
        self, &shown, summary,
        (presentation){.page = {HPA_DOCUMENT_PAGE, "summary", "Summary"}, .is_one_screen = true});
}
