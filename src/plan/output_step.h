/* The part of a stage that describes an OUTPUT. */
#pragma once

#include "formats/writer.h"
#include "plan/span.h"

typedef struct OutputStep {
    FileFormat format;
    Span pending_path, name;
    Span column_names;    /* Span */
    Span parquet_columns; /* ParquetColumn */
} OutputStep;
