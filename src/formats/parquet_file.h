/* An open Parquet file, with the declared columns found in it. */
#pragma once

#include "formats/parquet_nested.h"
#include "formats/reader.h"

/* Zeroed, it is closed. */
typedef struct ParquetFile {
    const ReadSpec *spec;
    Arena arena;
    const char *host; /* NULL unless it is open */
    ParquetSource source;
    Footer footer;
    ParquetSchema schema;
    ColumnReader *columns; /* one for each of the spec's */
    ColumnChunk *chunks;   /* of each leaf, in the row group that was last looked at */
    Arena scratch;
} ParquetFile;

/* Does nothing if this file is the one that is open. */
MUST_USE Status parquet_file_open(ParquetFile *file, Reader *reader, const InputFile *input);
void parquet_file_close(ParquetFile *file);
/* Sets `chunks`, and tells whether the group may have a row that is needed. */
MUST_USE Status parquet_file_look_at(ParquetFile *file, size_t group, bool *is_needed);

/* Puts the column, and the row from 1 unless that is 0, before a failure's message. */
MUST_USE Status parquet_in_column(Status status, const char *name, uint64_t row);
