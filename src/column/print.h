/* Values -> fields of text files. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "column/vector.h"

/* The text of one value. The longest is a DateTime with an offset, of 33 bytes. */
typedef struct Cell {
    char text[47];
    uint8_t length;
} Cell;

/* Prints the first `rows` values of a vector of any column type but string, as outputters do by default: a
 * char as its number, a DateTime in the format "O". Cell i goes to cells[i * stride]. Nulls are not looked
 * at. */
void print_column(const Vector *vector, size_t rows, Cell *cells, size_t stride);

/* Appends a DateTime in one of .NET's standard or custom formats, with the invariant culture. Fails, whatever
 * the value, if the format is not valid. */
MUST_USE Status print_datetime(uint64_t value, const char *format, size_t format_length, Buffer *out);
