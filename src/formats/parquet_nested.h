/* Puts arrays and maps together from the levels and values of their leaves. */
#pragma once

#include "formats/parquet_leaf.h"

/* A declared column, as one file has it. */
typedef struct ColumnReader {
    const SchemaColumn *column; /* NULL if it is not wanted, or not in the file */
    size_t leaf_count;
    LeafReader *leaves; /* the values; then the keys of each map, from the innermost out */
} ColumnReader;

/* Lowers `rows`, but not to 0, to as many as have a batch's worth of items. */
MUST_USE Status parquet_nested_limit(ColumnReader *reader, Arena *scratch, size_t *rows);
/* A failure may have the index of its row. */
MUST_USE Status parquet_nested_rows(ColumnReader *reader, size_t rows, Arena *scratch, Vector *out);
/* Fails if a leaf has more than the rows that were read. */
MUST_USE Status parquet_nested_end(const ColumnReader *reader);
