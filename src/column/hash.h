/* The hash of a row's keys. It is the same on every rank, and does not depend on the width of an integer
 * type. Partitions use its upper half and hash tables its lower, so the rows of one partition still spread
 * out. */
#pragma once

#include "column/vector.h"

/* Hashes all columns of `keys`, which may be of any length. */
void hash_rows(const Batch *keys, uint64_t *hashes);

static inline uint32_t hash_partition(uint64_t hash, size_t partition_count) {
    return (hash >> 32) * partition_count >> 32;
}
