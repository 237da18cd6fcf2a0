/* The sender's part in sharing out a join's heavy keys (see SkewStep). It finds them by counting a sample of
 * the rows as they go by. */
#pragma once

#include "operators/key_index.h"
#include "operators/operator.h"

enum { SKEW_COUNTERS = 1024, MOST_HEAVY_KEYS = 64 };

typedef struct KeyCounter {
    uint64_t hash, count;
} KeyCounter;

typedef struct Skew {
    KeyCounter *counters;
    uint64_t random;
    size_t next_sampled;             /* a row of the next batch */
    KeyIndex heavy;                  /* the keys that this rank spreads */
    uint32_t turns[MOST_HEAVY_KEYS]; /* for each: how far from home its next row goes */
} Skew;

/* `op` is a hash shuffle. */
void skew_init(Skew *skew, const Operator *op);
void skew_free(Skew *skew);

/* Changes the partitions of the rows that have heavy keys. */
MUST_USE Status skew_spread(Skew *skew, Operator *op, const Batch *keys, const uint64_t *hashes,
                            uint32_t *partitions);
/* The rows that the other side's spread rows need copies of. */
Selection skew_copied_rows(Operator *op, const uint64_t *hashes, size_t count);
