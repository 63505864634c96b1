/* The formats are those of DWARF's "Call Frame Information" and the LSB's "Exception Frames". Only
 * the stack pointer, the frame pointer and the return address are followed. */
#include "unwind_rule.h"

#include <dwarf.h>
#include <string.h>

#if defined(__x86_64__)
enum { FP_REGISTER = 6, SP_REGISTER = 7 };
#else
enum { FP_REGISTER = 29, SP_REGISTER = 31 };
#endif

typedef const uint8_t *cursor;

static uint64_t take_fixed(cursor *at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t) * (*at)++ << 8 * i;
    return value;
}

static int64_t take_leb(cursor *at, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift % 64;
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && byte & 0x40 && shift < 64)
        value |= UINT64_MAX << shift;
    return (int64_t)value;
}

static int64_t take_unsigned(cursor *at)
{
    return take_leb(at, false);
}

static int64_t take_signed(cursor *at)
{
    return take_leb(at, true);
}

/* The number as it is stored, without the base that it may be relative to. */
static uint64_t take_encoded(cursor *at, uint8_t encoding)
{
    bool is_signed = encoding & DW_EH_PE_signed;
    switch (encoding & 7) {
    case DW_EH_PE_uleb128:
        return (uint64_t)take_leb(at, is_signed);
    case DW_EH_PE_udata2:
        return is_signed ? (uint64_t)(int16_t)take_fixed(at, 2) : take_fixed(at, 2);
    case DW_EH_PE_udata4:
        return is_signed ? (uint64_t)(int32_t)take_fixed(at, 4) : take_fixed(at, 4);
    default:
        return take_fixed(at, 8);
    }
}

