/* Rows on their way to partitions. They are collected until there are enough for each partition to get a fair
 * block, and then ordered by partition a column at a time, so one buffer serves any number of partitions. */
#pragma once

#include "column/rows.h"

/* Like hash_rows, with the same partitions, but it tells a null from a zero. */
uint64_t *hash_keys(const Batch *keys, Arena *arena);

typedef struct Scatter {
    Rows collected;
    Buffer partitions; /* uint32_t, for each collected row */
    Arena ordered;
    size_t partition_count, most_bytes;
} Scatter;

void scatter_init(Scatter *scatter, const Type *types, size_t column_count, size_t partition_count,
                  size_t most_bytes);
void scatter_free(Scatter *scatter);

/* `partitions` has one for each selected row. */
MUST_USE Status scatter_add(Scatter *scatter, const Batch *batch, Selection selection,
                            const uint32_t *partitions);
bool scatter_is_full(const Scatter *scatter);
/* Partition p has the rows from starts[p] up to starts[p + 1]. They live until scatter_clear. */
Batch scatter_order(Scatter *scatter, const uint32_t **starts);
void scatter_clear(Scatter *scatter);
