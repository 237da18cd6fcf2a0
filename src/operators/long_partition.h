/* One window partition of any length. Its rows come in order, and wait in chunks that an operator can hold.
 * Then the functions are computed a chunk at a time, in memory that depends on neither the rows nor the
 * frames.
 */
#pragma once

#include "operators/ranks.h"
#include "operators/window_summary.h"

typedef struct LongPartition {
    Operator *op;
    FunctionRows *functions; /* the window's own */
    Rows *totals;            /* for each function, an element for each chunk */
    Type *row_types;         /* the input's columns, and then the ties */
    Type *argument_types;    /* those of them that frames read */
    Buffer chunks;
    uint64_t rows;
    RankEdges ranks; /* of the last row, within these rows */
    Rows loaded;
    Arena scratch, reading, emitted;
} LongPartition;

void long_partition_init(LongPartition *partition, Operator *op, FunctionRows *functions);
void long_partition_free(LongPartition *partition);

/* Adds the rows from `first` up to `end`. `ties` is by row of the batch. */
MUST_USE Status long_partition_add(LongPartition *partition, const Batch *rows, const uint64_t *ties,
                                   size_t first, size_t end);
/* Emits the rows with their results, and is then empty. */
MUST_USE Status long_partition_emit(LongPartition *partition, Neighbours neighbours);
