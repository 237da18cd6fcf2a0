/* The row store: this rank's share of a rowset that one stage writes and later stages read. It serves shared
 * rowsets, received shuffles and broadcasts alike. Each partition is a list of blocks, in the order added. */
#pragma once

#include "base/status.h"
#include "column/block.h"

typedef struct StoredBlock {
    struct StoredBlock *next;
    char bytes[];
} StoredBlock;

typedef struct Partition {
    StoredBlock *first, *last;
    uint64_t rows, bytes;
} Partition;

typedef struct Store {
    uint64_t bytes;
    size_t partition_count;
    Partition partitions[];
} Store;

Store *store_new(size_t partition_count);
void store_free(Store *store);

/* Copies the block. */
MUST_USE Status store_add(Store *store, size_t partition, const char *block);

/* Reads one partition as batches. Set `consumes` to free each block once it is passed. */
typedef struct StoreCursor {
    Store *store;
    size_t partition;
    const Type *types;
    size_t column_count;
    bool consumes;
    const StoredBlock *last_read;
} StoreCursor;

/* False at the end. The batch lives until the next call, which resets `scratch`. */
bool store_next(StoreCursor *cursor, Arena *scratch, Batch *batch);
