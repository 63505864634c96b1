/* pprof's profile.proto, from Go, tcmalloc, jemalloc_pprof or our own writer. Its values are
 * already un-sampled, and its addresses already lie within the call. */
#include "model/command_suffix.h"
#include "model/in_use.h"
#include "model/labels.h"
#include "model/mapping.h"
#include "model/sampling.h"
#include "model/sizes.h"
#include "readers/managed_frames.h"
#include "readers/pprof/sample_types.h"
#include "readers/sampled.h"

typedef struct {
    hpa_reader *reader;
    const hpa_pprof_tables *tables;
    hpa_pprof_columns columns;
    hpa_mapping_id *mappings; /* by the file's mapping */
    hpa_ids frames;           /* those of all locations */
    size_t *frames_end;       /* by location, in `frames` */
    hpa_ids stack;
    hpa_labels labels;
    uint64_t frames_in_samples;
    bool is_sampled, has_sizes;
} pprof_reader;

static hpa_text text_at(const pprof_reader *self, uint64_t index)
{
    return hpa_pprof_text(self->reader, self->tables, index);
}

static const char *string_at(const pprof_reader *self, uint64_t index)
{
    return hpa_profile_string(self->reader->profile, text_at(self, index));
}

static noreturn void refuse_missing(const pprof_reader *self, const char *what, uint64_t id)
{
    hpa_malformed(self->reader, "%s %" PRIu64 " is missing: the file is cut off or damaged", what,
                  id);
}

static uint32_t index_of(const pprof_reader *self, const hpa_map *by_id, const char *what,
                         uint64_t id)
{
    uint32_t index = hpa_map_get(by_id, id);
    if (index == HPA_NONE)
        refuse_missing(self, what, id);
    return index;
}

/* 0 for a mapping that cannot lead from an address to a place in a file. */
static hpa_mapping_id add_mapping(const pprof_reader *self, const hpa_pprof_mapping *given)
{
    hpa_mapping mapping = {.path = string_at(self, given->filename),
                           .build_id = string_at(self, given->build_id)};
    if (!mapping.path || mapping.path[0] == '[' || given->start >= given->limit)
        return 0;
    /* jemalloc_pprof writes the ELF file's own addresses, and a range that holds everything. */
    mapping.has_bias = !given->start && given->limit == UINT64_MAX && !given->file_offset;
    if (!mapping.has_bias) {
        mapping.start = given->start;
        mapping.end = given->limit;
        mapping.file_offset = given->file_offset;
    }
    return hpa_intern_mapping(self->reader->profile, mapping);
}

static void name_frame(const pprof_reader *self, hpa_frame *frame, hpa_pprof_line line)
{
    const hpa_pprof_tables *tables = self->tables;
    const hpa_pprof_function *function =
        &tables->functions
             .items[index_of(self, &tables->function_by_id, "function", line.function_id)];
    /* pprof drops the parameters from `name`, which would join overloads. */
    frame->function =
        string_at(self, function->system_name ? function->system_name : function->name);
    frame->file = string_at(self, function->filename);
    frame->line = line.line > 0 && line.line <= UINT32_MAX ? (uint32_t)line.line : 0;
}

static void add_location(pprof_reader *self, const hpa_pprof_location *location)
{
    const hpa_pprof_tables *tables = self->tables;
    hpa_profile *profile = self->reader->profile;
    if (!location->is_defined)
        refuse_missing(self, "location", location->id);
    hpa_frame frame = {.address = location->address};
    if (location->mapping_id) {
        uint32_t mapping = index_of(self, &tables->mapping_by_id, "mapping", location->mapping_id);
        if (!location->line_count)
            frame = hpa_mapped_frame(profile, self->mappings[mapping], location->address);
        frame.module = string_at(self, tables->mappings.items[mapping].filename);
    }
    for (size_t i = 0; i < HPA_MAX(location->line_count, 1); i++) {
        if (location->line_count)
            name_frame(self, &frame, tables->lines.items[location->first_line + i]);
        frame.is_inlined = i + 1 < location->line_count;
        HPA_PUSH(self->reader->pool, self->frames, hpa_intern_frame(profile, frame));
    }
}

static void add_frames(pprof_reader *self)
{
    const hpa_pprof_tables *tables = self->tables;
    self->mappings = HPA_NEW(self->reader->pool, hpa_mapping_id, tables->mappings.count);
    for (size_t i = 0; i < tables->mappings.count; i++)
        self->mappings[i] = add_mapping(self, &tables->mappings.items[i]);
    self->frames_end = HPA_NEW(self->reader->pool, size_t, tables->locations.count);
    for (size_t i = 0; i < tables->locations.count; i++) {
        add_location(self, &tables->locations.items[i]);
        self->frames_end[i] = self->frames.count;
    }
}

