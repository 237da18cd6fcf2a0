/* The arguments of the Parquet outputter. Flat, so that a stage can carry them. */
#pragma once

#include "base/common.h"

typedef struct ParquetOptions {
    uint64_t row_group_bytes, row_group_rows; /* the most in one row group */
    /* The encoding of catalog tables, for reading and writing: every value comes back bit for bit, with a
     * DateTime's ticks and Kind, a decimal's scale, and half of a surrogate pair in a string. */
    bool exact;
} ParquetOptions;

typedef enum ParquetTimeUnit { PARQUET_MICROS, PARQUET_MILLIS, PARQUET_DAYS } ParquetTimeUnit;

typedef enum ParquetCompression {
    PARQUET_SNAPPY,
    PARQUET_UNCOMPRESSED,
    PARQUET_GZIP,
    PARQUET_BROTLI,
    PARQUET_ZSTD,
} ParquetCompression;

/* How one column is written. In an array or a map, this goes for the items. */
typedef struct ParquetColumn {
    ParquetCompression compression;
    ParquetTimeUnit time_unit;
    /* Of a decimal. A value is rounded to the scale, and fails if it is too large. */
    uint8_t precision, scale;
    bool has_precision, has_scale; /* the script gave it. Else the engine widens it to hold every value */
} ParquetColumn;
