/* The fields that were found in delimited text -> vectors, a column at a time. */
#pragma once

#include "formats/scanner.h"
#include "formats/survey.h"

/* Converts field `field` of every row, and returns the first row that does not convert, or the row count.
 * Long strings point into the table's text, or into `scratch`.
 *
 * Given `bad_rows`, it sets the byte of each such row instead, and goes on. A value that shows a guessed type
 * to be wrong always stops it. */
size_t text_column_convert(const FieldTable *table, size_t field, const FileColumn *column,
                           const TextOptions *options, Arena *scratch, Vector *out, uint8_t *bad_rows);

/* Says why a field did not convert, and what would fix it. For a wrong guess, the kind is ERROR_MISTYPED. */
MUST_USE Status text_column_error(const FieldTable *table, size_t row, size_t field, const FileColumn *column,
                                  const TextOptions *options, bool is_first_row);

/* Takes in field `field` of every row. */
void text_column_survey(const FieldTable *table, size_t field, const TextOptions *options, SeenColumn *seen);
