/* Values -> fields of text files. */
#pragma once

#include "column/datetime_format.h"
#include "column/vector.h"

/* The text of one value. The longest is a Guid, of 36 bytes. */
typedef struct Cell {
    char text[47];
    uint8_t length;
} Cell;

/* Prints the first `rows` values of a vector of any value type, as outputters do by default: a
 * char as its number, a DateTime in the format "O". Cell i goes to cells[i * stride]. Nulls are not looked
 * at. */
void print_column(const Vector *vector, size_t rows, Cell *cells, size_t stride);
