#include "measure/programs.h"

#include "model/column.h"
#include "model/labels.h"
#include "model/process_peaks.h"

typedef struct {
    uint32_t program;
    uint64_t value;
} process_figure;

typedef struct {
    hpa_pool *pool, *scratch;
    const hpa_selection *selection;
    const uint64_t *values; /* by row */
    hpa_program_figures programs;
    hpa_interner names;
    HPA_VEC(process_figure) processes;
    hpa_map process_by_key;
    uint32_t *process_of_row; /* HPA_NONE for a row without a program, or one that does not count */
} tally;

static uint32_t process_of(tally *self, hpa_stack_id record)
{
    const hpa_profile *profile = self->selection->profile;
    const char *name =
        record == HPA_NONE
            ? NULL
            : hpa_label_value(profile, profile->records.items[record].labels, HPA_LABEL_PROGRAM);
    if (!name)
        return HPA_NONE;
    uint32_t program = hpa_intern(self->scratch, &self->names, hpa_text_of(name));
    if (program == self->programs.count)
        HPA_PUSH(self->pool, self->programs, (hpa_program_figure){.name = name, .site = HPA_NONE});
    uint32_t process = hpa_map_put(self->scratch, &self->process_by_key,
                                   hpa_process_key(self->scratch, profile, record),
                                   (uint32_t)self->processes.count);
    if (process == self->processes.count) {
        HPA_PUSH(self->scratch, self->processes, (process_figure){.program = program});
        self->programs.items[program].processes++;
    }
    return process;
}

static void keep_largest_processes(const tally *self)
{
    uint32_t *largest = HPA_NEW(self->scratch, uint32_t, self->programs.count);
    for (uint32_t index = 0; index < self->processes.count; index++) {
        process_figure process = self->processes.items[index];
        if (process.value >= self->programs.items[process.program].value) {
            self->programs.items[process.program].value = process.value;
            largest[process.program] = index;
        }
    }
    for (size_t row = 0; row < self->selection->rows.count; row++) {
        uint32_t *process = &self->process_of_row[row];
        if (*process < self->processes.count
            && largest[self->processes.items[*process].program] != *process)
            *process = HPA_NONE;
    }
}

static void find_largest_sites(const tally *self)
{
    const hpa_selection *selection = self->selection;
    hpa_map index_of_pair = {0};
    uint64_t *sums = HPA_NEW(self->scratch, uint64_t, selection->rows.count),
             *most = HPA_NEW(self->scratch, uint64_t, self->programs.count);
    for (uint32_t row = 0; row < selection->rows.count; row++) {
        hpa_symbol_id site = hpa_symbol_at(selection, &selection->rows.items[row], 0);
        if (self->process_of_row[row] >= self->processes.count
            || selection->symbols.items[site].kind != HPA_SYMBOL_CODE)
            continue;
        uint32_t program = self->processes.items[self->process_of_row[row]].program;
        uint64_t *sum =
            &sums[hpa_map_put(self->scratch, &index_of_pair, (uint64_t)program << 32 | site, row)];
        *sum += self->values[row];
        if (*sum > most[program]) {
            most[program] = *sum;
            self->programs.items[program].site = site;
        }
    }
}

static int by_value_then_name(const void *left, const void *right)
{
    const hpa_program_figure *a = left, *b = right;
    return a->value != b->value ? HPA_ORDER(b->value, a->value) : strcmp(a->name, b->name);
}

static hpa_program_figures by_program(hpa_pool *pool, const hpa_selection *selection,
                                      const uint64_t *values, bool of_largest_process)
{
    tally self = {
        .pool = pool, .scratch = hpa_pool_new(pool), .selection = selection, .values = values};
    self.process_of_row = HPA_NEW(self.scratch, uint32_t, selection->rows.count);
    for (size_t row = 0; row < selection->rows.count; row++) {
        uint32_t process = process_of(&self, selection->rows.items[row].record);
        self.process_of_row[row] = process;
        if (process != HPA_NONE)
            self.processes.items[process].value += values[row];
    }
    if (of_largest_process)
        keep_largest_processes(&self);
    else
        HPA_EACH (process, self.processes)
            self.programs.items[process->program].value += process->value;
    find_largest_sites(&self);
    hpa_pool_free(self.scratch);
    HPA_SORT(self.programs, by_value_then_name);
    return self.programs;
}

hpa_program_figures hpa_measure_by_program(hpa_pool *pool, const hpa_measure *measure)
{
    return by_program(pool, measure->selection, measure->values, false);
}

hpa_program_figures hpa_peaks_by_program(hpa_pool *pool, const hpa_selection *selection)
{
    const hpa_profile *profile = selection->profile;
    /* In a sum of profiles, every stack's peak-bytes is that at its own process's peak. */
    hpa_metric column = profile->coverage.merged
                            ? HPA_PEAK_BYTES
                            : hpa_find_column(profile, hpa_text_of(HPA_PROCESS_PEAK_BYTES));
    if (column == HPA_NO_METRIC || !hpa_has(profile, column))
        return (hpa_program_figures){0};
    uint64_t *values = HPA_NEW(pool, uint64_t, selection->rows.count);
    for (size_t row = 0; row < selection->rows.count; row++)
        if (selection->rows.items[row].record != HPA_NONE)
            values[row] = hpa_record_value(profile, selection->rows.items[row].record, column);
    return by_program(pool, selection, values, true);
}

const hpa_program_figure *hpa_find_program(const hpa_program_figures *programs, const char *name)
{
    HPA_EACH (program, *programs)
        if (hpa_same(program->name, name))
            return program;
    return NULL;
}
