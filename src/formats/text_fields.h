/* The fields that were found in delimited text -> vectors, a column at a time. */
#pragma once

#include "column/vector.h"
#include "formats/scanner.h"
#include "formats/text_options.h"

typedef struct TextColumn {
    const char *name;
    Type type;
    bool wanted; /* else its fields are only counted */
} TextColumn;

/* Converts field `field` of every row. Long strings point into the table's text, or into `scratch`.
 * Returns the first row that does not convert, or the row count. */
size_t text_fields_convert(const FieldTable *table, size_t field, Type type, const TextOptions *options,
                           Arena *scratch, Vector *out);

/* Says why a field did not convert, and what would fix it. */
MUST_USE Status text_fields_error(const FieldTable *table, size_t row, size_t field, const TextColumn *column,
                                  bool is_first_row);
