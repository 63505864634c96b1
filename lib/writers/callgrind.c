/* Callgrind's text format: for each function its own costs by line, and those of its calls. */
#include "writers/figures.h"

typedef struct {
    hpa_symbol_id function;
    uint32_t line;
    hpa_symbol_id callee; /* the root, which nothing calls, stands for the function's own cost */
} place;

typedef struct {
    place place;
    uint32_t id;
} cost_line;

typedef struct {
    hpa_writer *writer;
    const hpa_selection *selection;
    hpa_figures figures;
    hpa_interner places;
    HPA_VEC(cost_line) lines;
    hpa_numbers costs; /* for each line, one for each measure */
    size_t *called_in; /* by symbol: the last row that called it, plus one */
    bool *is_named;    /* by symbol */
    hpa_interner files, modules;
} callgrind_writer;

static uint64_t *costs_at(callgrind_writer *self, place where)
{
    hpa_pool *pool = self->writer->pool;
    uint32_t id = hpa_intern(pool, &self->places, HPA_BYTES_OF(&where, 1));
    if (id == self->lines.count) {
        HPA_PUSH(pool, self->lines, (cost_line){where, id});
        for (size_t i = 0; i < self->figures.all.count; i++)
            HPA_PUSH(pool, self->costs, 0);
    }
    return self->costs.items + id * self->figures.all.count;
}

static void charge(const callgrind_writer *self, uint64_t *costs, size_t row)
{
    HPA_EACH (measure, self->figures.all)
        *costs++ += measure->values[row];
}

/* Readers add up the calls of a function for its inclusive cost. So every stack starts at the
 * root, and under recursion only a function's outermost call is charged. */
static void add_row(callgrind_writer *self, size_t index)
{
    const hpa_selection *selection = self->selection;
    const hpa_row *row = &selection->rows.items[index];
    place where = {.function = HPA_SYMBOL_ROOT};
    for (uint32_t level = row->depth; level-- > 0;) {
        where.callee = hpa_symbol_at(selection, row, level);
        uint64_t *costs = costs_at(self, where);
        if (self->called_in[where.callee] != index + 1)
            charge(self, costs, index);
        self->called_in[where.callee] = index + 1;
        const hpa_frame *frame = &selection->frames.items[row->frames[level]];
        bool is_own_file = frame->file == selection->symbols.items[where.callee].file;
        where = (place){where.callee, is_own_file ? frame->line : 0, HPA_SYMBOL_ROOT};
    }
    charge(self, costs_at(self, where), index);
}

static int by_place(const void *left, const void *right)
{
    const place *a = &((const cost_line *)left)->place, *b = &((const cost_line *)right)->place;
    if (a->function != b->function)
        return HPA_ORDER(a->function, b->function);
    return a->callee != b->callee ? HPA_ORDER(a->callee, b->callee) : HPA_ORDER(a->line, b->line);
}

/* "peak-bytes" as "PeakBytes": the name of an event is letters and digits. */
static void put_event_name(hpa_output *output, const char *name)
{
    for (bool starts_word = true; *name; name++) {
        bool is_kept = hpa_is_word(*name) && *name != '_';
        if (is_kept)
            hpa_print(output, "%c", starts_word && *name >= 'a' ? *name - 'a' + 'A' : *name);
        starts_word = !is_kept;
    }
}

static void write_header(callgrind_writer *self)
{
    hpa_writer *writer = self->writer;
    const hpa_profile *profile = writer->profile;
    hpa_output *output = writer->output;
    hpa_put(output, "# callgrind format\nversion: 1\ncreator: hpanalyze\n");
    if (profile->coverage.pid)
        hpa_print(output, "pid: %" PRIu64 "\n", profile->coverage.pid);
    if (profile->properties[HPA_PROPERTY_COMMAND])
        hpa_print(output, "cmd: %s\n",
                  hpa_one_line(writer, profile->properties[HPA_PROPERTY_COMMAND], "", 0));
    hpa_print(output, "desc: Unit: %s\npositions: line\nevents:",
              hpa_one_line(writer, profile->properties[HPA_PROPERTY_UNIT], "", 0));
    HPA_EACH (measure, self->figures.all) {
        hpa_put(output, " ");
        put_event_name(output, measure->name);
    }
    hpa_put(output, "\nsummary:");
    HPA_EACH (measure, self->figures.all)
        hpa_print(output, " %" PRIu64, measure->total);
    hpa_put(output, "\n");
}