/* The description of the last function that starts at or before the address, or NULL. */
static cursor find_description(cursor index, uintptr_t address, uintptr_t *function)
{
    enum { VERSION, FRAMES_ENCODING, COUNT_ENCODING, TABLE_ENCODING, FIELDS };
    if (!index || index[VERSION] != 1
        || index[TABLE_ENCODING] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    cursor at = index + FIELDS;
    take_encoded(&at, index[FRAMES_ENCODING]);
    size_t before = 0, end = take_encoded(&at, index[COUNT_ENCODING]);
    const struct {
        int32_t function, description;
    } *table = (const void *)at;
    while (before < end) {
        size_t middle = before + (end - before) / 2;
        if ((uintptr_t)(index + table[middle].function) <= address)
            before = middle + 1;
        else
            end = middle;
    }
    if (!before)
        return NULL;
    *function = (uintptr_t)(index + table[before - 1].function);
    return index + table[before - 1].description;
}

/* What the descriptions of many functions have in common: a CIE. */
typedef struct {
    int64_t code_unit, data_unit, ra_register;
    uint8_t address_encoding;
    bool has_augmentation, is_signal_frame;
    cursor instructions, end;
} common_part;

static common_part read_common_part(cursor at)
{
    common_part common = {0};
    uint64_t length = take_fixed(&at, 4);
    common.end = at + length;
    at += 4; /* its id */
    uint8_t version = *at++;
    const char *letters = (const char *)at;
    at += strlen(letters) + 1;
    common.code_unit = take_unsigned(&at);
    common.data_unit = take_signed(&at);
    common.ra_register = version == 1 ? *at++ : take_unsigned(&at);
    common.has_augmentation = *letters == 'z';
    int64_t augmentation_bytes = common.has_augmentation ? take_unsigned(&at) : 0;
    common.instructions = at + augmentation_bytes;
    for (; *letters; letters++) {
        uint8_t encoding = strchr("RPL", *letters) ? *at++ : 0;
        if (*letters == 'R')
            common.address_encoding = encoding;
        if (*letters == 'P')
            take_encoded(&at, encoding);
        common.is_signal_frame |= *letters == 'S';
    }
    return common;
}

/* In place of a register's offset from the CFA. */
enum { UNCHANGED = 0, UNDEFINED = 1, ELSEWHERE = 2, AT_FRAME_POINTER = 3 };
/* In place of the CFA's register. */
enum { STORED_CFA = -1, COMPUTED_CFA = -2 };

typedef struct {
    int32_t cfa_register, cfa_offset, fp, ra;
} table_row;

typedef struct {
    const common_part *common;
    uintptr_t location;
    table_row row, initial, remembered[8];
    size_t depth;
} interpreter;

static void set_register(interpreter *self, int64_t number, int64_t place)
{
    if (number == FP_REGISTER)
        self->row.fp = (int32_t)place;
    else if (number == self->common->ra_register)
        self->row.ra = (int32_t)place;
}

static void restore_register(interpreter *self, int64_t number)
{
    set_register(self, number, number == FP_REGISTER ? self->initial.fp : self->initial.ra);
}

/* GCC describes a frame that realigns the stack with two expressions: the CFA is stored at the
 * frame pointer plus an offset, and the caller's frame pointer is stored at the frame pointer. */
static void take_expression(interpreter *self, cursor *at, uint8_t operation)
{
    int64_t number = operation == DW_CFA_def_cfa_expression ? 0 : take_unsigned(at);
    int64_t length = take_unsigned(at);
    cursor inner = *at;
    *at += length;
    bool is_from_fp = length && *inner++ == DW_OP_breg0 + FP_REGISTER;
    int64_t offset = is_from_fp ? take_signed(&inner) : 0;
    if (operation == DW_CFA_def_cfa_expression) {
        bool is_stored = is_from_fp && inner + 1 == *at && *inner == DW_OP_deref;
        self->row.cfa_register = is_stored ? STORED_CFA : COMPUTED_CFA;
        self->row.cfa_offset = (int32_t)offset;
    } else {
        bool is_at_fp = operation == DW_CFA_expression && is_from_fp && !offset && inner == *at;
        set_register(self, number, is_at_fp ? AT_FRAME_POINTER : ELSEWHERE);
    }
}

static void take_register_rule(interpreter *self, cursor *at, uint8_t operation)
{
    int64_t number = take_unsigned(at), unit = self->common->data_unit;
    switch (operation) {
    case DW_CFA_offset_extended:
        set_register(self, number, take_unsigned(at) * unit);
        break;
    case DW_CFA_offset_extended_sf:
        set_register(self, number, take_signed(at) * unit);
        break;
    case DW_CFA_restore_extended:
        restore_register(self, number);
        break;
    case DW_CFA_undefined:
        set_register(self, number, UNDEFINED);
        break;
    case DW_CFA_same_value:
        set_register(self, number, UNCHANGED);
        break;
    default:
        take_unsigned(at);
        set_register(self, number, ELSEWHERE);
    }
}

/* Returns false for an instruction that it does not know. */
static bool take_instruction(interpreter *self, cursor *at)
{
    enum { OPERAND_BITS = 0x3f };
    const common_part *common = self->common;
    table_row *row = &self->row;
    uint8_t operation = *(*at)++, operand = operation & OPERAND_BITS;
    switch (operation > OPERAND_BITS ? operation - operand : operation) {
    case DW_CFA_advance_loc:
        self->location += operand * (uint64_t)common->code_unit;
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        self->location +=
            take_fixed(at, 1U << (operation - DW_CFA_advance_loc1)) * (uint64_t)common->code_unit;
        break;
    case DW_CFA_offset:
        set_register(self, operand, take_unsigned(at) * common->data_unit);
        break;
    case DW_CFA_restore:
        restore_register(self, operand);
        break;
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        take_register_rule(self, at, operation);
        break;
    case DW_CFA_def_cfa:
        row->cfa_register = (int32_t)take_unsigned(at);
        row->cfa_offset = (int32_t)take_unsigned(at);
        break;
    case DW_CFA_def_cfa_sf:
        row->cfa_register = (int32_t)take_unsigned(at);
        row->cfa_offset = (int32_t)(take_signed(at) * common->data_unit);
        break;
    case DW_CFA_def_cfa_register:
        row->cfa_register = (int32_t)take_unsigned(at);
        break;
    case DW_CFA_def_cfa_offset:
        row->cfa_offset = (int32_t)take_unsigned(at);
        break;
    case DW_CFA_def_cfa_offset_sf:
        row->cfa_offset = (int32_t)(take_signed(at) * common->data_unit);
        break;
    case DW_CFA_def_cfa_expression:
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        take_expression(self, at, operation);
        break;
    case DW_CFA_remember_state:
        if (self->depth == sizeof self->remembered / sizeof *row)
            return false;
        self->remembered[self->depth++] = *row;
        break;
    case DW_CFA_restore_state:
        if (!self->depth)
            return false;
        *row = self->remembered[--self->depth];
        break;
    case DW_CFA_GNU_args_size:
        take_unsigned(at);
        break;
    case DW_CFA_AARCH64_negate_ra_state: /* the walk strips every signature anyway */
    case DW_CFA_nop:
        break;
    default:
        return false;
    }
    return true;
}

static bool run_until(interpreter *self, cursor at, cursor end, uintptr_t address)
{
    while (at < end && self->location <= address)
        if (!take_instruction(self, &at))
            return false;
    return true;
}

static unwind_rule rule_of_row(table_row row)
{
    unwind_rule rule = {row.cfa_offset, row.fp, row.ra, RULE_UNKNOWN};
    if (row.ra == UNDEFINED)
        rule.kind = RULE_OUTERMOST;
    else if (row.ra > 0)
        rule.kind = RULE_UNKNOWN;
    else if (row.cfa_register == STORED_CFA && row.fp == AT_FRAME_POINTER)
        rule.kind = RULE_CFA_STORED;
    else if (row.cfa_register == SP_REGISTER && row.fp <= 0)
        rule.kind = RULE_CFA_FROM_SP;
    else if (row.cfa_register == FP_REGISTER && row.fp <= 0)
        rule.kind = RULE_CFA_FROM_FP;
    return rule;
}

unwind_rule find_unwind_rule(const uint8_t *index, uintptr_t address)
{
    static const unwind_rule UNKNOWN = {.kind = RULE_UNKNOWN};
    uintptr_t function;
    cursor at = find_description(index, address, &function);
    uint64_t length = at ? take_fixed(&at, 4) : 0;
    if (!length || length == UINT32_MAX)
        return UNKNOWN;
    cursor start = at;
    common_part common = read_common_part(start - take_fixed(&at, 4));
    take_encoded(&at, common.address_encoding);
    if (address - function >= take_encoded(&at, common.address_encoding))
        return UNKNOWN;
    if (common.is_signal_frame)
        return (unwind_rule){.kind = RULE_SIGNAL};
    int64_t augmentation_bytes = common.has_augmentation ? take_unsigned(&at) : 0;

    interpreter self = {.common = &common, .location = function};
    if (!run_until(&self, common.instructions, common.end, address))
        return UNKNOWN;
    self.initial = self.row;
    return run_until(&self, at + augmentation_bytes, start + length, address)
               ? rule_of_row(self.row)
               : UNKNOWN;
}
