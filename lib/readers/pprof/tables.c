/* A protobuf message may be split between any two of its fields. protobuf-c decodes a few kilobytes
 * of whole fields at a time, so that the limits apply as the file is read. */
#include "readers/pprof/tables.h"

#include "base/varint.h"

#include <profile.pb-c.h>

enum { BATCH_BYTES = 8192, FIELD_HEADER_BYTES = 2 * HPA_VARINT_BYTES, WIRE_TYPE_BITS = 3 };

typedef struct {
    uint64_t number, wire_type;
    uint64_t length; /* of what follows the header */
} field_header;

/* Consumes a field's tag, and its length or its number. False if they are cut or make no sense. */
static bool take_field_header(hpa_text *text, field_header *field)
{
    uint64_t tag, number;
    if (!hpa_take_varint(text, &tag) || !(tag >> WIRE_TYPE_BITS))
        return false;
    *field = (field_header){tag >> WIRE_TYPE_BITS, tag % (1U << WIRE_TYPE_BITS), 0};
    if (field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return hpa_take_varint(text, &field->length);
    if (field->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        return hpa_take_varint(text, &number);
    field->length = field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4;
    return field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT
           || field->wire_type == PROTOBUF_C_WIRE_TYPE_32BIT;
}

bool hpa_is_pprof(hpa_text head)
{
    enum { SAMPLE_TYPE = 1, STRING = 6, LONGEST_TYPE = 24, TELLING_FIELDS = 16 };
    bool has_type = false, has_string = false;
    field_header field;
    for (int count = 0; count < TELLING_FIELDS; count++) {
        if (!take_field_header(&head, &field) || field.length > head.length)
            break;
        if (field.number <= STRING && field.wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
            return false;
        /* A sample type starts with the tag of its name, and the first string is empty. */
        if (field.number == SAMPLE_TYPE
            && !(field.length <= LONGEST_TYPE && hpa_starts(head, "\b")))
            return false;
        if (field.number == STRING && !has_string && field.length)
            return false;
        has_type = has_type || field.number == SAMPLE_TYPE;
        has_string = has_string || field.number == STRING;
        head = hpa_after(head, field.length);
    }
    return has_type || has_string;
}

static noreturn void refuse_cut(hpa_reader *reader)
{
    hpa_malformed(reader, "the file is cut off, and the names of a pprof profile may come last");
}

/* The next whole fields of the stream, still unread. Empty at its end. */
static hpa_text next_batch(hpa_reader *reader)
{
    hpa_stream *stream = reader->stream;
    size_t length = 0;
    while (length < BATCH_BYTES) {
        hpa_text rest = hpa_after(hpa_stream_peek(stream, length + FIELD_HEADER_BYTES), length);
        if (!rest.length)
            break;
        bool has_room = rest.length >= FIELD_HEADER_BYTES;
        field_header field;
        if (!take_field_header(&rest, &field)) {
            hpa_stream_skip(stream, length);
            if (has_room)
                hpa_malformed(reader, "not a field of a pprof profile");
            refuse_cut(reader);
        }
        hpa_check_limit(reader->pool, stream->limits, HPA_LIMIT_LINE, field.length);
        length = (size_t)(rest.data - stream->unread.data) + field.length;
        if (hpa_stream_peek(stream, length).length < length) {
            hpa_stream_skip(stream, stream->unread.length);
            refuse_cut(reader);
        }
    }
    return (hpa_text){stream->unread.data, length};
}

/* protobuf-c holds nothing but what it gets here, so a failure may jump over it. */
static void *allocate(void *pool, size_t size)
{
    return hpa_alloc(pool, size, 1);
}

static void leave_to_pool(void *pool, void *memory)
{
    (void)pool;
    (void)memory;
}

#define APPEND(reader, table, ...)                                                                 \
    (hpa_check_count((reader)->profile, (table).count + 1),                                        \
     HPA_PUSH((reader)->pool, table, __VA_ARGS__))

static uint32_t location_index(hpa_reader *reader, hpa_pprof_tables *tables, uint64_t id)
{
    /* Producers number their locations from 1, and this runs for each frame of each sample. */
    enum { SMALL_IDS = 1 << 20 };
    hpa_ids *small = &tables->location_by_small_id;
    uint32_t fresh = (uint32_t)tables->locations.count;
    while (id < SMALL_IDS && small->count <= id)
        HPA_PUSH(reader->pool, *small, HPA_NONE);
    if (id < SMALL_IDS && small->items[id] == HPA_NONE)
        small->items[id] = fresh;
    uint32_t index = id < SMALL_IDS ? small->items[id]
                                    : hpa_map_put(reader->pool, &tables->location_by_id, id, fresh);
    if (index == fresh)
        APPEND(reader, tables->locations, (hpa_pprof_location){.id = id});
    return index;
}

static void add_sample(hpa_reader *reader, hpa_pprof_tables *tables,
                       const Hpa__Pprof__Sample *sample)
{
    hpa_pool *pool = reader->pool;
    const hpa_limits *limits = &reader->profile->limits;
    hpa_check_limit(pool, limits, HPA_LIMIT_DEPTH, sample->n_location_ids);
    hpa_check_limit(pool, limits, HPA_LIMIT_FRAMES, tables->stacks.count + sample->n_location_ids);
    hpa_check_limit(pool, limits, HPA_LIMIT_FRAMES, tables->values.count + sample->n_values);
    for (size_t i = 0; i < sample->n_location_ids; i++)
        HPA_PUSH(pool, tables->stacks, location_index(reader, tables, sample->location_ids[i]));
    for (size_t i = 0; i < sample->n_values; i++)
        HPA_PUSH(pool, tables->values, sample->values[i]);
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Hpa__Pprof__Label *label = sample->labels[i];
        APPEND(reader, tables->labels, (hpa_pprof_label){label->key, label->text, label->number});
    }
    APPEND(reader, tables->samples,
           (hpa_pprof_sample){tables->stacks.count, tables->values.count, tables->labels.count});
}

static noreturn void refuse_repeated(hpa_reader *reader, const char *what, uint64_t id)
{
    hpa_malformed(reader, "%s %" PRIu64 " is defined twice; give each profile as a file of its own",
                  what, id);
}

static void define(hpa_reader *reader, hpa_map *by_id, const char *what, uint64_t id)
{
    uint32_t index = (uint32_t)by_id->count;
    if (hpa_map_put(reader->pool, by_id, id, index) != index)
        refuse_repeated(reader, what, id);
}

static void add_location(hpa_reader *reader, hpa_pprof_tables *tables,
                         const Hpa__Pprof__Location *location)
{
    uint32_t index = location_index(reader, tables, location->id);
    if (tables->locations.items[index].is_defined)
        refuse_repeated(reader, "location", location->id);
    tables->locations.items[index] =
        (hpa_pprof_location){location->id,        location->mapping_id, location->address,
                             tables->lines.count, location->n_lines,    true};
    for (size_t i = 0; i < location->n_lines; i++)
        APPEND(reader, tables->lines,
               (hpa_pprof_line){location->lines[i]->function_id, location->lines[i]->line});
}

static void add_code(hpa_reader *reader, hpa_pprof_tables *tables, const Hpa__Pprof__Profile *batch)
{
    for (size_t i = 0; i < batch->n_mappings; i++) {
        const Hpa__Pprof__Mapping *mapping = batch->mappings[i];
        define(reader, &tables->mapping_by_id, "mapping", mapping->id);
        APPEND(reader, tables->mappings,
               (hpa_pprof_mapping){mapping->start, mapping->limit, mapping->file_offset,
                                   mapping->filename, mapping->build_id});
    }
    for (size_t i = 0; i < batch->n_locations; i++)
        add_location(reader, tables, batch->locations[i]);
    for (size_t i = 0; i < batch->n_functions; i++) {
        const Hpa__Pprof__Function *function = batch->functions[i];
        define(reader, &tables->function_by_id, "function", function->id);
        APPEND(reader, tables->functions,
               (hpa_pprof_function){function->name, function->system_name, function->filename});
    }
}

static void add_batch(hpa_reader *reader, hpa_pprof_tables *tables,
                      const Hpa__Pprof__Profile *batch)
{
    for (size_t i = 0; i < batch->n_sample_types; i++)
        APPEND(reader, tables->types,
               (hpa_pprof_type){batch->sample_types[i]->type, batch->sample_types[i]->unit});
    for (size_t i = 0; i < batch->n_samples; i++)
        add_sample(reader, tables, batch->samples[i]);
    add_code(reader, tables, batch);
    for (size_t i = 0; i < batch->n_strings; i++) {
        hpa_text text = {batch->strings[i].len ? (const char *)batch->strings[i].data : "",
                         batch->strings[i].len};
        APPEND(reader, tables->strings, (hpa_text){hpa_copy(reader->pool, text), text.length});
    }
    for (size_t i = 0; i < batch->n_comments; i++)
        APPEND(reader, tables->comments, batch->comments[i]);
    tables->has_period_type = tables->has_period_type || batch->period_type;
    if (batch->time_nanos)
        tables->time_nanos = batch->time_nanos;
    if (batch->duration_nanos)
        tables->duration_nanos = batch->duration_nanos;
    if (batch->period > 0)
        tables->period = (uint64_t)batch->period;
    if (batch->default_sample_type)
        tables->default_sample_type = batch->default_sample_type;
}

hpa_pprof_tables *hpa_read_pprof_tables(hpa_reader *reader)
{
    hpa_pprof_tables *tables = HPA_NEW(reader->pool, hpa_pprof_tables, 1);
    for (hpa_text fields; (fields = next_batch(reader)).length;) {
        hpa_pool *scratch = hpa_pool_new(reader->pool);
        const Hpa__Pprof__Profile *batch =
            hpa__pprof__profile__unpack(&(ProtobufCAllocator){allocate, leave_to_pool, scratch},
                                        fields.length, (const uint8_t *)fields.data);
        if (!batch)
            hpa_malformed(reader, "the next %zu bytes hold a damaged field of a pprof profile",
                          fields.length);
        add_batch(reader, tables, batch);
        hpa_pool_free(scratch);
        hpa_stream_skip(reader->stream, fields.length);
    }
    if (reader->stream->cut)
        refuse_cut(reader);
    if (hpa_pprof_text(reader, tables, 0).length)
        hpa_malformed(reader, "not a pprof profile: its first string is not empty");
    return tables;
}

hpa_text hpa_pprof_text(const hpa_reader *reader, const hpa_pprof_tables *tables, uint64_t index)
{
    if (index >= tables->strings.count)
        hpa_malformed(reader, "string %" PRIu64 " is missing: the file is cut off or damaged",
                      index);
    return tables->strings.items[index];
}
