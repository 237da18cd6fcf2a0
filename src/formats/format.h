/* What the readers and writers of all file formats share. */
#pragma once

#include "column/vector.h"
#include "formats/parquet_options.h"
#include "formats/text_options.h"

typedef enum FormatKind {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_PARQUET,
    FORMAT_USER,
    FORMAT_BLOCKS, /* of block.h, one after another: rows that only this job reads again */
} FormatKind;

/* An extractor or an outputter, with its arguments. It is flat and its padding is zero, so that it can be
 * sent and compared as bytes. */
typedef struct FileFormat {
    FormatKind kind;
    bool is_atomic;       /* FORMAT_USER: one instance has the whole of a file */
    bool is_sink;         /* of a flow: values are spelled as in the Data Accelerator dialect */
    bool is_share;        /* of a file that has several tables: see output_join */
    bool is_flow;         /* FORMAT_JSON: the input of a flow. See json_nested.h */
    uint32_t flow_schema; /* the shape of json_schema_pack's type, once there is one */
    TextOptions text;     /* JSON converts its strings by these too */
    ParquetOptions parquet;
} FileFormat;

/* What EXTRACT * took a column for. A value that shows the guess to be wrong fails with ERROR_MISTYPED. */
typedef enum Guess {
    GUESS_NONE,     /* the script declares the column */
    GUESS_VERIFIED, /* inferred from every value */
    GUESS_NAME,     /* only the list of columns is a guess, as it is for the next two */
    GUESS_TYPE,     /* its type holds every value */
    GUESS_EMPTY,    /* it has only nulls, and so is a string */
} Guess;

/* A column that a file holds. */
typedef struct FileColumn {
    const char *name;
    Type type;
    bool wanted; /* by a reader's caller */
    Guess guess;
    ParquetColumn parquet; /* for a writer */
} FileColumn;
