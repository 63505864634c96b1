#include "readers/pprof/samples.h"

#include "readers/pprof/wire.h"

enum { LOCATION_IDS = 1, VALUES, LABELS };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };

/* Consumes a whole field. `content` is what follows its header. */
static inline bool take_field(hpa_text *message, hpa_field_header *field, hpa_text *content)
{
    if (!hpa_take_field_header(message, field) || field->length > message->length)
        return false;
    *content = (hpa_text){message->data, field->length};
    *message = hpa_after(*message, field->length);
    return true;
}

static bool add_label(hpa_reader *reader, hpa_pprof_tables *tables, hpa_text message)
{
    uint64_t values[LABEL_NUMBER + 1] = {0};
    while (message.length) {
        hpa_field_header field;
        hpa_text content;
        if (!take_field(&message, &field, &content))
            return false;
        if (field.number > LABEL_NUMBER)
            continue;
        if (field.wire_type != HPA_WIRE_VARINT)
            return false;
        values[field.number] = field.value;
    }
    hpa_check_count(reader->profile, tables->labels.count + 1);
    HPA_PUSH(
        reader->pool, tables->labels,
        (hpa_pprof_label){values[LABEL_KEY], values[LABEL_TEXT], (int64_t)values[LABEL_NUMBER]});
    return true;
}

static inline void add_number(hpa_reader *reader, hpa_pprof_tables *tables, uint64_t field,
                              uint64_t number)
{
    if (field == VALUES) {
        HPA_PUSH(reader->pool, tables->values, (int64_t)number);
        return;
    }
    const hpa_ids *small = &tables->location_by_small_id;
    uint32_t index = number < small->count ? small->items[number] : HPA_NONE;
    if (index == HPA_NONE)
        index = hpa_pprof_location_index(reader, tables, number);
    HPA_PUSH(reader->pool, tables->stacks, index);
}

/* A repeated number may have a field for each element, or one field with all of them packed. */
static bool add_numbers(hpa_reader *reader, hpa_pprof_tables *tables, hpa_field_header field,
                        hpa_text packed)
{
    if (field.wire_type == HPA_WIRE_VARINT)
        add_number(reader, tables, field.number, field.value);
    else if (field.wire_type != HPA_WIRE_BYTES)
        return false;
    for (uint64_t number; hpa_take_varint(&packed, &number);)
        add_number(reader, tables, field.number, number);
    return !packed.length;
}

bool hpa_add_pprof_sample(hpa_reader *reader, hpa_pprof_tables *tables, hpa_text message)
{
    size_t stack_start = tables->stacks.count;
    while (message.length) {
        hpa_field_header field;
        hpa_text content;
        if (!take_field(&message, &field, &content)
            || (field.number <= VALUES && !add_numbers(reader, tables, field, content))
            || (field.number == LABELS
                && (field.wire_type != HPA_WIRE_BYTES || !add_label(reader, tables, content))))
            return false;
    }
    const hpa_limits *limits = &reader->profile->limits;
    hpa_check_limit(reader->pool, limits, HPA_LIMIT_DEPTH, tables->stacks.count - stack_start);
    hpa_check_limit(reader->pool, limits, HPA_LIMIT_FRAMES, tables->stacks.count);
    hpa_check_limit(reader->pool, limits, HPA_LIMIT_FRAMES, tables->values.count);
    hpa_check_count(reader->profile, tables->samples.count + 1);
    HPA_PUSH(reader->pool, tables->samples,
             (hpa_pprof_sample){tables->stacks.count, tables->values.count, tables->labels.count});
    return true;
}
