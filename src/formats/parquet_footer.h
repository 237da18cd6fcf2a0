/* The footer of a Parquet file: its schema as it is stored, and its row groups. */
#pragma once

#include "base/arena.h"
#include "formats/parquet_thrift.h"

/* An open file. */
typedef struct ParquetSource {
    int fd;
    const char *name;
    uint64_t size;
    uint64_t *bytes_read;
} ParquetSource;

MUST_USE Status parquet_read_bytes(const ParquetSource *source, uint64_t offset, void *bytes, size_t size);

/* A group or a leaf. An annotation of the old kind is given as the logical type that it stands for. */
typedef struct SchemaElement {
    ByteInput name;
    Repetition repetition;
    uint32_t child_count;
    bool is_leaf;
    PhysicalType physical;
    uint32_t length; /* of a fixed-length byte array */
    LogicalType logical;
    StoredUnit unit;
    int32_t scale;
    int bits; /* of an annotated integer */
    bool is_unsigned;
} SchemaElement;

typedef struct RowGroup {
    uint64_t first_row, rows;
    ThriftField chunks; /* the list, which is parsed when the group is needed */
    const char *chunks_at;
} RowGroup;

typedef struct Footer {
    uint64_t offset; /* where the pages end */
    const char *end;
    size_t element_count, group_count, order_count;
    SchemaElement *elements; /* depth first, from the root */
    RowGroup *groups;
    ColumnOrder *orders; /* for each leaf */
    ByteInput writer, exact_version, exact_types;
} Footer;

/* `at` is NULL where the file has none. */
typedef struct StoredBounds {
    ByteInput least, greatest;
} StoredBounds;

/* One leaf's part of a row group. */
typedef struct ColumnChunk {
    const char *lacking; /* a feature that it needs and that the reader has not, or NULL */
    PhysicalType physical;
    PageCodec codec;
    uint64_t value_count, offset, stored_size, size;
    int64_t null_count; /* negative if it is not known */
    StoredBounds bounds, signed_bounds, exact_bounds;
    bool bounds_are_cut;
} ColumnChunk;

MUST_USE Status parquet_read_footer(const ParquetSource *source, Arena *arena, Footer *footer);
MUST_USE Status parquet_read_chunks(const Footer *footer, const RowGroup *group, ColumnChunk *chunks,
                                    size_t leaf_count);

static inline bool input_starts_with(ByteInput input, const char *text) {
    return input.at && input_left(&input) >= strlen(text) && memcmp(input.at, text, strlen(text)) == 0;
}

static inline bool input_is(ByteInput input, const char *text) {
    return input_starts_with(input, text) && input_left(&input) == strlen(text);
}
