/* The part of a stage that describes an EXTRACT. */
#pragma once

#include "formats/reader.h"
#include "plan/span.h"

typedef struct StageFile {
    Span path;
    uint64_t shown_from; /* where the part of the path that messages show starts */
    uint64_t size;
    uint64_t slice; /* of a table's file */
    Span values;    /* a block of one row: the columns that come from the path */
} StageFile;

typedef struct StageField {
    Span name, stored_name;
    Type type;
    Guess guess;
    uint32_t column;
} StageField;

typedef struct ExtractStep {
    FileFormat format;
    Span fields;     /* StageField */
    Span projection; /* uint32_t */
    Span files;      /* StageFile */
    uint32_t
        rejects_step; /* the step that keeps its bad rows, or 0. Each piece notes how many lines it has */
    uint64_t max_failures;
    Span table; /* its name, if the files are a table's */
    /* If not 0, each piece is one of so many partitions by the hash of the step's keys, and not an extent. */
    uint32_t partition_count;
    bool surveys; /* it gives no rows, but notes what it has seen */
} ExtractStep;

typedef struct RejectsStep {
    Span lines_before; /* uint64_t: in its file, for each partition of the bad rows */
    uint64_t max_failures;
} RejectsStep;