static void expand_stack(pprof_reader *self, size_t start, size_t end)
{
    hpa_pool *pool = self->reader->pool;
    const hpa_profile *profile = self->reader->profile;
    self->stack.count = 0;
    for (size_t i = start; i < end; i++) {
        uint32_t location = self->tables->stacks.items[i];
        for (size_t frame = location ? self->frames_end[location - 1] : 0;
             frame < self->frames_end[location]; frame++)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no end lies past the frames. */
            hpa_extend_stack(pool, profile, &self->stack, self->frames.items[frame]);
    }
    self->frames_in_samples += self->stack.count;
    hpa_check_limit(pool, &profile->limits, HPA_LIMIT_FRAMES, self->frames_in_samples);
}

/* Gives a record its type and labels. Returns the size of the sample's blocks, or 0. */
static uint64_t read_labels(pprof_reader *self, size_t start, size_t end, hpa_record *record)
{
    hpa_pool *pool = self->reader->pool;
    uint64_t size = 0;
    self->labels.count = 0;
    for (size_t i = start; i < end; i++) {
        hpa_pprof_label label = self->tables->labels.items[i];
        hpa_text key = text_at(self, label.key);
        if (hpa_equals(key, "pprof::base"))
            hpa_refuse_difference(self->reader);
        if (label.text && hpa_equals(key, "type"))
            record->type = string_at(self, label.text);
        else if (label.text)
            HPA_PUSH(pool, self->labels, (hpa_label){key.data, text_at(self, label.text).data});
        else if (hpa_equals(key, "bytes"))
            size = (uint64_t)HPA_MAX(label.number, 0);
        else if (!hpa_equals(key, "request") && !hpa_equals(key, "alignment"))
            HPA_PUSH(pool, self->labels,
                     (hpa_label){key.data, hpa_format(pool, "%" PRId64, label.number)});
    }
    record->labels =
        hpa_intern_labels(self->reader->profile, self->labels.items, self->labels.count);
    return size;
}

/* pprof gives a stack of several sizes the label of their mean. Un-sampling truncates the blocks
 * and the bytes apart. */
static bool is_of_size(const pprof_reader *self, uint64_t bytes, uint64_t blocks, uint64_t size)
{
    if (!size)
        return !bytes && !blocks;
    return self->is_sampled ? bytes / size + 1 >= blocks && bytes / size <= blocks + 1
                            : bytes / size == blocks && bytes % size == 0;
}

static void add_size(pprof_reader *self, hpa_stack_id record, const uint64_t *values, uint64_t size)
{
    hpa_profile *profile = self->reader->profile;
    hpa_usage usage = {values[HPA_TOTAL_BYTES], values[HPA_TOTAL_BLOCKS], values[HPA_END_BYTES],
                       values[HPA_END_BLOCKS]};
    self->has_sizes = is_of_size(self, usage.total_bytes, usage.total_blocks, size)
                      && is_of_size(self, usage.end_bytes, usage.end_blocks, size);
    if (!self->has_sizes)
        profile->sizes.count = 0;
    else if (usage.total_blocks || usage.end_blocks)
        HPA_PUSH(profile->pool, profile->sizes, (hpa_size_row){size, size, usage, record});
}

static void add_sample(pprof_reader *self, hpa_pprof_sample before, hpa_pprof_sample sample)
{
    const hpa_pprof_tables *tables = self->tables;
    hpa_profile *profile = self->reader->profile;
    if (sample.values_end - before.values_end != tables->types.count)
        hpa_malformed(self->reader, "a sample has %zu values for %zu sample types",
                      sample.values_end - before.values_end, tables->types.count);
    uint64_t values[HPA_COLUMNS] = {0};
    bool is_empty = true;
    for (size_t i = 0; i < tables->types.count; i++) {
        int64_t value = tables->values.items[before.values_end + i];
        hpa_metric metric = self->columns.metrics[i];
        bool is_stray = value < 0 && self->columns.negatives == HPA_NEGATIVES_AS_ZERO
                        && (metric == HPA_END_BYTES || metric == HPA_END_BLOCKS);
        if (metric == HPA_NO_METRIC || !value || is_stray)
            continue;
        if (value < 0)
            hpa_refuse_difference(self->reader);
        values[metric] = hpa_add(self->reader->pool, values[metric], (uint64_t)value);
        is_empty = false;
    }
    if (is_empty)
        return;

    expand_stack(self, before.stack_end, sample.stack_end);
    hpa_record record = hpa_record_of(&self->stack);
    uint64_t size = read_labels(self, before.labels_end, sample.labels_end, &record);
    hpa_stack_id id = hpa_intern_record(profile, record);
    HPA_EACH_COLUMN (metric, profile)
        hpa_charge(profile, id, metric, values[metric]);
    if (self->has_sizes)
        add_size(self, id, values, size);
}

/* A duration means different things, depending on the columns beside it. */
static void describe_span(hpa_reader *reader)
{
    hpa_profile *profile = reader->profile;
    if (hpa_has(profile, HPA_TOTAL_BYTES) || hpa_has(profile, HPA_TOTAL_BLOCKS)) {
        hpa_reader_omit(reader, HPA_DIFFERENCE,
                        "this profile covers a span of time, as with ?seconds=N; its figures are "
                        "changes over that span, not the whole heap");
    } else if (hpa_has(profile, HPA_END_BYTES) || hpa_has(profile, HPA_END_BLOCKS)) {
        hpa_reader_omit(reader, HPA_SUM_OF_DUMPS,
                        "this profile covers a span of time, so its memory in use may be the sum "
                        "of many dumps, as Pyroscope exports it, or a change; give a single dump");
    }
}

