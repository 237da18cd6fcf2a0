/* The part of a stage that describes an EXTRACT. */
#pragma once

#include "formats/reader.h"
#include "plan/span.h"

typedef struct StageFile {
    Span path;
    uint64_t shown_from; /* where the part of the path that messages show starts */
    uint64_t size;
    Span values; /* a block of one row: the columns that come from the path */
} StageFile;

typedef struct StageField {
    Span name;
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
    bool surveys; /* it gives no rows, but notes what it has seen */
} ExtractStep;

typedef struct RejectsStep {
    Span lines_before; /* uint64_t: in its file, for each partition of the bad rows */
    uint64_t max_failures;
} RejectsStep;
