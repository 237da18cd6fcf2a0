/* The arrays of one evaluation. Each is used again once its step is done, so memory follows how deeply an
 * expression nests and not how long it is, and stays in the cache. */
#pragma once

#include "column/vector.h"

typedef struct PoolBlock PoolBlock;

typedef struct Pool {
    Arena *arena;
    size_t rows;         /* that every array has room for */
    PoolBlock *taken;    /* newest first; a copy of this is a mark */
    PoolBlock *spare[5]; /* by the logarithm of the width */
} Pool;

/* An array of items of 1, 2, 4, 8 or 16 bytes, left unset. */
__attribute__((returns_nonnull)) void *pool_take(Pool *pool, size_t width);
/* Takes back every array taken since `mark`, but for those of `kept`, which may be NULL. */
void pool_release(Pool *pool, const PoolBlock *mark, const Vector *kept);
