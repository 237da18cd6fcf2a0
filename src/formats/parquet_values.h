/* Decodes the values of a page, in any encoding but a dictionary's, to their raw form: a word for a bool, an
 * integer (extended by its sign, unless it is unsigned) or a real (as a double), and else a Str. */
#pragma once

#include "base/buffer.h"
#include "formats/parquet_footer.h"
#include "formats/parquet_integers.h"

typedef struct ValueDecoder {
    const SchemaElement *element;
    PageEncoding encoding;
    ByteInput input;
    Runs bools;
    Deltas numbers, prefixes; /* `numbers` are the values, or their lengths */
    size_t taken;             /* of split streams */
    Buffer previous;          /* the value that the next one shares a prefix with */
} ValueDecoder;

static inline bool raw_is_str(PhysicalType physical) {
    return physical == PHYSICAL_INT96 || physical >= PHYSICAL_BYTE_ARRAY;
}

static inline size_t raw_size(PhysicalType physical) {
    return raw_is_str(physical) ? sizeof(Str) : sizeof(uint64_t);
}

/* The bytes of a plain value, or 0 if that is no fixed number. */
size_t parquet_plain_size(const SchemaElement *element);

/* `decoder` is zeroed, or has been used before. Its owner frees `previous`. */
MUST_USE Status parquet_values_start(ValueDecoder *decoder, const SchemaElement *element,
                                     PageEncoding encoding, ByteInput input);
/* Long strings point into the input or into `scratch`. */
MUST_USE Status parquet_values_read(ValueDecoder *decoder, size_t count, Arena *scratch, void *raw);
