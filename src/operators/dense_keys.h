/* Numbers the distinct keys of a join's build side without hashing, where they are words that lie close
 * together, as ids do. There is a bit for each value of their range, and a key's number is how many bits are
 * set before its own. That takes a fraction of a hash table's room, and one load for each look-up. */
#pragma once

#include "operators/key_index.h"

typedef struct DenseCell {
    uint32_t bits;   /* of 32 values */
    uint32_t before; /* keys in the cells before this one */
} DenseCell;

typedef struct DenseKeys {
    DenseCell *cells; /* or NULL. An empty one follows them, which stands for all values out of range */
    size_t cell_count;
    uint64_t least;
    size_t count; /* of distinct keys */
} DenseKeys;

/* Leaves `cells` NULL if a key is null, or if they would take more than `most_bytes`. */
MUST_USE Status dense_keys_make(DenseKeys *dense, const Rows *keys, size_t most_bytes);
void dense_keys_free(DenseKeys *dense);

/* Gives each row its key's number, or NO_KEY. */
void dense_keys_find(const DenseKeys *dense, const Vector *keys, size_t rows, uint32_t *numbers);
