/* The part of a stage that describes an OUTPUT, and the notes that the step sends back. */
#pragma once

#include "formats/shared_file.h"
#include "formats/writer.h"
#include "plan/span.h"

typedef struct OutputStep {
    FileFormat format;
    uint32_t rel;        /* its id */
    uint32_t runs_ended; /* of the stage, for the sake of decimals */
    bool is_set;
    Span pending_path, name;
    Span prefix, suffix;  /* of a set: see OutputFileSet */
    Span column_names;    /* Span: of the columns that the files hold */
    Span parquet_columns; /* ParquetColumn */
} OutputStep;

/* Followed by the file's name with its NUL and the writer's index; or by a ParquetColumn for each column. */
typedef struct OutputNote {
    enum { NOTE_SEGMENT, NOTE_WIDER_DECIMALS } kind;
    WrittenSegment segment;
} OutputNote;

/* Whether the column's precision or scale is to be found from its values. */
bool output_measures_column(const FileFormat *format, Type type, ParquetColumn column);
