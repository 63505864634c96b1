/* pprof's profile.proto, gzipped. A repeated field may come in pieces, so all of it streams. */
#include "base/encoder.h"
#include "base/unicode.h"
#include "model/column.h"
#include "model/labels.h"
#include "model/mapping.h"
#include "readers/pprof/sample_types.h"
#include "writers/figures.h"

/* The field numbers of each message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum {
    MAPPING_ID = 1,
    MAPPING_START,
    MAPPING_LIMIT,
    MAPPING_OFFSET,
    MAPPING_FILE,
    MAPPING_BUILD_ID
};
enum { MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3 };

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    hpa_output *output;
    hpa_interner strings, functions;
    hpa_map mappings;
    hpa_buffer field, message, inner; /* of the profile, and the two levels below it */
} pprof_writer;

static void add_number(pprof_writer *self, hpa_buffer *message, unsigned field, uint64_t value)
{
    hpa_append_varint(self->pool, message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    hpa_append_varint(self->pool, message, value);
}

/* Moves `content` into `message`. */
static void add_bytes(pprof_writer *self, hpa_buffer *message, unsigned field, hpa_buffer *content)
{
    hpa_append_varint(self->pool, message, field << WIRE_TYPE_BITS | WIRE_BYTES);
    hpa_append_varint(self->pool, message, content->count);
    hpa_append(self->pool, message, hpa_buffer_text(content));
    content->count = 0;
}

static void write_message(pprof_writer *self, unsigned field)
{
    add_bytes(self, &self->field, field, &self->message);
    hpa_write(self->output, hpa_buffer_text(&self->field));
    self->field.count = 0;
}

static uint32_t string_id(pprof_writer *self, const char *string)
{
    return hpa_intern(self->pool, &self->strings, hpa_text_of(string));
}

/* What is not a heap must not be found under a heap's names. */
static const char *type_name(const pprof_writer *self, const hpa_measure *measure)
{
    const char *unit = self->selection->profile->properties[HPA_PROPERTY_UNIT];
    bool is_total = measure->metric == HPA_TOTAL_BYTES || measure->metric == HPA_TOTAL_BLOCKS;
    const char *name = measure->snapshot               ? "live_space"
                       : measure->metric < HPA_METRICS ? hpa_pprof_type_names[measure->metric]
                                                       : measure->name;
    if (hpa_same(unit, HPA_UNIT_BYTES))
        return name;
    if (hpa_same(unit, HPA_UNIT_MAPPED))
        return hpa_format(self->pool, "mapped_%s", name);
    if (!is_total || !hpa_has(self->selection->profile, HPA_TOTAL_BYTES))
        return hpa_format(self->pool, "weighted_%s", name);
    if (hpa_same(unit, HPA_UNIT_COPIED))
        return measure->dimension == HPA_IN_BYTES ? "copied_space" : "copies";
    return measure->dimension == HPA_IN_BYTES ? "weight" : "events";
}

static const char *type_unit(const pprof_writer *self, const hpa_measure *measure)
{
    const hpa_profile *profile = self->selection->profile;
    if (measure->dimension == HPA_IN_BYTES && hpa_counts_bytes(profile))
        return "bytes";
    return measure->dimension == HPA_IN_TIME && hpa_tick_name(profile) ? hpa_tick_name(profile)
                                                                       : "count";
}

static void add_label(pprof_writer *self, const char *key, const char *text)
{
    add_number(self, &self->inner, LABEL_KEY, string_id(self, key));
    add_number(self, &self->inner, LABEL_TEXT, string_id(self, text));
    add_bytes(self, &self->message, SAMPLE_LABEL, &self->inner);
}

static void write_sample(pprof_writer *self, const hpa_figures *figures, size_t index)
{
    const hpa_row *row = &self->selection->rows.items[index];
    for (uint32_t level = 0; level < row->depth; level++)
        hpa_append_varint(self->pool, &self->inner, row->frames[level] + 1);
    add_bytes(self, &self->message, SAMPLE_LOCATIONS, &self->inner);
    HPA_EACH (measure, figures->all)
        hpa_append_varint(self->pool, &self->inner, measure->values[index]);
    add_bytes(self, &self->message, SAMPLE_VALUES, &self->inner);
    if (row->record != HPA_NONE) {
        const hpa_record *record = &self->selection->profile->records.items[row->record];
        hpa_label_set labels = hpa_labels_of(self->selection->profile, record->labels);
        if (record->type)
            add_label(self, "type", record->type);
        HPA_EACH (label, labels)
            add_label(self, label->key, label->value);
    }
    write_message(self, PROFILE_SAMPLE);
}

/* A mapping that claims its symbols keeps pprof from looking for the binary. */
static uint32_t mapping_id(pprof_writer *self, const char *module)
{
    uint32_t file = string_id(self, module), fresh = (uint32_t)self->mappings.count + 1;
    uint32_t id = hpa_map_put(self->pool, &self->mappings, file, fresh);
    if (id != fresh)
        return id;
    add_number(self, &self->message, MAPPING_ID, id);
    add_number(self, &self->message, MAPPING_FILE, file);
    for (unsigned claim = MAPPING_HAS_FUNCTIONS; claim <= MAPPING_HAS_INLINE; claim++)
        add_number(self, &self->message, claim, true);
    write_message(self, PROFILE_MAPPING);
    return id;
}

/* For frames without names, so that whoever has the binary can still resolve them. Addresses of
 * the ELF file itself get a range that holds everything, as jemalloc_pprof writes it. */
static uint32_t loaded_mapping_id(pprof_writer *self, hpa_mapping_id own)
{
    const hpa_mapping *mapping = hpa_mapping_of(self->selection->profile, own);
    uint32_t fresh = (uint32_t)self->mappings.count + 1;
    uint32_t id = hpa_map_put(self->pool, &self->mappings, hpa_pair(own, 0), fresh);
    if (id != fresh)
        return id;
    add_number(self, &self->message, MAPPING_ID, id);
    add_number(self, &self->message, MAPPING_START, mapping->has_bias ? 0 : mapping->start);
    add_number(self, &self->message, MAPPING_LIMIT, mapping->has_bias ? UINT64_MAX : mapping->end);
    add_number(self, &self->message, MAPPING_OFFSET, mapping->has_bias ? 0 : mapping->file_offset);
    add_number(self, &self->message, MAPPING_FILE, string_id(self, mapping->path));
    add_number(self, &self->message, MAPPING_BUILD_ID, string_id(self, mapping->build_id));
    write_message(self, PROFILE_MAPPING);
    return id;
}

static void write_bare_location(pprof_writer *self, hpa_frame_id id)
{
    const hpa_frame *frame = &self->selection->frames.items[id];
    const hpa_mapping *mapping = hpa_mapping_of(self->selection->profile, frame->mapping);
    uint32_t written_mapping = loaded_mapping_id(self, frame->mapping);
    add_number(self, &self->message, LOCATION_ID, id + 1);
    add_number(self, &self->message, LOCATION_MAPPING, written_mapping);
    add_number(self, &self->message, LOCATION_ADDRESS,
               frame->address - (mapping->has_bias ? mapping->bias : 0)
                   - mapping->has_return_addresses);
    write_message(self, PROFILE_LOCATION);
}

static uint32_t function_id(pprof_writer *self, hpa_frame_id frame)
{
    const hpa_selection *selection = self->selection;
    uint32_t strings[3];
    strings[0] = string_id(self, selection->symbols.items[selection->symbol_of_frame[frame]].name);
    strings[1] = string_id(self, hpa_written_name(selection, frame));
    strings[2] = string_id(self, selection->frames.items[frame].file);
    size_t known = self->functions.keys.count;
    uint32_t id =
        hpa_intern(self->pool, &self->functions, HPA_BYTES_OF(strings, HPA_COUNT(strings))) + 1;
    if (id <= known)
        return id;
    add_number(self, &self->message, FUNCTION_ID, id);
    add_number(self, &self->message, FUNCTION_NAME, strings[0]);
    add_number(self, &self->message, FUNCTION_SYSTEM_NAME, strings[1]);
    add_number(self, &self->message, FUNCTION_FILE, strings[2]);
    write_message(self, PROFILE_FUNCTION);
    return id;
}

/* pprof takes the first mapping for the program's, and a binary on its command line for that
 * mapping's file. If the program has no frames to resolve, an empty mapping comes first. */
static void write_first_mappings(pprof_writer *self)
{
    HPA_EACH (frame, self->selection->frames) {
        const hpa_mapping *mapping = hpa_mapping_of(self->selection->profile, frame->mapping);
        if (mapping && mapping->path && !frame->function && !frame->file
            && !hpa_matches_any("*.so|*.so.*|*.dylib|[*", hpa_base_name(mapping->path))) {
            loaded_mapping_id(self, frame->mapping);
            break;
        }
    }
    mapping_id(self, NULL);
}

static void write_location(pprof_writer *self, hpa_frame_id id)
{
    const hpa_frame *frame = &self->selection->frames.items[id];
    if (frame->mapping && !frame->function && !frame->file) {
        write_bare_location(self, id);
        return;
    }
    /* A frame that has only a module offset, as in TraceMalloc, gets it as its address. */
    bool is_offset = !frame->address && hpa_has_module_offset(frame);
    uint32_t mapping = mapping_id(self, frame->module), function = function_id(self, id);
    add_number(self, &self->message, LOCATION_ID, id + 1);
    add_number(self, &self->message, LOCATION_MAPPING, mapping);
    add_number(self, &self->message, LOCATION_ADDRESS, is_offset ? frame->offset : frame->address);
    add_number(self, &self->inner, LINE_FUNCTION, function);
    add_number(self, &self->inner, LINE_NUMBER, frame->line);
    add_bytes(self, &self->message, LOCATION_LINE, &self->inner);
    write_message(self, PROFILE_LOCATION);
}

/* A reader takes a profile with a clock for a sampled one, unless its period is 1. */
static void write_sampling(pprof_writer *self, hpa_metric metric)
{
    const hpa_profile *profile = self->selection->profile;
    metric = metric == HPA_NO_METRIC ? HPA_END_BYTES : metric;
    bool is_sampled = hpa_is_estimate(profile, metric);
    if (!is_sampled && !profile->coverage.unix_time)
        return;
    add_number(self, &self->message, TYPE_NAME, string_id(self, "space"));
    add_number(self, &self->message, TYPE_UNIT, string_id(self, "bytes"));
    write_message(self, PROFILE_PERIOD_TYPE);
    add_number(self, &self->field, PROFILE_PERIOD,
               is_sampled ? profile->headers[metric].precision.amount : 1);
    add_number(self, &self->field, PROFILE_TIME, profile->coverage.unix_time);
}

static void write_pprof(hpa_writer *writer)
{
    hpa_figures figures = hpa_all_figures(writer);
    HPA_EACH (measure, figures.all)
        if (measure->total > INT64_MAX)
            hpa_refuse(writer, "its %s would turn negative in pprof's signed numbers",
                       measure->name);
    writer->kept_parts |= HPA_PART_TYPES | HPA_PART_LINES | HPA_PART_LABELS | HPA_PART_SAMPLING;

    pprof_writer self = {.pool = writer->pool,
                         .selection = hpa_writer_selection(writer),
                         .output = hpa_gzip_into(writer->output)};
    string_id(&self, "");
    write_first_mappings(&self);
    HPA_EACH (measure, figures.all) {
        add_number(&self, &self.message, TYPE_NAME, string_id(&self, type_name(&self, measure)));
        add_number(&self, &self.message, TYPE_UNIT, string_id(&self, type_unit(&self, measure)));
        write_message(&self, PROFILE_SAMPLE_TYPE);
    }
    for (size_t row = 0; row < self.selection->rows.count; row++)
        if (hpa_has_figures(&figures, row))
            write_sample(&self, &figures, row);
    for (hpa_frame_id frame = 0; frame < self.selection->frames.count; frame++)
        if (self.selection->symbol_of_frame[frame] != HPA_NONE)
            write_location(&self, frame);

    write_sampling(&self, figures.all.items[figures.chosen].metric);
    const char *command = hpa_written_command(writer, "pprof");
    if (command)
        add_number(&self, &self.field, PROFILE_COMMENT, string_id(&self, command));
    add_number(&self, &self.field, PROFILE_DEFAULT_SAMPLE_TYPE,
               string_id(&self, type_name(&self, &figures.all.items[figures.chosen])));
    HPA_EACH (string, self.strings.keys) {
        hpa_append_string(self.pool, &self.message, hpa_valid_utf8(self.pool, string->data));
        write_message(&self, PROFILE_STRING);
    }
    hpa_output_finish(self.output);
}

const hpa_writable hpa_pprof_writable = {.name = "pprof",
                                         .file_names = "*.pprof|*.pb",
                                         .write = write_pprof,
                                         .is_binary = true,
                                         .is_gzip = true};
