/* Writes Thrift's compact protocol, in which Parquet has its page headers and its footer. */
#pragma once

#include "base/buffer.h"
#include "formats/parquet_format.h"

enum { VARINT_ROOM = 10 };

static inline void put_byte(Buffer *out, uint8_t byte) { buffer_append(out, &byte, 1); }

static inline void put_varint(Buffer *out, uint64_t number) {
    char *at = buffer_reserve(out, VARINT_ROOM);
    for (; number >= 0x80; number >>= 7) *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    out->size = at - out->bytes;
}

static inline void put_zigzag(Buffer *out, int64_t number) {
    put_varint(out, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

static inline void put_binary(Buffer *out, const char *bytes, size_t size) {
    put_varint(out, size);
    buffer_append(out, bytes, size);
}

/* A struct that is being written: {out} starts one. Each field's id is 1 to 15 above the one before. */
typedef struct Fields {
    Buffer *out;
    int last_id;
} Fields;

static inline void fields_end(Fields *fields) { put_byte(fields->out, THRIFT_STOP); }

static inline void field_start(Fields *fields, int id, ThriftType type) {
    put_byte(fields->out, (id - fields->last_id) << 4 | type);
    fields->last_id = id;
}

static inline void field_bool(Fields *fields, int id, bool value) {
    field_start(fields, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

static inline void field_i32(Fields *fields, int id, int32_t value) {
    field_start(fields, id, THRIFT_I32);
    put_zigzag(fields->out, value);
}

static inline void field_i64(Fields *fields, int id, int64_t value) {
    field_start(fields, id, THRIFT_I64);
    put_zigzag(fields->out, value);
}

static inline void field_binary(Fields *fields, int id, const char *bytes, size_t size) {
    field_start(fields, id, THRIFT_BINARY);
    put_binary(fields->out, bytes, size);
}

static inline void field_text(Fields *fields, int id, const char *text) {
    field_binary(fields, id, text, strlen(text));
}

static inline Fields field_struct(Fields *fields, int id) {
    field_start(fields, id, THRIFT_STRUCT);
    return (Fields){fields->out};
}

static inline void field_empty_struct(Fields *fields, int id) {
    Fields empty = field_struct(fields, id);
    fields_end(&empty);
}

/* The caller then writes the items. */
static inline void field_list(Fields *fields, int id, ThriftType item, size_t count) {
    enum { LONG_LIST = 15 };
    field_start(fields, id, THRIFT_LIST);
    put_byte(fields->out, MIN(count, LONG_LIST) << 4 | item);
    if (count >= LONG_LIST) put_varint(fields->out, count);
}
