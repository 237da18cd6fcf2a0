/* Decimals as Parquet has them: whole numbers, with one precision and scale for a column. */
#pragma once

#include "formats/format.h"

enum { PARQUET_INT32_DIGITS = 9, PARQUET_INT64_DIGITS = 18, PARQUET_MAX_PRECISION = 57 };

/* Widens the precision and scale that the script did not give, so that none of the column's decimals, in
 * arrays and maps too, is rounded or too large. Returns whether *needed changed. It starts as
 * `column->parquet`. */
bool parquet_widen_decimal(const FileColumn *column, const Vector *values, size_t rows,
                           ParquetColumn *needed);
/* Widens *into to hold what `other` holds. */
void parquet_merge_decimal(ParquetColumn *into, ParquetColumn other);
