#include "formats/parquet_thrift.h"

enum { DEEPEST = 32, LONG_LIST = 15, UUID_SIZE = 16 };

static void expect(ThriftField field, bool holds) {
    if (!holds) input_fail(field.input);
}

static ThriftField inner(ThriftField parent, ThriftType type) {
    expect(parent, parent.depth < DEEPEST);
    return (ThriftField){parent.input, type, .depth = parent.depth + 1};
}

/* In a list or a map, a bool is a byte. */
static ThriftField item_of(ThriftField parent, ThriftType type) {
    return inner(parent, type == THRIFT_TRUE || type == THRIFT_FALSE ? THRIFT_I8 : type);
}

ThriftField thrift_enter(ThriftField parent) {
    expect(parent, parent.type == THRIFT_STRUCT);
    return inner(parent, THRIFT_STOP);
}

bool thrift_advance(ThriftField *field) {
    uint8_t head = input_number(field->input, 1);
    field->type = head & 15;
    if (field->type == THRIFT_STOP) return false;
    field->id = head >> 4 ? field->id + (head >> 4) : input_zigzag(field->input);
    return true;
}

bool thrift_read_bool(ThriftField field) {
    expect(field, field.type == THRIFT_TRUE || field.type == THRIFT_FALSE);
    return field.type == THRIFT_TRUE;
}

int64_t thrift_read_int(ThriftField field) {
    if (field.type == THRIFT_I8) return (int8_t)input_number(field.input, 1);
    expect(field, field.type >= THRIFT_I16 && field.type <= THRIFT_I64);
    return input_zigzag(field.input);
}

uint64_t thrift_read_count(ThriftField field, uint64_t most) {
    uint64_t count = thrift_read_int(field);
    expect(field, count <= most);
    return count <= most ? count : 0;
}

ByteInput thrift_read_bytes(ThriftField field) {
    expect(field, field.type == THRIFT_BINARY);
    return input_take(field.input, input_varint(field.input));
}

size_t thrift_read_list(ThriftField field, ThriftField *item) {
    expect(field, field.type == THRIFT_LIST || field.type == THRIFT_SET);
    uint8_t head = input_number(field.input, 1);
    uint64_t count = head >> 4 == LONG_LIST ? input_varint(field.input) : head >> 4;
    *item = item_of(field, head & 15);
    expect(field, count <= input_left(field.input));
    return field.input->failed ? 0 : count;
}

int thrift_read_choice(ThriftField field) {
    int choice = 0;
    FOR_EACH_FIELD(member, field) {
        choice = member.id;
        thrift_skip(member);
    }
    return choice;
}

static void skip_list(ThriftField field) {
    ThriftField item;
    for (size_t left = thrift_read_list(field, &item); left && !field.input->failed; left--)
        thrift_skip(item);
}

static void skip_map(ThriftField field) {
    uint64_t left = input_varint(field.input);
    for (uint8_t types = left ? input_number(field.input, 1) : 0; left && !field.input->failed; left--) {
        thrift_skip(item_of(field, types >> 4));
        thrift_skip(item_of(field, types & 15));
    }
}

void thrift_skip(ThriftField field) {
    switch (field.type) {
    case THRIFT_TRUE:
    case THRIFT_FALSE: break;
    case THRIFT_DOUBLE: input_take(field.input, sizeof(double)); break;
    case THRIFT_UUID: input_take(field.input, UUID_SIZE); break;
    case THRIFT_BINARY: thrift_read_bytes(field); break;
    case THRIFT_LIST:
    case THRIFT_SET: skip_list(field); break;
    case THRIFT_MAP: skip_map(field); break;
    case THRIFT_STRUCT: thrift_read_choice(field); break;
    default: thrift_read_int(field);
    }
}
