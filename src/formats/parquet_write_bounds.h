/* The least and greatest value of a column chunk. */
#pragma once

#include "formats/parquet_write_schema.h"

enum { BOUND_BYTES = 64 }; /* a longer value is cut */

typedef struct Bound {
    uint8_t size;
    bool is_exact; /* it is a value of the chunk */
    char bytes[BOUND_BYTES + 1];
} Bound;

/* A zeroed Bounds has seen no value. */
typedef struct Bounds {
    bool is_set;
    Value ends[2]; /* least and greatest, as stored; a long Str is a view of `kept` */
    Bound kept[2];
} Bounds;

/* Takes stored values. NaNs are passed over. */
void parquet_widen_bounds(Bounds *bounds, const Leaf *leaf, const Vector *values, size_t count);
/* Gives both as the statistics spell them, or as text for exact decimals. False if there are none. */
bool parquet_spell_bounds(const Bounds *bounds, const Leaf *leaf, Bound out[2]);