/* Signs other than a duration that the figures are not those of the whole run. */
static void describe_changes(const pprof_reader *self)
{
    hpa_reader *reader = self->reader;
    if (self->columns.negatives == HPA_NEGATIVE_COLUMNS_LEFT_OUT)
        hpa_reader_omit(reader, HPA_DIFFERENCE,
                        "this profile has the changes over a span of time, as with ?seconds=N; "
                        "some memory in use is negative, so only the span's allocations are read");
    else if (self->columns.negatives == HPA_NEGATIVES_AS_ZERO)
        hpa_reader_omit(reader, HPA_DIFFERENCE,
                        "a little memory in use is negative, and is taken as 0; some releases of "
                        "Go write that, but the file may also be a difference of two profiles");
    else if (self->columns.is_from_agent && (reader->profile->metrics & HPA_TOTAL_METRICS))
        hpa_reader_omit(reader, HPA_DIFFERENCE,
                        "an agent's profile has the allocations of a span of time, not of the "
                        "whole run");
}

static void describe(const pprof_reader *self)
{
    const hpa_pprof_tables *tables = self->tables;
    hpa_profile *profile = self->reader->profile;
    /* The first mapping is the program's. Our writer has an empty one first or second, and gives
     * the command. */
    if (tables->mappings.count) {
        hpa_text program = text_at(self, tables->mappings.items[0].filename);
        if (tables->comments.count == 1
            && (!program.length
                || (tables->mappings.count > 1 && !tables->mappings.items[1].filename)
                || hpa_find(text_at(self, tables->comments.items[0]), HPA_SUFFIX_OPENING)))
            program = text_at(self, tables->comments.items[0]);
        hpa_set_property(profile, HPA_PROPERTY_COMMAND, program.data);
    }
    if (tables->time_nanos)
        profile->coverage.unix_time = tables->time_nanos;
    /* An agent's period may be that of its samples of processor time, or a placeholder. */
    if (self->is_sampled)
        hpa_set_sampled(profile, self->columns.is_from_agent ? 0 : tables->period);
    if (self->has_sizes && profile->sizes.count)
        hpa_set_fact(profile, HPA_FACT_EXACT_SIZES, 1);
    /* Only a profile of a whole run knows its peak. */
    if (hpa_has(profile, HPA_END_BYTES) && !hpa_has(profile, HPA_PEAK_BYTES))
        hpa_mark_dump(profile);
    /* Only a file that was converted from a trace counts temporary blocks. */
    profile->coverage.is_trace = hpa_has(profile, HPA_TEMPORARY_BLOCKS);
    hpa_recognise_go(profile);
    if (self->is_sampled && !profile->records.count)
        hpa_reader_omit(self->reader, HPA_NO_SAMPLES,
                        "the profile has no samples: sampling was off, too little was allocated, "
                        "or Go had not yet collected garbage");
    describe_changes(self);
    if (tables->duration_nanos && !hpa_omits(&profile->coverage, HPA_SPAN_TOTALS))
        describe_span(self->reader);
    if (hpa_omits(&profile->coverage, HPA_DIFFERENCE)
        || hpa_omits(&profile->coverage, HPA_SPAN_TOTALS))
        HPA_EACH_COLUMN (metric, profile)
            if (HPA_BIT(metric) & HPA_TOTAL_METRICS)
                hpa_word_column(profile, metric, NULL, "over a span of time");
}

static void read_pprof(hpa_reader *reader)
{
    const hpa_pprof_tables *tables = hpa_read_pprof_tables(reader);
    reader->stream = NULL; /* what is wrong from here on has no position */
    pprof_reader self = {.reader = reader,
                         .tables = tables,
                         .columns = hpa_add_pprof_columns(reader, tables),
                         .has_sizes = true};
    /* Some samplers leave the period at 0. A converted profile has no clock or type of period. */
    self.is_sampled =
        self.columns.is_from_agent
        || (tables->period ? tables->period > 1 : tables->has_period_type || tables->time_nanos);
    add_frames(&self);
    hpa_pprof_sample before = {0};
    HPA_EACH (sample, tables->samples) {
        add_sample(&self, before, *sample);
        before = *sample;
    }
    hpa_parse_managed_frames(reader);
    describe(&self);
}

const hpa_readable hpa_pprof_readable = {
    .name = "pprof",
    .title = "pprof",
    .detect = hpa_is_pprof,
    .read = read_pprof,
    .shows = HPA_SHOWS_HEAP,
    .sources = {{"Go", HPA_END_METRICS | HPA_TOTAL_METRICS}},
    .dialect = {HPA_TCMALLOC, {.usual_sampling_period = 2 << 20}}};
