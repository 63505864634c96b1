/* The fields of a protobuf message, as they are encoded. */
#pragma once

#include "base/varint.h"

enum { HPA_WIRE_VARINT = 0, HPA_WIRE_64_BITS = 1, HPA_WIRE_BYTES = 2, HPA_WIRE_32_BITS = 5 };

typedef struct {
    uint64_t number, wire_type;
    uint64_t length; /* of what follows the header */
    uint64_t value;  /* of a varint */
} hpa_field_header;

/* Consumes a field's tag, and its length or its value. False if they are cut or make no sense. */
static inline bool hpa_take_field_header(hpa_text *text, hpa_field_header *field)
{
    enum { WIRE_TYPE_BITS = 3 };
    uint64_t tag;
    if (!hpa_take_varint(text, &tag) || !(tag >> WIRE_TYPE_BITS))
        return false;
    *field = (hpa_field_header){tag >> WIRE_TYPE_BITS, tag % (1U << WIRE_TYPE_BITS), 0, 0};
    if (field->wire_type == HPA_WIRE_BYTES)
        return hpa_take_varint(text, &field->length);
    if (field->wire_type == HPA_WIRE_VARINT)
        return hpa_take_varint(text, &field->value);
    field->length = field->wire_type == HPA_WIRE_64_BITS ? 8 : 4;
    return field->wire_type == HPA_WIRE_64_BITS || field->wire_type == HPA_WIRE_32_BITS;
}
