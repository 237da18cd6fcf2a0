/* Decimals as Parquet has them: whole numbers, with one precision and scale for a column. */
#pragma once

#include "base/status.h"
#include "column/shape.h"
#include "formats/format.h"

enum { PARQUET_INT32_DIGITS = 9, PARQUET_INT64_DIGITS = 18, PARQUET_MAX_PRECISION = 57 };

/* Widens the precision and scale that the script did not give, so that none of these decimals, in arrays and
 * maps too, is rounded or too large. Returns whether *needed changed. It starts as `column->parquet`.
 *
 * A larger scale leaves fewer digits before the point, so after a change earlier rows must be seen again. The
 * result is final once all rows have passed with no change, and then does not depend on their order. */
bool parquet_widen_decimal(const FileColumn *column, const Vector *values, size_t rows,
                           ParquetColumn *needed);
/* Takes the larger precision and the larger scale. */
void parquet_merge_decimal(ParquetColumn *into, ParquetColumn other);
/* The precision that is chosen for so many digits: 18, 38 or 57. */
uint8_t parquet_precision_step(int digits);

/* These give the whole numbers at the column's scale: as words, for up to 18 digits, or else as `width` bytes
 * each, highest first. */
MUST_USE Status parquet_decimal_words(const FileColumn *column, const Str *values, size_t count,
                                      int64_t *out);
MUST_USE Status parquet_decimal_bytes(const FileColumn *column, const Str *values, size_t count, size_t width,
                                      Arena *arena, Str *out);
