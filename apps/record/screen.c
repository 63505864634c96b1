#include "record/screen.h"

#include "job/present.h"
#include "job/results.h"
#include "model/units.h"
#include "views/input_list.h"
#include "views/programs.h"
#include "views/summary.h"

/* A filter that matches nothing is told once, for the whole of the run that is shown. */
static hpa_input part_of_recording(const job *self, const char *name, const hpa_profile *profile)
{
    job silent = *self;
    silent.is_comparing = true;
    return recorded_input(&silent, name, profile);
}

/* Lists the processes, which have a profile each, and returns the largest. */
static const recorded_process *list_processes(job *self, const recording *run, hpa_input_list *list)
{
    size_t largest = 0;
    HPA_EACH (process, run->processes) {
        hpa_input input = part_of_recording(self, process->name, process->profile);
        hpa_list_input(self->pool, list, "Process", &input, self->options->choices);
        if (HPA_LAST(list->values) > list->values.items[largest])
            largest = list->values.count - 1;
    }
    return &run->processes.items[largest];
}

static void prepend_runs(job *self, hpa_document *summary, const whole_runs *runs)
{
    hpa_input_list list = {0};
    HPA_EACH (each, *runs) {
        hpa_input input = part_of_recording(self, each->recorded.processes.items->name, each->sum);
        hpa_list_input(self->pool, &list, "Run", &input, self->options->choices);
    }
    const recording *shown = &runs->items->recorded;
    hpa_prepend_input_list(summary, &list, "runs",
                           hpa_format(self->pool, "The %s run, %s, is shown below.",
                                      shown->failure ? "last" : "median",
                                      shown->processes.items->name),
                           NULL);
}

/* The commands that the summary suggests name the file, if one holds just what is shown. */
static void name_kept_file(job *self, hpa_input *shown, const keeping *kept, uint64_t process)
{
    const char *path = kept->place.path;
    shown->path = is_by_process(path) ? process_path(self->pool, path, process) : path;
    if (self->hides_folders || self->format == AS_MARKDOWN)
        shown->path = published_path(publication_of(self), shown->path);
    shown->is_transient = false;
}

void show_summary(job *self, const whole_runs *runs, const keeping *kept)
{
    const recording *run = &runs->items->recorded;
    const recorded_process *largest = run->processes.items;
    bool has_several = run->processes.count > 1;
    hpa_input whole =
                  recorded_input(self, has_several ? "the run" : largest->name, runs->items->sum),
              shown = whole;
    hpa_input_list processes = {0};
    if (has_several) {
        largest = list_processes(self, run, &processes);
        shown = part_of_recording(self, largest->name, largest->profile);
    }
    if (kept->is_hpz && (is_by_process(kept->place.path) || !has_several))
        name_kept_file(self, &shown, kept, largest->id);

    const hpa_sites_result *sites = find_sites(self, &shown);
    bool has_list = has_several || runs->count > 1 || hpa_has_several_processes(sites->measure);
    hpa_summary_options options = {.shows_all_findings = self->options->top.is_given,
                                   .reserved_lines = has_list ? HPA_INPUT_LIST_LINES : 0};
    options.reserved_lines += kept->kind == KEEPS_NOTHING; /* for the last line */
    hpa_document *summary = hpa_summary_view(&shown, sites, &options);
    if (self->options->has_span) {
        hpa_block *title = hpa_with_blocks(summary)->blocks.items;
        title->detail = hpa_format(self->pool, "%s; %s", title->detail,
                                   hpa_span_text(self->pool, shown.profile));
    }
    hpa_prepend_programs(
        summary, &whole, self->options->choices,
        has_several ? hpa_format(self->pool, "The largest, %s, is shown below.", largest->name)
                    : NULL,
        processes.table);
    if (!has_several && runs->count > 1)
        prepend_runs(self, summary, runs);
    if (kept->kind == KEEPS_NOTHING)
        hpa_add_paragraph(
            summary, HPA_FAINT,
            "The recording was not saved: -o app.hpz saves it for the other commands.");
    present(
        self, &shown, summary,
        (presentation){.page = {HPA_DOCUMENT_PAGE, "summary", "Summary"}, .is_one_screen = true});
}
