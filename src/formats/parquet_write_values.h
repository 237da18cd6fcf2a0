/* Takes one leaf's values out of a column, in the form in which they are stored. */
#pragma once

#include "formats/parquet_write_schema.h"

/* Whole rows. There is a slot for each value, null, and empty or null collection. */
typedef struct LeafRows {
    size_t slot_count;
    const uint8_t *repetitions, *definitions; /* of each slot; unset if the greatest level is 0 */
    size_t count;                             /* of the values, which are not null */
    Vector values; /* Strs of the stored bytes, or words; a FLOAT is still a double */
} LeafRows;

/* The result lives as long as the column and `scratch`. */
MUST_USE Status parquet_stored_rows(const Leaf *leaf, const Vector *column, size_t rows, Arena *scratch,
                                    LeafRows *out);
