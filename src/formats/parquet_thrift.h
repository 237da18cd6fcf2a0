/* Reads Thrift's compact protocol. A value of another type than its reader expects fails the input. */
#pragma once

#include "formats/parquet_format.h"
#include "formats/parquet_input.h"

/* A field of a struct, or the items of a list. */
typedef struct ThriftField {
    ByteInput *input;
    ThriftType type;
    uint16_t id;
    uint8_t depth;
} ThriftField;

static inline ThriftField thrift_root(ByteInput *input) { return (ThriftField){input, THRIFT_STRUCT}; }

ThriftField thrift_enter(ThriftField parent);
bool thrift_advance(ThriftField *field);
/* The body must read or skip each field. */
#define FOR_EACH_FIELD(field, parent) \
    for (ThriftField field = thrift_enter(parent); thrift_advance(&(field));)

bool thrift_read_bool(ThriftField field);
int64_t thrift_read_int(ThriftField field);
/* A number from 0 to `most`. */
uint64_t thrift_read_count(ThriftField field, uint64_t most);
ByteInput thrift_read_bytes(ThriftField field);
/* Returns how many times `item` must be read, which is at most the number of bytes left. */
size_t thrift_read_list(ThriftField field, ThriftField *item);
/* Which field of a union is set. Its value is skipped. */
int thrift_read_choice(ThriftField field);
void thrift_skip(ThriftField field);
