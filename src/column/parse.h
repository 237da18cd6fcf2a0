/* Fields of text files -> values. */
#pragma once

#include "column/vector.h"

/* Bytes that can be read before and after every field. What they hold means nothing. */
enum { PARSE_PADDING = 32 };

/* One column of a table of text. Field i is the bytes from text + befores[i * stride] + 1 up to
 * text + ends[i * stride]: both offsets are those of separators, as the scanner finds them. */
typedef struct FieldColumn {
    const char *text;
    const uint32_t *befores, *ends;
    size_t stride;
    size_t rows; /* at most BATCH_ROWS */
} FieldColumn;

/* The fast path, for any column type but string. Sets out->data for each field that has a common spelling (no
 * quotes or spaces), lists every other row in `others`, in order, and returns their count. Empty fields are
 * among the others. The caller reads those with parse_value. */
size_t parse_column(const FieldColumn *fields, Vector *out, uint32_t *others);

/* Reads one field, without its quotes, in any spelling that extractors accept for a type held in a word.
 * A char is read as its number. No padding is needed. `today` is a DateTime, for a time without a date. */
bool parse_field(TypeId type, const char *text, size_t length, uint64_t today, uint64_t *word);

/* The same for every column type that text can hold. A string is the text itself. Long values live in
 * `arena`. */
bool parse_value(TypeId type, const char *text, size_t length, uint64_t today, Arena *arena, Value *value);