/* "(7) name" the first time and "(7)" after, which also protects a name that starts like that. */
static void put_name(callgrind_writer *self, const char *key, uint32_t id, const char *new_name)
{
    hpa_output *output = self->writer->output;
    hpa_print(output, "%s=(%" PRIu32 ")", key, id + 1);
    if (new_name) {
        hpa_text name = hpa_trim(hpa_text_of(hpa_one_line(self->writer, new_name, "", 0)));
        hpa_put(output, " ");
        hpa_write(output, name.length ? name : hpa_text_of("???"));
    }
    hpa_put(output, "\n");
}

static void put_path(callgrind_writer *self, const char *key, hpa_interner *paths, const char *path)
{
    size_t known = paths->keys.count;
    uint32_t id = hpa_intern(self->writer->pool, paths, hpa_text_of(path));
    put_name(self, key, id, id == known ? paths->keys.items[id].data : NULL);
}

static void put_function(callgrind_writer *self, hpa_symbol_id id, bool is_callee)
{
    const hpa_symbol *symbol = &self->selection->symbols.items[id];
    put_path(self, is_callee ? "cob" : "ob", &self->modules, symbol->module);
    put_path(self, is_callee ? "cfl" : "fl", &self->files, symbol->file);
    put_name(self, is_callee ? "cfn" : "fn", id, self->is_named[id] ? NULL : symbol->name);
    self->is_named[id] = true;
}

static void write_cost_line(callgrind_writer *self, const cost_line *line)
{
    hpa_output *output = self->writer->output;
    if (line == self->lines.items || line[-1].place.function != line->place.function) {
        hpa_put(output, "\n");
        put_function(self, line->place.function, false);
    }
    if (line->place.callee != HPA_SYMBOL_ROOT) {
        put_function(self, line->place.callee, true);
        hpa_put(output, "calls=1 0\n");
    }
    hpa_put_number(output, line->place.line);
    for (size_t i = 0; i < self->figures.all.count; i++) {
        hpa_put(output, " ");
        hpa_put_number(output, self->costs.items[line->id * self->figures.all.count + i]);
    }
    hpa_put(output, "\n");
}

static void write_callgrind(hpa_writer *writer)
{
    const hpa_selection *selection = hpa_writer_selection(writer);
    callgrind_writer self = {.writer = writer,
                             .selection = selection,
                             .figures = hpa_all_figures(writer),
                             .called_in = HPA_NEW(writer->pool, size_t, selection->symbols.count),
                             .is_named = HPA_NEW(writer->pool, bool, selection->symbols.count)};
    /* Readers sort by the first event. */
    hpa_measure *measures = self.figures.all.items, chosen = measures[self.figures.chosen];
    memmove(measures + 1, measures, self.figures.chosen * sizeof *measures);
    measures[0] = chosen;

    for (size_t row = 0; row < selection->rows.count; row++)
        if (hpa_has_figures(&self.figures, row))
            add_row(&self, row);
    HPA_SORT(self.lines, by_place);
    writer->kept_parts |= HPA_PART_LINES;
    hpa_remark(writer, "every call count is 1");
    write_header(&self);
    HPA_EACH (line, self.lines)
        write_cost_line(&self, line);
}

const hpa_writable hpa_callgrind_writable = {.name = "callgrind",
                                             .file_names =
                                                 "*.callgrind|callgrind.out|callgrind.out.*",
                                             .write = write_callgrind};
