/* Splits rows that an operator cannot hold into the partitions of a store, by the hash of their keys. Each
 * level looks at other bits, so a part that is still too large can be split again. A zeroed Split is unused.
 */
#pragma once

#include "column/store.h"
#include "operators/scatter.h"

enum { SPLIT_WAYS = 16, SPLIT_LEVELS = 12 };

typedef struct Split {
    Scatter scatter;
    Store *store;
    const uint32_t *keys;
    size_t key_count;
    unsigned level;
    Arena scratch;
} Split;

/* `keys`, `key_count` and `level` are set already. */
void split_start(Split *split, const Type *types, size_t column_count, size_t most_bytes);
/* The batch may be of any length. */
MUST_USE Status split_add(Split *split, const Batch *batch);
/* Only the store is left after this. */
MUST_USE Status split_finish(Split *split);
void split_free(Split *split);
