/* The row store: this rank's share of a rowset that one stage writes and later stages read. It serves shared
 * rowsets, received shuffles, broadcasts, and what an operator cannot hold. Each partition is a list of
 * blocks, in the order added.
 *
 * Any memory_ask may move blocks of any store to the temporary file, but for those that a cursor stands on.
 */
#pragma once

#include "base/status.h"
#include "column/block.h"

typedef struct StoredBlocks StoredBlocks;

typedef struct Partition {
    StoredBlocks *first, *last;
    StoredBlocks *settled; /* all up to this one are spilled */
    uint64_t rows, bytes;  /* added since it was last empty */
    uint64_t resident_bytes;
} Partition;

typedef struct Store {
    struct Store *newer, *older;
    uint64_t resident_bytes;
    size_t largest_block;
    size_t partition_count;
    Partition partitions[];
} Store;

Store *store_new(size_t partition_count);
void store_free(Store *store);
/* Empties a partition. Its cursors must not be used again. */
void store_clear(Store *store, size_t partition);

/* Copies the block. */
MUST_USE Status store_add(Store *store, size_t partition, const char *block);
/* Adds `count` rows from `first` on, in blocks that take about store_block_bytes() when they are read. */
MUST_USE Status store_add_rows(Store *store, size_t partition, const Batch *rows, size_t first, size_t count);
size_t store_block_bytes(void);
/* How many of `most` rows from `first` on make such a block: at least one. */
size_t store_rows_per_block(const Batch *rows, size_t first, size_t most);

/* Reads one partition. Set `consumes` to free its blocks as they are passed. */
typedef struct StoreCursor {
    Store *store;
    size_t partition;
    const Type *types; /* these two are only for store_next */
    size_t column_count;
    bool consumes;
    bool has_ended;
    StoredBlocks *at;
    size_t offset; /* of the next block in `at` */
} StoreCursor;

static inline const Partition *cursor_partition(const StoreCursor *cursor) {
    return &cursor->store->partitions[cursor->partition];
}

/* Gives NULL at the end. The block lives until the next call. */
MUST_USE Status store_next_block(StoreCursor *cursor, const char **block);
/* Gives no rows at the end. The batch lives until the next call, which resets `scratch`. */
MUST_USE Status store_next(StoreCursor *cursor, Arena *scratch, Batch *batch);
/* Ends a reading early. Without it, the cursor's last block stays in memory as long as the store. */
void store_stop(StoreCursor *cursor);

/* Like TRY, it returns from the function if reading fails. */
#define FOR_EACH_STORED(batch, cursor, scratch)          \
    for (Batch batch; ({                                 \
             TRY(store_next(cursor, scratch, &(batch))); \
             (batch).rows > 0;                           \
         });)
