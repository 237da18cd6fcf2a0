/* The values that were found in JSON -> vectors, a column at a time. */
#pragma once

#include "base/status.h"
#include "column/json_syntax.h"
#include "formats/format.h"

typedef struct JsonValues {
    const char *text; /* with WINDOW_PADDING on both sides */
    const JsonSpan *spans;
    size_t stride, count;
} JsonValues;

/* Long strings point into the text, or into `arena`. `good` gets the count of values before the first that
 * does not convert, which the error is about. */
MUST_USE Status json_convert(JsonValues values, const FileColumn *column, const FileFormat *format,
                             Arena *arena, Vector *out, size_t *good);
