#include "views/programs.h"

#include "measure/programs.h"
#include "model/units.h"
#include "render/data.h"

/* With the header, that is six lines. */
enum { MOST_ROWS = 5 };

typedef struct {
    hpa_document summary; /* as it was */
    const hpa_table *programs, *processes;
} program_list;

static void add_row(hpa_table *table, const hpa_measure *measure, const hpa_program_figure *program,
                    bool is_peak)
{
    hpa_begin_row(table);
    hpa_add_cell(table, "value", is_peak ? "Peak" : hpa_measure_title(measure), HPA_RIGHT,
                 hpa_rounded_cell(measure, program->value));
    hpa_add_cell(table, "program", "Program", HPA_NAMES, hpa_text_cell(program->name));
    hpa_add_cell(table, "processes", "Processes", HPA_RIGHT,
                 hpa_integer_cell(table->pool, program->processes));
    hpa_add_cell(table, "site", "Largest site", HPA_NAMES,
                 hpa_text_cell(program->site == HPA_NONE
                                   ? NULL
                                   : hpa_plain_name(measure->selection, program->site)));
}

/* Peaks do not add up, so the row of the other programs then has the largest of them. */
static hpa_table *table_of(hpa_pool *pool, const hpa_measure *measure,
                           const hpa_program_figures *programs, size_t most_rows, bool are_peaks)
{
    hpa_table *table = hpa_table_new(pool);
    size_t shown = programs->count > most_rows ? most_rows - 1 : programs->count;
    hpa_program_figure rest = {.name = hpa_format(pool, "(%zu more)", programs->count - shown),
                               .site = HPA_NONE};
    for (size_t i = 0; i < programs->count; i++) {
        const hpa_program_figure *program = &programs->items[i];
        if (i < shown) {
            add_row(table, measure, program, are_peaks);
            continue;
        }
        rest.value = are_peaks ? HPA_MAX(rest.value, program->value) : rest.value + program->value;
        rest.processes += program->processes;
    }
    if (rest.processes)
        add_row(table, measure, &rest, are_peaks);
    return table;
}

static void write_json(hpa_json *json, const void *context)
{
    const program_list *self = context;
    self->summary.write_json(json, self->summary.context);
    if (self->programs->row_count)
        hpa_json_table(json, "programs", self->programs);
    if (self->processes)
        hpa_json_table(json, "processes", self->processes);
}

bool hpa_has_several_processes(const hpa_measure *measure)
{
    hpa_program_figures programs = hpa_measure_by_program(measure->pool, measure);
    return programs.count > 1 || (programs.count && programs.items->processes > 1);
}

void hpa_prepend_programs(hpa_document *summary, const hpa_input *run,
                          const hpa_measure_choice *choice, const char *remark,
                          const hpa_table *processes)
{
    hpa_pool *pool = summary->pool;
    hpa_measure measure = hpa_measure_chosen(pool, run->selection, choice);
    hpa_program_figures programs = {0};
    if (measure.metric == HPA_PEAK_BYTES)
        programs = hpa_peaks_by_program(pool, run->selection);
    bool are_peaks = programs.count > 0;
    if (!are_peaks)
        programs = hpa_measure_by_program(pool, &measure);
    bool has_several = programs.count > 1 || (programs.count && programs.items->processes > 1);
    if (!has_several && !processes)
        return;

    program_list *self = HPA_NEW(pool, program_list, 1);
    *self = (program_list){*hpa_with_data(hpa_with_blocks(summary)),
                           table_of(pool, &measure, &programs, SIZE_MAX, are_peaks), processes};
    summary->write_json = write_json;
    summary->context = self;
    summary->blocks = (__typeof__(summary->blocks)){0};
    if (programs.count)
        hpa_add_table(summary, table_of(pool, &measure, &programs, MOST_ROWS, are_peaks));
    if (remark)
        hpa_add_block(summary, (hpa_block){.kind = HPA_BLOCK_FINDING, .text = remark});
    HPA_EACH (block, self->summary.blocks)
        hpa_add_block(summary, *block);
}
