/* What a column chunk's statistics tell for certain. */
#pragma once

#include "expr/value_range.h"
#include "formats/parquet_convert.h"

/* For a leaf in no list. Long bounds point into the footer. */
ValueRange parquet_chunk_range(const Footer *footer, const ColumnChunk *chunk, const Conversion *conversion,
                               Arena *scratch);
